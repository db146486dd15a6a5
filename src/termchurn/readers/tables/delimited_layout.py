"""Finds where the rows of a CSV or TSV file end, and which row is its header."""

import csv
import io
import itertools
import re
import statistics
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from termchurn.inputs.decoding import decoded
from termchurn.inputs.faults import Fault, listing, quoted
from termchurn.native import I64
from termchurn.readers.field_paths import match_name, missing_field
from termchurn.readers.kept_fields import FieldKeeper
from termchurn.readers.pieces import LINE_FEED, line_ends
from termchurn.readers.suggestions import likely_text, missing_text
from termchurn.readers.tables.columns import needed_columns
from termchurn.settings import Settings

# The delimiter of a file with one column, whose commas are text. No text file holds this control character.
NO_DELIMITER = "\x1f"
MOST_TITLE_ROWS = 20

_QUOTE = ord('"')
_DELIMITERS = {"csv": ",;\t|", "tsv": "\t,;|"}
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
ESCAPED_SPACES = {"n": "\n", "r": "\n", "t": "\t", "N": ""}


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    delimiter: str


class RowReader:
    """Takes the cells that a run needs. Columns of one name give a list, and an empty cell is null."""

    def __init__(self, names: tuple[str, ...], settings: Settings) -> None:
        distinct = list(dict.fromkeys(names))
        wanted = [*needed_columns(distinct, settings), *FieldKeeper(settings).kept(distinct)]
        self.places = {name: names.index(name) for name in wanted}
        self.repeated = {
            name: [place for place, other in enumerate(names) if other == name]
            for name in wanted
            if names.count(name) > 1 and name != match_name(settings.id_field, distinct)
        }

    def record(self, cells: list[str]) -> dict[str, Any]:
        record: dict[str, Any] = {name: cells[place] or None for name, place in self.places.items()}
        for name, places in self.repeated.items():
            record[name] = [cells[place] for place in places if cells[place]] or None
        return record


class RowEnds:
    """A scanner. A row ends at a line end outside quotes, and a quote opens only at the start of a cell."""

    def __init__(self, delimiter: str, quoting: str) -> None:
        self._delimiter, self._quoting = ord(delimiter), quoting != "none"
        self._escapes, self._escaped = quoting == "backslash", False
        self._before = b"\n"
        self.in_quotes = False
        self.has_stray_quotes = False

    def __call__(self, block: bytes) -> I64:
        if self._escapes and block:
            block = _ESCAPE.sub(b"__", b"_" + block[1:] if self._escaped else block)
            self._escaped = block.endswith(b"\\")
        ends = line_ends(block)
        if not self._quoting:
            return ends
        # Quotes at a block's end may go on in the next, so they wait for it, with the byte before them.
        text, shift = self._before + block, len(self._before)
        settled = text.rstrip(b'"')
        waiting = len(text) - len(settled)
        self._before = settled[-1:] + b'"' * (waiting and 2 - waiting % 2)
        data = np.frombuffer(settled, np.uint8)
        quotes = (data == _QUOTE).nonzero()[0]
        starts, stops = quotes[data[quotes - 1] != _QUOTE], quotes[data[quotes + 1] != _QUOTE] + 1

        # An even run of quotes changes nothing. An odd one flips the state at a cell's start, and elsewhere closes.
        odd, at_start = (stops - starts) % 2 == 1, self._is_edge(data[starts - 1])
        flips = np.concatenate(([self.in_quotes], odd & at_start)).cumsum()
        closes = np.concatenate(([False], odd & ~at_start))
        inside = (flips - np.maximum.accumulate(flips * closes)) % 2 == 1
        self.in_quotes = bool(inside[-1])
        ends_cell = (inside[:-1] | at_start) & ~inside[1:]
        self.has_stray_quotes |= not self._is_edge(data[stops[ends_cell]]).all()
        return ends[~inside[starts.searchsorted(ends + shift)]]

    def _is_edge(self, characters: np.ndarray) -> np.ndarray:
        return (characters == self._delimiter) | (characters == LINE_FEED)


