"""Printing what a question gives."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from termchurn.cli.table import table
from termchurn.cli.terminal import notice
from termchurn.errors import TermchurnError, UsageError
from termchurn.escaping import printable_lines
from termchurn.questions.declaration import TableLayout
from termchurn.snapshot import row_formats
from termchurn.snapshot.rows import Rows

OUTPUTS = ("table", "csv", "jsonl")


def show(result: Rows | str | Path, output: str, layout: TableLayout, exact: bool) -> None:
    if isinstance(result, str) and output != "table":
        raise UsageError(f"The answer is a text, which has no {output} form. Leave out --output.")
    if exact and output == "table":
        raise UsageError("--exact is for --output csv.")
    if isinstance(result, Path):
        notice(f"Wrote {result}")
    elif isinstance(result, str):
        write([printable_lines(result) + "\n"])
    else:
        write(table(result, layout) if output == "table" else row_formats.written(result, output, exact))
        for more in result.appendix() if output == "table" else ():
            write([more] if isinstance(more, str) else table(more, TableLayout()))
        for note in result.notes:
            notice(note)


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
