"""Workbooks. Each sheet that has the text column is read like a CSV file."""

import datetime
import io
import itertools
import re
from collections.abc import Iterator
from typing import Any

import orjson
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from termchurn.inputs.archives import ZIP_FAILURES
from termchurn.inputs.faults import Fault, Rejects, damaged, listing, quoted, too_large
from termchurn.inputs.files import Documents, InputFile, Piece, Unreadable
from termchurn.inputs.streams import seekable
from termchurn.readers.field_paths import value_text
from termchurn.readers.office import check_package
from termchurn.readers.packing import Item, from_json, pack, read_packed
from termchurn.readers.tables.header import MOST_TITLE_ROWS, RowReader, filled, find_header
from termchurn.readers.tables.sheets import outlines
from termchurn.settings import Settings

# The library holds a sheet as a full grid, with this much for each cell, even an empty one.
_CELL_BYTES = 32


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    with seekable(file) as stream:
        is_package = stream.read(2) == b"PK" or file.format != "xls"
        if not (size := stream.seek(0, io.SEEK_END)):
            return
        if size > limit and not is_package:
            raise Fault(too_large(limit, "Split it, or save it as CSV", "the file"))
        try:
            sheets = outlines(check_package(file, stream, settings, limit)) if is_package else []
            for sheet in sheets:
                if sheet.rows * sheet.columns * _CELL_BYTES > limit:
                    what = f"as a grid of {sheet.rows:,} rows and {sheet.columns:,} columns, a sheet"
                    raise Fault(too_large(limit, "Clear any stray cell, or save it as CSV", what))
            stream.seek(0)
            with CalamineWorkbook.from_filelike(stream) as book:
                unsaved_rows = {sheet.name: sheet.unsaved_rows for sheet in sheets}
                yield from pack(_rows(book, unsaved_rows, settings), piece_bytes, limit)
        except BaseException as problem:
            if isinstance(problem, (CalamineError, KeyError, SyntaxError, *ZIP_FAILURES)) or _is_panic(problem):
                raise damaged("a workbook", problem) from None
            raise


def _is_panic(problem: BaseException) -> bool:
    """The class of a Rust library's panic cannot be imported."""
    return type(problem).__name__ == "PanicException"


def _rows(book: CalamineWorkbook, unsaved_rows: dict[str, set[int]], settings: Settings) -> Iterator[Item]:
    if settings.records and settings.records not in book.sheet_names:
        raise Fault(
            f"there is no sheet {quoted(settings.records)}. Give --records one of: {listing(book.sheet_names)}."
        )
    unread: list[Fault] = []
    is_any_read = False
    for sheet in (sheet for sheet in book.sheets_metadata if settings.records in (None, sheet.name)):
        place = f"in the sheet {quoted(sheet.name)},"
        if sheet.visible == SheetVisibleEnum.VeryHidden and not settings.records:
            unread.append(Fault(f"the sheet {quoted(sheet.name)} is very hidden. To read it, name it with --records."))
            continue
        rows = (row for row in _numbered(book.get_sheet_by_name(sheet.name)) if filled(list(map(str, row[1]))))
        if not (first := list(itertools.islice(rows, MOST_TITLE_ROWS + 1))):
            continue
        try:
            one_line = [(number, [re.sub("[\r\n]+", " ", str(cell)) for cell in cells]) for number, cells in first]
            header, names = find_header(one_line, settings)
        except Fault as fault:
            unread.append(Fault(f"{place} {fault}", fault.line, fault.flags))
            continue
        is_any_read, reader = True, RowReader(names, settings)
        for number, cells in itertools.chain(first, rows):
            if number > header and not (names[1:] and tuple(cells) == names):
                yield number, orjson.dumps({"sheet": sheet.name} | reader.record(cells))
        for number in sorted(unsaved_rows.get(sheet.name, ())):
            reason = f"{place} a formula has no saved value. Open the file in a spreadsheet program, and save it."
            yield number, Unreadable(reason, is_fault=False)
    if unread and not is_any_read:
        raise unread[0]
    for why in unread:
        yield why.line, Unreadable(f"{why} The sheet is left out.", is_fault=False)


def _numbered(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    number = 0
    try:
        for number, row in enumerate(sheet.iter_rows() if sheet.start else (), 1):
            yield number, [_value(cell) for cell in row]
    except BaseException as problem:
        if not (isinstance(problem, OverflowError) or _is_panic(problem)):
            raise
        cause = f"in the sheet {quoted(sheet.name)}, a number is too large for its format as a date or time."
        raise Fault(f"{cause} Format the cell as a number.", number + 1) from None


def _value(cell: Any) -> str | float:
    """A fraction stays a number, since as text its point might be taken to group thousands."""
    if type(cell) is str or (type(cell) is float and cell % 1 > 0):
        return cell
    return str(cell) if isinstance(cell, datetime.timedelta) else value_text(cell) or ""


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    return read_packed(piece, settings, rejects, from_json)
