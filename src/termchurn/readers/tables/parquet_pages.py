"""The sizes of a Parquet column's pages, which Arrow does not tell before it has inflated them.

A page header is a struct in Apache Thrift's compact protocol: see parquet.thrift in Apache Parquet's format.
"""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import pyarrow.parquet as pq

_TRUE, _FALSE, _I16, _I32, _I64, _BINARY, _STRUCT = 1, 2, 4, 5, 6, 8, 12
_INFLATED_SIZE, _STORED_SIZE, _VALUES, _VALUES_IN_VERSION_2 = (2,), (3,), (5, 1), (8, 1)
_DAMAGED = "a page header cannot be read"


class Page(NamedTuple):
    """`values` is 0 for a dictionary."""

    inflated_bytes: int
    values: int


def pages(stream: BinaryIO, chunk: pq.ColumnChunkMetaData) -> Iterator[Page]:
    at = min(filter(None, (chunk.dictionary_page_offset, chunk.data_page_offset)), default=0)
    end = at + chunk.total_compressed_size
    while at < end:
        stream.seek(at)
        numbers = dict(_numbers(stream, ()))
        if min(numbers.get(_INFLATED_SIZE, -1), numbers.get(_STORED_SIZE, -1)) < 0:
            raise OSError(_DAMAGED)
        at = stream.tell() + numbers[_STORED_SIZE]
        yield Page(numbers[_INFLATED_SIZE], numbers.get(_VALUES, numbers.get(_VALUES_IN_VERSION_2, 0)))


def _numbers(stream: BinaryIO, outer: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], int]]:
    """Each whole number in a struct, after the fields that lead to it."""
    field = 0
    while tag := int.from_bytes(stream.read(1)):
        field, kind = field + (tag >> 4) if tag >> 4 else _signed(stream), tag & 15
        if kind in (_I16, _I32, _I64):
            yield (*outer, field), _signed(stream)
        elif kind == _BINARY:
            stream.seek(_unsigned(stream), 1)
        elif kind == _STRUCT and len(outer) < 8:
            yield from _numbers(stream, (*outer, field))
        elif kind not in (_TRUE, _FALSE):
            raise OSError(_DAMAGED)


def _unsigned(stream: BinaryIO) -> int:
    number = 0
    for shift in range(0, 63, 7):
        number |= ((byte := int.from_bytes(stream.read(1))) & 127) << shift
        if byte < 128:
            return number
    raise OSError(_DAMAGED)


def _signed(stream: BinaryIO) -> int:
    number = _unsigned(stream)
    return (number >> 1) ^ -(number & 1)
