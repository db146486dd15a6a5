"""Workbooks. Each sheet that has the text column is read like a CSV file."""

import csv
import datetime
import io
import itertools
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import orjson
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from termchurn.inputs.archives import ZIP_FAILURES
from termchurn.inputs.faults import Fault, Rejects, damaged, listing, quoted, too_large
from termchurn.inputs.files import Documents, InputFile, Piece, Unreadable
from termchurn.inputs.streams import seekable
from termchurn.readers.field_paths import spelling
from termchurn.readers.office import check_package
from termchurn.readers.packing import Item, from_json, pack, read_packed
from termchurn.readers.tables.delimited_layout import MOST_TITLE_ROWS, RowReader, find_header
from termchurn.settings import Settings

# The library holds a sheet as a full grid, with this much for each cell, even an empty one.
_CELL_BYTES = 32


def cut_workbook(
    file: InputFile,
    settings: Settings,
    piece_bytes: int,
    limit: int,
    grids: Callable[[zipfile.ZipFile], Iterator[tuple[int, int]]],
) -> Iterator[Piece]:
    """`grids` gives the rows and columns that each sheet's filled cells reach."""
    with seekable(file) as stream:
        if not stream.seek(0, io.SEEK_END):
            return
        try:
            for rows, columns in grids(check_package(file, stream, settings, limit)):
                _check_grid(rows, columns, limit)
            stream.seek(0)
            with CalamineWorkbook.from_filelike(stream) as book:
                yield from pack(_rows(book, settings), piece_bytes, limit)
        except (CalamineError, KeyError, *ZIP_FAILURES) as problem:
            raise damaged("a workbook", problem) from None


def _check_grid(rows: int, columns: int, limit: int) -> None:
    """One stray cell, far from the rest, would have the library ask for gigabytes."""
    if rows * columns * _CELL_BYTES > limit:
        what = f"as a grid of {rows:,} rows and {columns:,} columns, a sheet"
        raise Fault(too_large(limit, "Clear any stray cell, or save it as CSV", what))


def _rows(book: CalamineWorkbook, settings: Settings) -> Iterator[Item]:
    if settings.records and settings.records not in book.sheet_names:
        raise Fault(
            f"there is no sheet {quoted(settings.records)}. Give --records one of: {listing(book.sheet_names)}."
        )
    unread: dict[str, Fault] = {}
    is_any_read = False
    for name in [settings.records] if settings.records else book.sheet_names:
        sheet = book.get_sheet_by_name(name)
        if not sheet.start:
            continue
        rows = ((number, cells) for number, cells in _numbered(sheet) if any(map(str.strip, cells)))
        if not (first := list(itertools.islice(rows, MOST_TITLE_ROWS + 1))):
            continue
        try:
            header, above = find_header(_as_table(first), "tsv", replace(settings, quoting="double"))
        except Fault as fault:
            unread[name] = Fault(f"in the sheet {quoted(name)}, {fault}", first[fault.line - 1][0], fault.flags)
            continue
        is_any_read, reader = True, RowReader(header.names, settings)
        for number, cells in itertools.chain(first[above:], rows):
            if tuple(cells) != header.names:
                yield number, orjson.dumps({"sheet": name} | reader.record(cells))
    if unread and not is_any_read:
        raise next(iter(unread.values()))
    for reason in unread.values():
        yield reason.line, Unreadable(f"{reason} The sheet is left out.", is_fault=False)


def _numbered(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, row in enumerate(sheet.iter_rows(), 1):
            yield number, [_spelt(cell) for cell in row]
    except BaseException as problem:
        # The class of a Rust library's panic cannot be imported.
        if type(problem).__name__ not in ("OverflowError", "PanicException"):
            raise
        cause = f"in the sheet {quoted(sheet.name)}, a number is too large for its format as a date or time."
        raise Fault(f"{cause} Format the cell as a number.", number + 1) from None


def _spelt(cell: Any) -> str:
    if type(cell) is str:
        return cell
    return str(cell) if isinstance(cell, datetime.timedelta) else spelling(cell) or ""


def _as_table(rows: list[tuple[int, list[str]]]) -> bytes:
    """The rows as tab-separated values, one a line."""
    table = io.StringIO()
    writer = csv.writer(table, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerows([re.sub("[\r\n]+", " ", cell) for cell in cells] for _, cells in rows)
    return table.getvalue().encode()


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    return read_packed(piece, settings, rejects, from_json)
