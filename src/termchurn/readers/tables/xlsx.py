"""Excel's workbooks."""

import re
import zipfile
from collections.abc import Iterator

from termchurn.inputs.files import InputFile, Piece
from termchurn.readers.tables.workbooks import cut_workbook, parse  # noqa: F401
from termchurn.settings import Settings

_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return cut_workbook(file, settings, piece_bytes, limit, _grids)


def _grids(package: zipfile.ZipFile) -> Iterator[tuple[int, int]]:
    for name in filter(_SHEET.fullmatch, package.namelist()):
        rows = columns = 0
        with package.open(name) as sheet:
            while cells := sheet.read(1 << 20) + sheet.readline(1 << 10):
                if found := _FILLED_CELL.findall(cells):
                    rows = max(rows, int(found[-1][1]))
                    columns = max(columns, *map(_column_number, {letters for letters, _ in found}))
        yield rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