def find_header(head: bytes, format: str, settings: Settings) -> tuple[Header, int]:
    """The first row that names the text field, and how many lines end with it. Rows above it are a title."""
    text = head.decode(errors="surrogateescape")
    tables = {delimiter: _first_rows(text, delimiter, settings) for delimiter in _DELIMITERS[format]}
    if settings.columns:
        return _given_header(tables, settings), 0
    candidates = [
        (last_line, -len(cells), order, delimiter, at)
        for order, (delimiter, rows) in enumerate(tables.items())
        for at, (last_line, cells) in enumerate(rows)
        if any(match_name(path, cells) is not None for path in settings.text_field)
    ]
    if not candidates:
        raise _no_header(head, list(tables.values()), settings)
    last_line, _, _, delimiter, at = min(candidates)
    rows = tables[delimiter]
    names = rows[at][1]
    if at and max(_filled(cells) for _, cells in rows[:at]) >= _filled(names):
        line, cells = rows[0]
        raise Fault(f"{quoted(delimiter.join(cells))} is a title or a row above the header. Delete it.", line)
    if _filled(names) == 1 and any(
        other[4] == at + 1 and _filled(tables[other[3]][at + 1][1]) > 1 for other in candidates
    ):
        raise Fault("this may be the header, or a title above it. Delete the title, or rename the column.", last_line)
    try:
        needed_columns(list(dict.fromkeys(names)), settings)
    except Fault as fault:
        raise fault.at(last_line) from None
    return Header(tuple(names), delimiter if len(names) > 1 else NO_DELIMITER), last_line


def _given_header(tables: dict[str, list[tuple[int, list[str]]]], settings: Settings) -> Header:
    names = settings.columns
    needed_columns(list(dict.fromkeys(names)), settings)
    widths = {delimiter: len(rows[0][1]) for delimiter, rows in tables.items() if rows}
    if len(names) > 1 and len(names) not in widths.values():
        count = max(widths.values(), default=0)
        raise Fault(f"the first row has {count} cell(s), but --columns names {len(names)}. Name every column.")
    return Header(names, next(sign for sign in widths if widths[sign] == len(names)) if names[1:] else NO_DELIMITER)


def _first_rows(text: str, delimiter: str, settings: Settings) -> list[tuple[int, list[str]]]:
    """The first rows that are not empty, each with the line on which it ends."""
    reader = row_reader(io.StringIO(text), delimiter, settings.quoting, strict=False)
    rows = ((reader.line_num, cells) for cells in reader if _filled(cells))
    return list(itertools.islice(rows, MOST_TITLE_ROWS + 1))


def row_reader(lines: Iterable[str], delimiter: str, quoting: str, strict: bool) -> Any:
    csv.field_size_limit(2**31 - 1)
    style: Any = csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL
    if quoting == "backslash":
        lines = (re.sub(r"(?s)\\(.)", lambda found: _unescaped(found[1], delimiter), line) for line in lines)
        return csv.reader(lines, delimiter=delimiter, escapechar="\\", strict=strict)
    return csv.reader(lines, delimiter=delimiter, quoting=style, strict=strict)


def _unescaped(character: str, delimiter: str) -> str:
    """What the reader must be given for a backslash and this character. It would read `\\n` as the letter."""
    if character in ESCAPED_SPACES:
        return ESCAPED_SPACES[character] and "\\" + ESCAPED_SPACES[character]
    return ("\\" if character in f"\"'\\\n{delimiter}" else "\\\\") + character


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _no_header(head: bytes, tables: list[list[tuple[int, list[str]]]], settings: Settings) -> Fault:
    """List the columns of the likeliest header: the first row that has several cells, and as many as most rows."""
    first_line, first = next(iter(tables[0]), (1, []))
    guesses = []
    for rows in filter(None, tables):
        width = statistics.median_high(len(cells) for _, cells in rows)
        guesses += [(line, -width, cells, rows) for line, cells in rows if len(cells) == width and _filled(cells) > 1]
    line, _, names, rows = min(guesses, default=(first_line, 0, first, tables[0]))
    try:
        decoded(b"\n".join(head.split(b"\n", line)[:line]), 1, settings.encoding)
    except Fault as undecodable:
        return undecodable
    advice = (
        f"Above them stands {listing(first)}."
        if line > first_line
        else "If the file has no header row, give --columns."
    )
    records = [dict(zip(names, cells, strict=False)) for end, cells in rows if end > line] or [dict.fromkeys(names, "")]
    fault = missing_text(settings.text_field[0], records, settings)
    if not any(name.strip().isdecimal() for name in names):
        return Fault(f"{fault} {advice}", line, fault.flags)
    # A number is seldom the name of a column.
    text = names.index(likely_text([dict(zip(names, names, strict=True)), *records], names, settings) or names[-1])
    columns = [settings.text_field[0] if place == text else f"column{place + 1}" for place in range(len(names))]
    fault = missing_field(settings.text_field[0], names, "--text-field")
    return Fault(f"{fault} {advice}", line, ("--columns", ",".join(columns)) if line == first_line else ())
