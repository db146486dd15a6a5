"""The command of a declared question."""

import shlex
import sys
from collections.abc import Mapping
from typing import Any

import click

from termchurn.cli.flags import GroupedHelp, refuse_empty, settings_flags
from termchurn.cli.listing import OUTPUTS, show
from termchurn.folder import StoreFolder
from termchurn.questions import catalog
from termchurn.questions.parameters import Argument, Parameter, Texts
from termchurn.settings import default_store, flag_name
from termchurn.snapshot.row_formats import EXACT_HELP
from termchurn.snapshot.rows import explaining_queries
from termchurn.snapshot.run import OpenRun

_OUTPUT = click.Option(["--output"], type=click.Choice(OUTPUTS), default="table", show_default=True)
_EXACT = click.Option(["--exact"], is_flag=True, help=EXACT_HELP)
_STORE = click.Option(["--store"], metavar="DIR", help="The store.  [default: TERMCHURN_STORE, or termchurn-store]")
_RUN = click.Option(["--run"], metavar="ID", help="A run that `termchurn runs` lists.  [default: the current one]")


def command(name: str) -> click.Command:
    question = catalog.find(name.replace("-", "_"))
    described = {parameter.name: parameter for parameter in question.parameters}
    is_listing = question.columns is not None

    def answer(store: str | None, run: str | None, **flags: Any) -> None:
        output, exact = (flags.pop("output"), flags.pop("exact")) if is_listing else ("table", False)
        arguments = {key: _value(described[key], value) if key in described else value for key, value in flags.items()}
        folder = StoreFolder(store or default_store())
        with explaining_queries(), folder.reading(run):
            snapshot = OpenRun(folder, run)
            show(question.answer(snapshot, **arguments), output, question.layout, exact)

    examples = [_example(name, described, arguments) for arguments in question.examples if arguments]
    own = [_argument(each) if isinstance(each.mark, Argument) else _option(each) for each in question.parameters]
    return click.command(
        name,
        cls=GroupedHelp if question.settings else click.Command,
        params=[*own, *([_OUTPUT, _EXACT] if is_listing else []), _STORE, _RUN],
        help=question.help + ("\n\n\b\n" + "\n".join(examples) if examples else ""),
    )(settings_flags(*question.settings)(answer) if question.settings else answer)


def _argument(parameter: Parameter) -> click.Argument:
    is_repeated = parameter.kind in (Texts, Any)
    metavar = parameter.mark.metavar if parameter.is_required else f"[{parameter.mark.metavar}]"
    return click.Argument(
        [parameter.name],
        metavar=metavar + "..." * is_repeated,
        nargs=-1 if is_repeated or getattr(parameter.mark, "joined", False) else 1,
        required=parameter.is_required,
        callback=refuse_empty if parameter.kind is Any else None,
    )


def _option(parameter: Parameter) -> click.Option:
    names, help = [parameter.flag, parameter.name], parameter.mark.help
    if parameter.kind is bool:
        names[0] += f"/--no-{parameter.flag[2:]}" if parameter.default else ""
        return click.Option(names, is_flag=True, default=parameter.default, help=help)
    value_type = parameter.kind if parameter.kind in (int, float) else str
    default: dict[str, Any] = {"required": True} if parameter.is_required else {"default": parameter.default}
    return click.Option(
        names,
        type=click.Choice(parameter.choices) if parameter.choices else value_type,
        metavar=None if parameter.choices else parameter.mark.metavar,
        multiple=parameter.kind in (Texts, Any),
        callback=refuse_empty if parameter.kind is Any else None,
        show_default=True,
        help=help,
        **default,
    )


def _value(parameter: Parameter, given: Any) -> Any:
    """What was typed, as a method takes it."""
    if given == ():
        return parameter.default
    if parameter.kind is Any:
        from termchurn.inputs.places import location

        return list(map(location, given))
    if isinstance(mark := parameter.mark, Argument):
        if mark.stdin and given == "-":
            return sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
        if mark.joined:
            return " ".join(given)
    return given


def _example(name: str, described: Mapping[str, Parameter], arguments: Mapping[str, Any]) -> str:
    words = ["termchurn", name]
    for key, given in arguments.items():
        parameter = described.get(key)
        for value in given if isinstance(given, list) else [given]:
            if not (parameter and isinstance(parameter.mark, Argument)):
                words.append(parameter.flag if parameter else flag_name(key))
            if value is not True:
                words.append(_quoted(str(value)))
    return " ".join(words)


def _quoted(word: str) -> str:
    """SQL has single quotes of its own."""
    return f'"{word}"' if "'" in word and not set(word) & set('"$`\\!') else shlex.quote(word)
