"""Reads the sizes of a Parquet column's pages, which Arrow does not tell before it has inflated them.

A page header is a struct in Apache Thrift's compact protocol: see parquet.thrift in Apache Parquet's format.
"""

from collections.abc import Iterator
from typing import Any, BinaryIO

from termchurn.inputs.faults import Fault

_TRUE, _FALSE, _I16, _I32, _I64, _BINARY, _STRUCT = 1, 2, 4, 5, 6, 8, 12
_INFLATED_SIZE, _STORED_SIZE = 2, 3
_DAMAGED = "a page header of the Parquet file is damaged. Fetch the file again."


def page_sizes(stream: BinaryIO, column: Any) -> Iterator[int]:
    """The inflated size of each page of a column chunk. A dictionary page comes first."""
    at = min(filter(None, (column.dictionary_page_offset, column.data_page_offset)), default=0)
    end = at + column.total_compressed_size
    while at < end:
        stream.seek(at)
        numbers = _struct(stream)
        if min(numbers.get(_INFLATED_SIZE, -1), numbers.get(_STORED_SIZE, -1)) < 0:
            raise Fault(_DAMAGED)
        at = stream.tell() + numbers[_STORED_SIZE]
        yield numbers[_INFLATED_SIZE]


def _struct(stream: BinaryIO, depth: int = 0) -> dict[int, int]:
    """The struct's whole numbers, by field."""
    numbers, field = {}, 0
    while tag := _byte(stream):
        field = field + (tag >> 4) if tag >> 4 else _signed(stream)
        kind = tag & 15
        if kind in (_I16, _I32, _I64):
            numbers[field] = _signed(stream)
        elif kind == _BINARY:
            stream.seek(_unsigned(stream), 1)
        elif kind == _STRUCT and depth < 8:
            _struct(stream, depth + 1)
        elif kind not in (_TRUE, _FALSE):
            raise Fault(_DAMAGED)
    return numbers


def _byte(stream: BinaryIO) -> int:
    if not (byte := stream.read(1)):
        raise Fault(_DAMAGED)
    return byte[0]


def _unsigned(stream: BinaryIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = _byte(stream)
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    raise Fault(_DAMAGED)


def _signed(stream: BinaryIO) -> int:
    number = _unsigned(stream)
    return (number >> 1) ^ -(number & 1)
