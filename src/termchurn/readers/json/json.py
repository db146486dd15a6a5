"""JSON lines, JSON arrays and series of indented objects. The start of a file says which it is, not its name."""

import codecs
import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from termchurn.inputs.decoding import open_text
from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.json import values
from termchurn.readers.json.layout import ValueEnds
from termchurn.readers.json.wrapping import guess_records, unwrapped
from termchurn.readers.pieces import Scanner, cut_records, line_ends, lines_at, record_offsets
from termchurn.readers.records import read_records
from termchurn.settings import Settings

LINES, ARRAY, OBJECTS = "lines", "array", "objects"

_SPACE = re.compile(rb"\s*")
# A script that only names the data, as in Twitter's archives.
_ASSIGNMENT = re.compile(rb"\s*(?:(?:var|let|const) +)?[\w$.]+ *=\s*(?=[\[{])")
_ARRAY_OF_OBJECTS = re.compile(rb"\s*\[\s*[{\]]")
_INDENTED_OBJECT = re.compile(rb'\s*\{(?:[ \t]*|[^\n]*,[ \t]*)\n\s*"')


def _layout(file: InputFile, head: bytes) -> str:
    if _ARRAY_OF_OBJECTS.match(head) or (file.format == "json" and head.lstrip().startswith(b"[")):
        return ARRAY
    return OBJECTS if _INDENTED_OBJECT.match(head) else LINES


def _scanner(layout: str) -> Scanner:
    return line_ends if layout == LINES else ValueEnds(in_array=layout == ARRAY)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    head, blocks = open_text(file, settings.encoding)
    if assignment := _ASSIGNMENT.match(head):
        blank = re.sub(rb".", b" ", assignment[0])
        head, blocks = blank + head[len(blank) :], itertools.chain([blank + next(blocks)[len(blank) :]], blocks)
    layout = _layout(file, head)
    may_be_wrapped = file.format == "json" and layout != ARRAY
    if path := settings.records or (guess_records(head, settings) if may_be_wrapped else None):
        blocks = unwrapped(blocks, path, is_guess=not settings.records)
        return cut_records(blocks, _scanner(ARRAY), piece_bytes, limit, context=ARRAY)
    scan = _scanner(layout)
    if layout == ARRAY:
        array = _Array(scan)
        blocks, scan = array.inside(blocks), array.scan
    return cut_records(
        blocks, scan, piece_bytes, limit, context=layout, remedy="Split it or, if it holds many records, give --records"
    )


class _Array:
    """Follows an array from its opening bracket to its closing one, after which the file must end."""

    def __init__(self, scan: Scanner) -> None:
        self._scan = scan
        self._closed = self._overrun = False

    def inside(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        for block in itertools.chain([next(blocks).replace(b"[", b" ", 1)], blocks):
            yield block
            if self._overrun:
                raise Fault("the JSON array ends here, but the file goes on. Save one array, or one record a line.")
        if not self._closed:
            raise Fault("the JSON array is truncated or broken, so nothing from here on can be read. Mend the file.")

    def scan(self, block: bytes) -> Any:
        ends, after = np.empty(0, np.int64), 0
        if not self._closed:
            ends = self._scan(block)
            closing = (np.frombuffer(block, np.uint8)[ends - 1] != ord(",")).nonzero()[0]
            if not len(closing):
                return ends
            self._closed, ends = True, ends[: closing[0] + 1]
            after = int(ends[-1])
        self._overrun |= bool(block[after:].strip(b"; \t\n"))
        return ends


def parse(file: InputFile, piece: Piece[str], settings: Settings, rejects: Rejects) -> Documents:
    return read_records(_records(piece, settings, rejects), settings, rejects)


def record_spans(piece: Piece[str]) -> Iterator[tuple[int, int, int]]:
    """The line of each record, and where it starts and stops in the piece. Some may be blank."""
    data, layout = memoryview(piece.data), piece.context
    ends = _scanner(layout)(piece.data)
    offsets = record_offsets(piece.data, ends)
    starts, stops = offsets[:-1].tolist(), offsets[1:]
    lines: Any = itertools.count(piece.line)
    if layout != LINES:
        starts = [_SPACE.match(data, start).end() for start in starts]  # type: ignore[union-attr]
        lines = lines_at(piece, np.array(starts)).tolist()
        stops[: len(ends)] -= layout == ARRAY
    return zip(lines, starts, stops.tolist(), strict=False)


def _records(piece: Piece[str], settings: Settings, rejects: Rejects) -> Iterator[tuple[int, Any]]:
    data = memoryview(piece.data)
    loads, long = orjson.loads, values.LONG_STRING_BYTES
    for line, start, stop in record_spans(piece):
        try:
            try:
                if stop - start <= long:
                    record = loads(data[start:stop])
                else:
                    record = values.large(data[start:stop], line, settings.encoding)
            except orjson.JSONDecodeError as problem:
                if "depth" in problem.msg:
                    raise Fault(values.TOO_DEEP) from None
                # Joined files leave byte-order marks between records.
                if not (text := piece.data[start:stop].strip().removeprefix(codecs.BOM_UTF8)):
                    continue
                record = values.lenient(text, line, settings.encoding)
        except Fault as fault:
            rejects.add(line, fault)
        else:
            yield line, record
