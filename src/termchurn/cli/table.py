"""Rows as aligned text, for people. Nothing in a cell is markup, and no cell is cut short."""

from collections.abc import Iterator, Sequence

from duckdb import DuckDBPyRelation, SQLExpression

from termchurn.escaping import printable
from termchurn.questions.declaration import TableLayout
from termchurn.snapshot.row_formats import columns_of, is_number, is_real
from termchurn.snapshot.rows import Rows

# A longer cell pushes the rest of its own row aside, and leaves the other rows alone.
WIDEST_COLUMN = 80


def table(rows: Rows, layout: TableLayout) -> Iterator[str]:
    """The first batch of rows sets the widths, so that the rest can stream."""
    widths: list[int] = []
    for part in (_arranged(part, layout) for part in rows.parts):
        names, columns = list(map(printable, part.columns)), columns_of(part)
        to_right = [
            is_number(kind) or name in layout.flush_right for name, (_, kind) in zip(names, columns, strict=True)
        ]
        texts = [
            f"printf('%.3f', {column})" if layout.rounded and is_real(kind) else f"{column}::VARCHAR"
            for column, kind in columns
        ]
        for batch in rows.stream(part.project(", ".join(f"coalesce({text}, 'NULL')" for text in texts))):
            cells = [[cell if cell.isprintable() else printable(cell) for cell in row] for row in batch]
            if not widths:
                widths = [min(WIDEST_COLUMN, max(map(_width, column))) for column in zip(names, *cells, strict=True)]
                cells = [names, ["-" * width for width in widths], *cells]
            yield "".join(_line(row, widths, to_right) for row in cells)
    if not widths:
        yield "  ".join(names) + "\n(no rows)\n"


def _arranged(part: DuckDBPyRelation, layout: TableLayout) -> DuckDBPyRelation:
    if not (layout.first or layout.cells):
        return part
    cells = {name: layout.cells.get(name, f"#{place}") for place, name in enumerate(part.columns, 1)}
    order = dict.fromkeys(name for name in [*layout.first, *cells] if name in cells)
    return part.project(*(SQLExpression(cells[name]).alias(name) for name in order))


def _line(cells: Sequence[str], widths: list[int], to_right: list[bool]) -> str:
    padded = [
        " " * (width - _width(cell)) + cell if right else cell + " " * (width - _width(cell))
        for cell, width, right in zip(cells, widths, to_right, strict=True)
    ]
    return "  ".join(padded).rstrip(" ") + "\n"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
