"""The command line. A command imports what it needs when it runs, so that `--help` and queries answer at once."""

import gc
import logging
import os
import signal
import sys
from collections import UserDict
from typing import Any

import click

from termchurn import __version__
from termchurn.cli.dashboard import dashboard
from termchurn.cli.flags import refuse_dropped_values
from termchurn.cli.run import run
from termchurn.cli.schedule import schedule
from termchurn.cli.terminal import NoticeHandler, notice
from termchurn.errors import TermchurnError
from termchurn.questions import catalog
from termchurn.questions.catalog import Heading

OBJECTS_BETWEEN_COLLECTIONS = 50_000

_OTHER_COMMANDS = {run: Heading.COUNT, schedule: Heading.COUNT, dashboard: Heading.EXPLORE}

# Each command's heading and summary.
SUMMARIES = {
    str(command.name): (heading, command.get_short_help_str(120)) for command, heading in _OTHER_COMMANDS.items()
}
SUMMARIES |= {
    name.replace("_", "-"): (heading, catalog.SUMMARIES[heading][name]) for name, heading in catalog.HEADINGS.items()
}


class _Commands(UserDict):
    """A question's command is made when it is wanted."""

    def __getitem__(self, name: str) -> click.Command:
        if self.data[name] is None:
            from termchurn.cli.questions import command

            self.data[name] = command(name)
        return self.data[name]


class _CommandLine(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, own_args = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_dropped_values(command, own_args)
        return name, command, own_args

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, SUMMARIES))
        for heading in Heading:
            if rows := [
                (name.ljust(width), summary)
                for name, (own_heading, summary) in SUMMARIES.items()
                if own_heading is heading
            ]:
                with formatter.section(heading.value):
                    formatter.write_dl(rows)


@click.group(
    cls=_CommandLine,
    commands=_Commands(dict.fromkeys(SUMMARIES) | {command.name: command for command in _OTHER_COMMANDS}),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(__version__, prog_name="termchurn")
def termchurn() -> None:
    """Which words of a corpus are specific, and which phrases matter.

    Start with `termchurn run FILES`, then ask the store that it builds.
    """


def main() -> None:
    # Nothing here uses BLAS, whose idle threads spin when NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make most of a command's objects, and those last.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    log = logging.getLogger("termchurn")
    log.setLevel(logging.DEBUG)
    log.addHandler(NoticeHandler(logging.INFO))
    log.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        termchurn(prog_name="termchurn")
    except TermchurnError as error:
        from termchurn.inputs.faults import as_typed
        from termchurn.inputs.places import public_name

        notice(f"Error: {as_typed(str(error), [*map(public_name, sys.argv[1:])])}")
        sys.exit(error.exit_status)
    finally:
        # Spares the exit from searching every module for garbage.
        gc.freeze()
