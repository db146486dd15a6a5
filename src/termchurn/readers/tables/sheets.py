"""What calamine does not tell of a workbook's sheets: their size before it loads them, and their unsaved formulas."""

import html
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
# An empty value is a saved one only if the cell's type says that it is a string.
_UNSAVED_CELL = re.compile(
    rb'<(?:\w+:)?c r="[A-Z]+(\d+)"(?![^<>]*t="str")[^<>]*>\s*<(?:\w+:)?f\b[^<]*(?:</(?:\w+:)?f>\s*)?'
    rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v></|</(?:\w+:)?c>)"
)
_OPEN_TAG = re.compile(rb"<table:(?:covered-)?table(?P<part>-row|-cell)?(?=[\s/>])[^<>]*")
_OPEN_REPEATS = re.compile(rb"""-repeated=["'](\d{1,18})""")
_OPEN_NAME = re.compile(rb'table:name="([^"]*)')


@dataclass
class Outline:
    """How far a sheet's filled cells reach, and the rows that have a formula with no saved value."""

    name: str
    rows: int = 0
    columns: int = 0
    unsaved_rows: set[int] = field(default_factory=set)


def outlines(package: zipfile.ZipFile) -> list[Outline]:
    return _open_document(package) if "content.xml" in package.namelist() else list(_excel(package))


def _excel(package: zipfile.ZipFile) -> Iterator[Outline]:
    links = ElementTree.fromstring(package.read("xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): "xl/" + link.get("Target", "").removeprefix("/").removeprefix("xl/") for link in links}
    for element in ElementTree.fromstring(package.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        part = next((parts.get(value) for name, value in element.items() if name.endswith("}id")), None)
        cells = package.read(part) if part else b""
        last_rows = {cell[1]: cell[2] for cell in _FILLED_CELL.finditer(cells)}
        rows, columns = max(map(int, last_rows.values()), default=0), max(map(_column_number, last_rows), default=0)
        unsaved = _UNSAVED_CELL.findall(cells) if b"f>" in cells else ()
        yield Outline(element.get("name", ""), rows, columns, set(map(int, unsaved)))


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _open_document(package: zipfile.ZipFile) -> list[Outline]:
    found, row, column = [Outline("")], 0, 0
    for tag in _OPEN_TAG.finditer(package.read("content.xml")):
        count = int(repeats[1]) if (repeats := _OPEN_REPEATS.search(tag[0])) else 1
        if tag["part"] == b"-cell":
            column += count
            if b"value-type" in tag[0]:
                found[-1].rows, found[-1].columns = row, max(found[-1].columns, column)
            elif b"table:formula" in tag[0] and tag[0].endswith(b"/"):
                found[-1].unsaved_rows.add(row)
        elif tag["part"]:
            row, column = row + count, 0
        else:
            found.append(Outline(html.unescape(b"".join(_OPEN_NAME.findall(tag[0])).decode())))
            row = 0
    return found
