"""Pieces for a file that is read whole, and for records that `cut` finds one by one."""

import io
import re
import struct
from collections.abc import Callable, Iterable, Iterator

import orjson

from termchurn.inputs.faults import Fault, Rejects, too_large
from termchurn.inputs.files import Documents, Piece, Unreadable
from termchurn.readers.contract import LeftOut, Record
from termchurn.readers.records import read_records
from termchurn.settings import Settings

# A record, or why there is none, and its line.
Item = tuple[int, bytes | Unreadable]

# In a piece, each record follows its line and its size.
_HEADER = struct.Struct("<QQ")
_BLANK = re.compile(rb"(?:\xef\xbb\xbf)?\s*")


def cut_whole(blocks: Iterable[bytes], limit: int) -> Iterator[Piece[None]]:
    """One piece, for a file that cannot be read in parts."""
    content = io.BytesIO()
    for block in blocks:
        content.write(block)
        if content.tell() > limit:
            raise Fault(too_large(limit, what="the file, which must be read whole,"))
    if content.tell():
        yield Piece(content.getvalue(), 1, None)


def pack(items: Iterable[Item], piece_bytes: int, limit: int, context: object = None) -> Iterator[Piece]:
    """Pieces of about `piece_bytes`, for `read_packed`. White space alone is no record."""
    held, first_line = bytearray(), 1

    def piece() -> Iterator[Piece]:
        if data := bytes(held):
            held.clear()
            yield Piece(data, first_line, context)

    try:
        for line, record in items:
            if isinstance(record, Unreadable) or len(record) > limit:
                yield from piece()
                yield Piece(b"", line, record if isinstance(record, Unreadable) else Unreadable(too_large(limit)))
                continue
            if _BLANK.fullmatch(record):
                continue
            first_line = first_line if held else line
            held += _HEADER.pack(line, len(record))
            held += record
            if len(held) >= piece_bytes:
                yield from piece()
    except Fault:
        yield from piece()
        raise
    yield from piece()


def read_packed(
    piece: Piece, settings: Settings, rejects: Rejects, record_of: Callable[[bytes, int], Record]
) -> Documents:
    """`record_of` takes an item and its line. It gives the record, or raises `LeftOut` or a `Fault`."""

    def records() -> Iterator[tuple[int, Record]]:
        at = 0
        while at < len(piece.data):
            line, size = _HEADER.unpack_from(piece.data, at)
            at += _HEADER.size + size
            try:
                yield line, record_of(piece.data[at - size : at], line)
            except LeftOut as part:
                rejects.note(line, str(part))
            except Fault as fault:
                rejects.add(line, fault)

    return read_records(records(), settings, rejects)


def from_json(item: bytes, line: int) -> Record:
    return orjson.loads(item)
