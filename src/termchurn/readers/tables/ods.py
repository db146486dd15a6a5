"""OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Iterator

from termchurn.inputs.files import InputFile, Piece
from termchurn.readers.tables.workbooks import cut_workbook, parse  # noqa: F401
from termchurn.settings import Settings

_TAG = re.compile(rb"<table:(?:covered-)?table(?P<part>-row|-cell)?(?=[\s/>])[^<>]*")
_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return cut_workbook(file, settings, piece_bytes, limit, _grids)


def _grids(package: zipfile.ZipFile) -> Iterator[tuple[int, int]]:
    row = column = rows = columns = 0
    for tag in _TAG.finditer(package.read("content.xml")):
        count = int(repeats[1]) if (repeats := _REPEATS.search(tag[0])) else 1
        if tag["part"] == b"-cell":
            column += count
            if b"value-type" in tag[0]:
                rows, columns = row, max(columns, column)
        elif tag["part"]:
            row, column = row + count, 0
        else:
            yield rows, columns
            row = rows = columns = 0
    yield rows, columns
