"""Prints docs/reference.md: `python -m termchurn.cli.reference > docs/reference.md`."""

import inspect
from collections.abc import Iterator

import click

from termchurn.cli import SUMMARIES, termchurn
from termchurn.questions import catalog
from termchurn.questions.catalog import Heading
from termchurn.questions.parameters import Argument
from termchurn.store import Store

HEAD = """# Reference

Every command, with its flags, its `Store` method, its route and its columns.
`python -m termchurn.cli.reference > docs/reference.md` writes this page."""

SHARED = ("--where", "--offset", "--output", "--exact", "--store", "--run")


def reference() -> str:
    blocks = [HEAD, "## Flags of every question", _flag_table(_flags(termchurn.commands["top"], shared=True))]
    for heading in Heading:
        names = [name for name, (own_heading, _) in SUMMARIES.items() if own_heading is heading]
        blocks += [f"## {heading.value}", *(block for name in names for block in _command(name))] if names else []
    return "\n\n".join(blocks) + "\n"


def _command(name: str) -> Iterator[str]:
    command, method = termchurn.commands[name], name.replace("-", "_")
    prose, _, examples = inspect.cleandoc(command.help or "").partition("\b\n")
    # A command keeps the help flags of the first context that it is given.
    usage = " ".join(command.collect_usage_pieces(click.Context(command, **termchurn.context_settings)))
    yield from (f"### {name}", prose.strip())
    yield "\n".join(f"    {line}" for line in [f"termchurn {name} {usage}", *examples.splitlines()])
    if method not in catalog.HEADINGS:
        yield _flag_table(_flags(command))
        return
    question = catalog.find(method)
    arguments = [(each.mark.metavar, each.mark.help) for each in question.parameters if isinstance(each.mark, Argument)]
    if rows := arguments + _flags(command, shared=False):
        yield _flag_table(rows)
    _, *parameters = inspect.signature(getattr(Store, method)).parameters.values()
    signature = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    facts = [f"- Method: `{method}{signature}`"]
    if question.route:
        facts.append(f"- Route: `{'POST' if question.takes_document else 'GET'} /api/{name}`")
    if question.columns:
        facts.append("- Columns: " + ", ".join(f"`{column}`" for column in question.columns))
    yield "\n".join(facts)


def _flags(command: click.Command, shared: bool | None = None) -> list[tuple[str, str]]:
    options = [each for each in command.params if isinstance(each, click.Option)]
    chosen = [each for each in options if shared in (None, each.opts[0] in SHARED)]
    return [record for each in chosen if (record := each.get_help_record(click.Context(command)))]


def _flag_table(rows: list[tuple[str, str]]) -> str:
    cells = [(f"`{usage}`", " ".join(help.split())) for usage, help in rows]
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in cells]
    return "\n".join(["| Argument or flag | Meaning |", "|---|---|", *(f"| {line} |" for line in lines)])


if __name__ == "__main__":
    print(reference(), end="")
