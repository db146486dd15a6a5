"""What the commands that read a store share: their flags, and printing rows."""

import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import click

from termchurn.cli.flags import Command
from termchurn.errors import TermchurnError
from termchurn.settings import default_store

if TYPE_CHECKING:
    from termchurn.queries.rows import Rows

OUTPUTS = ("table", "csv", "jsonl")


def reads_store(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--store` and `--run`, and pass the command that run's snapshot."""

    @click.option("--store", metavar="DIR", help="The store.  [default: TERMCHURN_STORE, or termchurn-store]")
    @click.option("--run", metavar="ID", help="A run that `termchurn runs` lists.  [default: the current one]")
    @functools.wraps(command)
    def opening(store: str | None, run: str | None, **flags: Any) -> None:
        from termchurn.folder import StoreFolder
        from termchurn.queries.rows import explaining_queries
        from termchurn.queries.snapshot import Snapshot

        with explaining_queries():
            command(Snapshot(StoreFolder(store or default_store()), run), **flags)

    return opening


def prints_rows(limit: int | None, what: str = "Rows") -> Callable[[Command], Command]:
    """Add `--limit` and `--output`."""

    def decorate(command: Command) -> Command:
        command = click.option("--output", type=click.Choice(OUTPUTS), default="table", show_default=True)(command)
        help = f"{what} to print; 0 for all."
        return click.option("--limit", metavar="K", type=int, default=limit, show_default=True, help=help)(command)

    return decorate


def show(rows: "Rows", output: str, **layout: Any) -> None:
    """`layout` is for the table form."""
    from termchurn.cli.table import table
    from termchurn.queries import formats

    write(table(rows, **layout) if output == "table" else formats.WRITERS[output](rows))


def write(texts: Iterable[str]) -> None:
    """Print in UTF-8, whatever the locale. A reader that has had enough, such as `head`, is no failure."""
    for text in texts:
        try:
            sys.stdout.buffer.write(text.encode())
            sys.stdout.buffer.flush()
        except OSError as problem:
            # Python flushes once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(problem, BrokenPipeError):
                sys.exit(0)
            raise TermchurnError(f"Cannot write the rows: {problem.strerror}.") from None
