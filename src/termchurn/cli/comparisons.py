"""`termchurn groups`, `keyness`, `runs` and `diff`."""

from typing import TYPE_CHECKING, Any, get_args

import click

from termchurn.cli.flags import Command
from termchurn.cli.listing import prints_rows, reads_store, show
from termchurn.cli.terminal import notice
from termchurn.queries.choices import Direction, Unit

if TYPE_CHECKING:
    from termchurn.queries.snapshot import Snapshot


def _compares(command: Command) -> Command:
    command = click.option("--fragments", is_flag=True, help="Do not fold fragments into longer phrases.")(command)
    command = click.option("--numbers", is_flag=True, help="Do not hide bare numbers and dates.")(command)
    help = "Count documents, or occurrences."
    return click.option("--by", type=click.Choice(get_args(Unit)), default="df", show_default=True, help=help)(command)


@click.command()
@prints_rows(0)
@reads_store
def groups(snapshot: "Snapshot", limit: int, output: str) -> None:
    """List the groups of a store that was built with --group-by."""
    from termchurn.queries import rankings

    show(rankings.groups(snapshot, limit), output)


@click.command()
@click.argument("group")
@click.option("--against", metavar="GROUP", help="The group to compare it with.  [default: all the others]")
@_compares
@prints_rows(20)
@reads_store
def keyness(snapshot: "Snapshot", output: str, **flags: Any) -> None:
    """Rank the n-grams that are typical of a group.

    \b
    termchurn keyness 2024-03 --against 2024-02
    """
    from termchurn.queries import comparisons

    show(comparisons.keyness(snapshot, **flags), output)


@click.command()
@prints_rows(0)
@reads_store
def runs(snapshot: "Snapshot", limit: int, output: str) -> None:
    """List the runs that the store keeps, newest first."""
    from termchurn.queries import history

    show(history.runs(snapshot, limit), output)


@click.command()
@click.argument("old", required=False)
@click.argument("new", required=False)
@click.option("--direction", type=click.Choice(get_args(Direction)), default="both", show_default=True)
@_compares
@prints_rows(20)
@reads_store
def diff(snapshot: "Snapshot", old: str | None, new: str | None, output: str, **flags: Any) -> None:
    """Rank the n-grams that rose or fell between two runs.

    OLD and NEW are ids from `termchurn runs`. By default they are the last two. What fell has a negative log_ratio.
    """
    from termchurn.queries import comparisons, history

    change = history.Change(snapshot, old, new)
    rows = comparisons.diff(change, **flags)
    notice(change.description)
    show(rows, output)
