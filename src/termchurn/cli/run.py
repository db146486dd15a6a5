"""`termchurn run`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from termchurn.cli.flags import GroupedHelp, settings_flags, takes_inputs
from termchurn.cli.terminal import notice
from termchurn.errors import TermchurnError
from termchurn.settings import Settings
from termchurn.settings.languages import WITH_STOPLIST

if TYPE_CHECKING:
    from termchurn.pipeline.run import Outcome, Progress


@click.command(cls=GroupedHelp)
@takes_inputs
@click.option(
    "--prefect/--no-prefect",
    default=None,
    help="Run as a Prefect flow, on a temporary server if none is configured. By default, only where one is.",
)
@settings_flags()
def run(inputs: tuple[str, ...], prefect: bool | None, **flags: Any) -> None:
    """Count a corpus, and publish the results in a store.

    An INPUT is a file, a folder, a glob, a URL, or - for standard input.

    \b
    termchurn run tickets/ --text-field subject --text-field body
    termchurn run news.txt.gz --docs line --ngrams 2-4 --store news
    """
    from termchurn.flows.configuration import configured_server
    from termchurn.inputs.places import location

    settings = Settings.from_keywords(**flags)
    if prefect or (prefect is None and configured_server()):
        from termchurn.flows.once import execute_as_flow as execute
    else:
        from termchurn.runner import execute
    try:
        with _progress_bars() as progress:
            outcome = execute([location(name) for name in inputs], settings, progress)
    except KeyboardInterrupt:
        raise TermchurnError("The run was interrupted. The store still has its last complete run.") from None
    notice(summary(outcome))


@contextmanager
def _progress_bars() -> Iterator["Progress"]:
    """A bar for each step on a terminal, and a line for each in a log."""
    steps: dict[str, Any] = {}
    if not sys.stderr.isatty():

        def announce(step: str, done: int, total: int) -> None:
            if step not in steps:
                steps[step] = None
                notice(f"{len(steps)}. {step}")

        yield announce
        return

    from rich import console, progress

    columns = "{task.description}", progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bars:

        def advance(step: str, done: int, total: int) -> None:
            if step not in steps:
                steps[step] = bars.add_task(step)
            bars.update(steps[step], completed=done, total=total)

        yield advance


def summary(outcome: "Outcome") -> str:
    gone = outcome.deleted_runs
    deleted = [f"Deleted {len(gone)} older run(s), with what only they held: {', '.join(gone)}"] if gone else []
    if outcome.is_unchanged:
        cause = "The inputs and settings are the same as in" if gone else "Nothing has changed since"
        return "\n".join([f"{cause} run {outcome.run_id}, so nothing was published.", *deleted])
    megabytes, seconds = outcome.text_bytes / 1e6, outcome.seconds - outcome.stage_seconds.get("compile", 0)
    lines = [
        f"Published run {outcome.run_id} in {outcome.store}",
        f"  {outcome.documents:,} documents, {outcome.tokens:,} tokens, from {outcome.files:,} file(s)"
        + (f", {outcome.cached_files:,} of them cached" if outcome.cached_files else ""),
        f"  {megabytes:,.1f} MB in {seconds:,.1f} s: {megabytes / seconds:,.1f} MB/s, "
        f"with a cut-off of {outcome.min_count}",
        *(f"  {stage:>12} {taken:8.2f} s" for stage, taken in outcome.stage_seconds.items()),
    ]
    if outcome.recognised_languages:
        lines.insert(2, _language_line(outcome.recognised_languages))
    if outcome.fields:
        fields = ", ".join(f"{name} ({kind})" for name, kind in outcome.fields.items())
        lines.insert(2, f"  The store keeps the text, and the fields {fields}")
    if outcome.oversized_tokens:
        lines.append(f"  {outcome.oversized_tokens:,} oversized token(s), of over 1,024 bytes, became breaks")
    if outcome.rejected:
        lines.append(f'  {outcome.rejected:,} record(s) or part(s) of files left out: see termchurn sql "FROM rejects"')
    return "\n".join(lines + deleted)


def _language_line(codes: tuple[str, ...]) -> str:
    from termchurn.tokens.rules import Rules

    names = " and ".join(WITH_STOPLIST[code] for code in codes)
    line = f"  The text was recognised as {names}, which chooses the stems and the default stop words"
    if Rules.of(Settings(language=codes)) == Rules.of(Settings()):
        return line
    return f"{line}. For its own rules for words, give {' '.join(f'--language {code}' for code in codes)}"
