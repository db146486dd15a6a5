"""`termchurn sql` and `export`."""

import sys
from typing import TYPE_CHECKING

import click

from termchurn.cli.listing import prints_rows, reads_store, show
from termchurn.cli.terminal import notice

if TYPE_CHECKING:
    from termchurn.queries.snapshot import Snapshot


@click.command()
@click.argument("query")
@prints_rows(0)
@reads_store
def sql(snapshot: "Snapshot", query: str, limit: int, output: str) -> None:
    """Ask the store in DuckDB's SQL.

    The store is read-only. A QUERY of - is read from standard input.

    \b
    termchurn sql "SHOW TABLES"
    termchurn sql "SELECT word, entropy FROM words WHERE tf > 1000" --output csv
    """
    from termchurn.queries import statements

    if query == "-":
        query = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    show(statements.sql(snapshot, query, limit=limit), output, rounded=False)


@click.command()
@click.argument("table")
@click.argument("file")
@reads_store
def export(snapshot: "Snapshot", table: str, file: str) -> None:
    """Write a table to a .parquet, .csv or .jsonl file.

    \b
    termchurn export phrases phrases.csv
    """
    from termchurn.queries import export as exporting

    notice(f"Wrote {exporting.export(snapshot, table, file)}")
