"""Inputs and the flags of `Settings`, for any command that takes some of them, and help that shows them in groups."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from typing import Any, TypeVar

import click

from termchurn.errors import UsageError
from termchurn.settings import GROUP_OF, Settings, flag_name, parsing

Command = TypeVar("Command", bound=Callable[..., Any])

_SETTINGS = {setting.name: setting for setting in fields(Settings)}


def refuse_empty(context: click.Context, parameter: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    """An unset shell variable must not stand for the current folder."""
    if "" in (names or ()):
        raise click.BadParameter("one is empty. The current folder is written as a dot.")
    return names


takes_inputs = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, callback=refuse_empty)


def settings_flags(*groups_or_names: str) -> Callable[[Command], Command]:
    """Add flags for these groups and single settings, or for all. One that is not given arrives as None."""

    def decorate(command: Command) -> Command:
        for name, setting in reversed(_SETTINGS.items()):
            if not groups_or_names or {name, GROUP_OF[name]} & set(groups_or_names):
                command = _flag(setting)(command)
        return command

    return decorate


def _flag(setting: Field[Any]) -> Callable[[Command], Command]:
    flag, default, help = flag_name(setting.name), setting.default, setting.metadata["help"]
    if isinstance(default, bool):
        help += f"  [default: {'yes' if default else 'no'}]"
        return click.option(f"{flag}/--no-{flag[2:]}", default=None, help=help)
    if default not in (MISSING, None, ()):
        help += f"  [default: {'-'.join(map(str, default)) if isinstance(default, tuple) else default}]"
    return click.option(
        flag,
        metavar=setting.metadata["metavar"],
        multiple=setting.type == tuple[str, ...] or setting.metadata["parse"] is parsing.conditions,
        callback=lambda context, flag, value: None if value == () else value,
        help=help,
    )


def refuse_dropped_values(command: click.Command, args: list[str]) -> None:
    """Click keeps only the last value of a flag. A twin of the command, which keeps them all, finds the others."""
    options = [each for each in command.params if isinstance(each, click.Option)]
    twins: list[click.Parameter] = [
        click.Option(
            ["/".join(each.opts + each.secondary_opts)] if each.secondary_opts else each.opts,
            is_flag=each.is_flag or None,
            multiple=True,
        )
        for each in options
    ]
    twin = click.Command(
        None, params=twins, context_settings={"ignore_unknown_options": True, "allow_extra_args": True}
    )
    given = twin.make_context(None, list(args), resilient_parsing=True).params
    for option, its_twin in zip(options, twins, strict=True):
        if not option.multiple and len(set(given.get(str(its_twin.name)) or ())) > 1:
            # The message leaves out the values, since some are secrets.
            names = " or ".join(option.opts + option.secondary_opts)
            raise UsageError(f"{names} was given more than once, with different values. It takes only one.")


class GroupedHelp(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = defaultdict(list, Options=[])
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                groups[GROUP_OF.get(parameter.name or "", "Options")].append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)
