"""JSON lines, CSV and TSV, which are copied line by line: with their header, encoding, quoting and line ends."""

import io
import itertools
import json
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO

import orjson

from termchurn.inputs.decoding import marked_encoding
from termchurn.inputs.streams import inflated
from termchurn.readers import InputFile, Piece
from termchurn.readers.pieces import lines_at, record_offsets
from termchurn.readers.tables.csv import ESCAPED_SPACES, Header
from termchurn.readers.tables.header import RowReader
from termchurn.readers.tables.row_ends import RowEnds
from termchurn.settings import Settings
from termchurn.writers.cuts import Cell, Cuts, Escapes, Judged, cut_record, with_strings

_JSON_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"(\s*:)?', re.DOTALL)
_JSON_ESCAPES: Escapes = (
    re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\."),
    lambda found: json.loads(f'"{found[0]}"'),
)
_DOUBLED_QUOTES: Escapes = re.compile('""'), lambda _: '"'
_BACKSLASHES: Escapes = re.compile(r'\\(.)|""', re.DOTALL), lambda found: ESCAPED_SPACES.get(found[1], found[0][1])


def write_lines(file: InputFile, pieces: Iterator[Judged], sink: BinaryIO, settings: Settings) -> None:
    with inflated(file) as stream:
        encoding = marked_encoding(stream.peek(4), settings.encoding)
        source = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
        out = io.TextIOWrapper(sink, encoding, "surrogateescape", newline="")
        next_line = 0
        for judged in pieces:
            piece = judged.piece
            # The lines before the first piece are the header. Those before a later piece were too large to read.
            passed = list(itertools.islice(source, 0 if next_line else piece.line - 1))
            out.writelines(passed)
            skipped = piece.line - (next_line or piece.line)
            count = piece.data.count(b"\n") + (piece.data[-1:] not in b"\n")
            lines = list(itertools.islice(source, skipped, skipped + count))
            next_line = piece.line + count
            _edit(lines, judged, settings)
            out.writelines(lines)
        if not next_line:
            out.writelines(source)
        out.detach()


def _edit(lines: list[str], judged: Judged, settings: Settings) -> None:
    piece, documents = judged.piece, judged.documents
    verdicts = dict.fromkeys(line for line, _ in documents.rejects)
    verdicts.update(zip(documents.lines.tolist(), judged.verdicts, strict=True))
    stop_of = _row_stops(piece, settings) if isinstance(piece.context, Header) else lambda line: line + 1
    for line, cuts in verdicts.items() if lines else ():
        if cuts is None or cuts.ranges:
            own = slice(line - piece.line, stop_of(line) - piece.line)
            record, lines[own] = "".join(lines[own]), [""] * len(lines[own])
            if cuts and isinstance(piece.context, Header):
                lines[own.start] = _cut_row(record, piece.context, cuts, settings)
            elif cuts:
                lines[own.start] = cut_json(record, cuts, settings)


def _row_stops(piece: Piece[Header], settings: Settings) -> Callable[[int], int]:
    """A function from a row's first line to the line after its last."""
    offsets = record_offsets(piece.data, RowEnds(piece.context.delimiter, settings.quoting)(piece.data))
    starts = lines_at(piece, offsets).tolist()
    return dict(zip(starts, [*starts[1:-1], starts[-1] + 1], strict=False)).__getitem__


def cut_json(record: str, cuts: Cuts, settings: Settings) -> str:
    strings = [found for found in _JSON_STRING.finditer(record) if not found[2]]
    cells = [Cell.of(found[1], _JSON_ESCAPES) for found in strings]
    spans = [found.span(1) for found in strings]
    numbered = _spliced(record, spans, map(str, itertools.count())).lstrip("\ufeff")
    try:
        outline = json.loads(numbered, strict=False)
    except RecursionError:
        # It reads deeper nesting, but not NaN.
        outline = orjson.loads(numbered)
    cut_record(with_strings(outline, lambda number: cells[int(number)]), cuts, settings)
    return _spliced(record, spans, (cell.written for cell in cells))


def _cut_row(row: str, header: Header, cuts: Cuts, settings: Settings) -> str:
    delimiter, has_backslashes = re.escape(header.delimiter), settings.quoting == "backslash"
    escape = r"\\.|" * has_backslashes
    quoted = rf'"((?:{escape}""|[^"])*+)"' if settings.quoting != "none" else "((?!))"
    cell = re.compile(rf"(?:^\ufeff?|{delimiter})(?:{quoted}(?={delimiter}|\Z)|((?:{escape}[^{delimiter}])*+))", re.S)
    found = list(cell.finditer(row, 0, len(row.removesuffix("\n").removesuffix("\r"))))
    spans = [each.span(each.lastindex or 0) for each in found]
    cells = [
        Cell.of(row[slice(*span)], _BACKSLASHES if has_backslashes else None if each[1] is None else _DOUBLED_QUOTES)
        for each, span in zip(found, spans, strict=True)
    ]
    cut_record(RowReader(header.names, settings).record([*cells, *[""] * len(header.names)]), cuts, settings)

    def written(cell: Cell) -> str:
        """Quote an unquoted cell if a cut has left a quotation mark at its start."""
        must_quote = settings.quoting == "double" and not cell.escapes and cell.written[:1] == '"' != cell[:1]
        return '"' + cell.written.replace('"', '""') + '"' if must_quote else cell.written

    return _spliced(row, spans, map(written, cells))


def _spliced(text: str, spans: list[tuple[int, int]], replacements: Iterator[str]) -> str:
    parts, done = list[str](), 0
    for (start, stop), replacement in zip(spans, replacements, strict=False):
        parts += text[done:start], replacement
        done = stop
    return "".join([*parts, text[done:]])
