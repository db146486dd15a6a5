"""The command line. A command imports what it needs when it runs, so that `--help` and queries answer at once."""

import gc
import logging
import os
import signal
import sys

import click

from termchurn import __version__
from termchurn.cli.applications import kwic, refine, tag
from termchurn.cli.comparisons import diff, groups, keyness, runs
from termchurn.cli.dashboard import dashboard
from termchurn.cli.rankings import entropy, phrases, repeats, top
from termchurn.cli.run import run
from termchurn.cli.schedule import schedule
from termchurn.cli.tables import export, sql
from termchurn.cli.terminal import NoticeHandler, notice
from termchurn.errors import TermchurnError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, prog_name="termchurn")
def termchurn() -> None:
    """Which words of a corpus are specific, and which phrases matter.

    Start with `termchurn run FILES`, then ask the store that it builds.
    """


for command in (run, schedule, top, phrases, entropy, repeats, kwic, refine, tag):
    termchurn.add_command(command)
for command in (groups, keyness, runs, diff, sql, export, dashboard):
    termchurn.add_command(command)


def main() -> None:
    # Nothing here uses BLAS, whose idle threads spin when NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    log = logging.getLogger("termchurn")
    log.setLevel(logging.DEBUG)
    log.addHandler(NoticeHandler(logging.INFO))
    log.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        termchurn(prog_name="termchurn")
    except TermchurnError as error:
        notice(f"Error: {error}")
        sys.exit(error.exit_status)
    finally:
        # Spares the exit from searching every module for garbage.
        gc.freeze()
