"""JSON lines, JSON arrays and series of indented objects. The start of a file says which it is, not its name."""

import codecs
import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import orjson

from termchurn.inputs.decoding import open_text
from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.field_paths import find, first_step
from termchurn.readers.json import values
from termchurn.readers.json.containers import Marks
from termchurn.readers.json.layout import records_of
from termchurn.readers.pieces import cut_records, line_ends, lines_at, record_offsets
from termchurn.readers.records import read_records
from termchurn.settings import Settings

# In a piece, each record ends with a line end, or with a comma.
LINES, ARRAY = "lines", "array"

_SPACE = re.compile(rb"\s*")
# A script that only names the data, as in Twitter's archives.
_ASSIGNMENT = re.compile(rb"\s*(?:(?:var|let|const) +)?[\w$.]+ *=\s*(?=[\[{])")
_EXACT = frozenset((str, int, bool, type(None)))
_REMEDY = "Split it or, if it holds many records, give --records"


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    head, blocks = open_text(file, settings.encoding)
    if assignment := _ASSIGNMENT.match(head):
        blank = re.sub(rb".", b" ", assignment[0])
        head, blocks = blank + head[len(blank) :], itertools.chain([blank + next(blocks)[len(blank) :]], blocks)
    if records := records_of(head, blocks, file.format, settings):
        return cut_records(records, Marks().record_ends, piece_bytes, limit, context=ARRAY, remedy=_REMEDY)
    return cut_records(blocks, line_ends, piece_bytes, limit, context=LINES, remedy=_REMEDY)


def parse(file: InputFile, piece: Piece[str], settings: Settings, rejects: Rejects) -> Documents:
    return read_records(_records(piece, settings, rejects), settings, rejects)


def record_spans(piece: Piece[str]) -> Iterator[tuple[int, int, int]]:
    """The line of each record, and where it starts and stops in the piece. Some may be blank."""
    if piece.context == LINES:
        offsets = record_offsets(piece.data, line_ends(piece.data)).tolist()
        return zip(itertools.count(piece.line), offsets, offsets[1:], strict=False)
    ends = Marks().record_ends(piece.data)
    starts = [_SPACE.match(piece.data, start).end() for start in [0, *ends.tolist()]]  # type: ignore[union-attr]
    stops = [*(ends - 1).tolist(), len(piece.data)]
    return zip(lines_at(piece, np.array(starts)).tolist(), starts, stops, strict=True)


def _records(piece: Piece[str], settings: Settings, rejects: Rejects) -> Iterator[tuple[int, Any]]:
    data, loads, long = memoryview(piece.data), orjson.loads, values.LONG_STRING_BYTES
    text: Any
    has_id = functools.cache(functools.partial(first_step, settings.id_field))
    for line, start, stop in record_spans(piece):
        try:
            record = loads(data[start:stop]) if stop - start <= long else None
        except orjson.JSONDecodeError:
            record = None
        try:
            if not (type(record) is dict and _EXACT.issuperset(map(type, record.values()))):
                if stop - start > long:
                    record = values.large(text := data[start:stop], line, settings.encoding)
                # Joined files leave byte-order marks between records.
                elif not (text := piece.data[start:stop].strip().removeprefix(codecs.BOM_UTF8)):
                    continue
                elif record is None or values.may_be_rounded(text):
                    record = values.lenient(text, line, settings.encoding)
                if type(record) is dict and has_id(tuple(record)) and type(find(record, settings.id_field)) is float:
                    values.restore_id(record, memoryview(text), settings.id_field, line, settings.encoding)
        except Fault as fault:
            rejects.add(line, fault)
        else:
            yield line, record
