"""Pieces for the formats whose `cut` finds records one by one: each record follows its line and its size."""

import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import orjson

from termchurn.inputs.faults import Fault, Rejects, too_large
from termchurn.inputs.files import Documents, Piece, Unreadable
from termchurn.readers.records import read_records
from termchurn.settings import Settings

# A record, or why there is none, and its line.
Item = tuple[int, bytes | Unreadable]

_HEADER = struct.Struct("<QQ")


def pack(items: Iterable[Item], piece_bytes: int, limit: int, context: object = None) -> Iterator[Piece]:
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
    piece: Piece, settings: Settings, rejects: Rejects, record_of: Callable[[bytes, int], dict[str, Any] | None]
) -> Documents:
    """`record_of` takes an item and its line. It gives the record's fields or None, or raises a `Fault`."""

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        at = 0
        while at < len(piece.data):
            line, size = _HEADER.unpack_from(piece.data, at)
            at += _HEADER.size + size
            try:
                if (record := record_of(piece.data[at - size : at], line)) is not None:
                    yield line, record
            except Fault as fault:
                rejects.add(line, fault)

    return read_records(records(), settings, rejects)


def from_json(item: bytes, line: int) -> dict[str, Any]:
    return orjson.loads(item)
