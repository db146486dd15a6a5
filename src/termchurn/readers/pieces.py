"""Cuts a stream of text into pieces of whole records, at the places that a scanner finds."""

import io
from collections.abc import Callable, Iterator

import numpy as np
import stringzilla

from termchurn.inputs.faults import Fault, too_large
from termchurn.inputs.files import Piece, Unreadable
from termchurn.native import I64

# Given each block of a stream in turn, a scanner says at which offsets in that block a record ends.
Scanner = Callable[[bytes], I64]

LINE_FEED = ord("\n")
SCAN_BYTES = 1 << 18
# Each record costs memory beside its bytes, so a piece of very short ones ends soon after this many lines.
MOST_LINES = 200_000
# A record larger than this and than a piece gets a piece to itself, which saves copying it to join the others.
_ALONE_FROM_BYTES = 1 << 22


def line_ends(block: bytes) -> I64:
    return (np.frombuffer(block, np.uint8) == LINE_FEED).nonzero()[0] + 1


def _outer_line_ends(block: bytes) -> I64:
    first = block.find(b"\n") + 1
    return np.array([first, block.rfind(b"\n") + 1] if first else [], np.int64)


def record_offsets(data: bytes, ends: I64) -> I64:
    """Where each record of a piece starts, and where the last one ends."""
    unfinished = [len(data)] if not len(ends) or ends[-1] < len(data) else []
    return np.concatenate(([0], ends, np.array(unfinished, np.int64)))


def lines_at(piece: Piece, offsets: I64) -> I64:
    return piece.line + line_ends(piece.data).searchsorted(offsets, "right")


class _Held:
    """Bytes that are not yet a piece, and the line that they start on."""

    def __init__(self, line: int, context: object) -> None:
        self.line, self.context = line, context
        self.size = self.whole_size = self._whole_parts = 0
        self._parts: list[memoryview] = []
        # The start of a long record. A BytesIO gives its content away with no copy, but is slower than a join.
        self._long = io.BytesIO()

    def add(self, part: memoryview, ends_record: bool) -> None:
        self._parts.append(part)
        self.size += len(part)
        if ends_record:
            self.whole_size, self._whole_parts = self.size, len(self._parts)
        elif self.size > _ALONE_FROM_BYTES and not self.whole_size:
            self._long.writelines(self._parts)
            self._parts.clear()

    def whole_records(self) -> Iterator[Piece]:
        if self.whole_size:
            yield Piece(line=self.line, data=self._take(self._whole_parts), context=self.context)

    def drop(self) -> None:
        self._take(len(self._parts))

    def _take(self, count: int) -> bytes:
        taken, self._parts = self._parts[:count], self._parts[count:]
        if self._long.tell():
            self._long.writelines(taken)
            data, self._long = self._long.getvalue(), io.BytesIO()
        else:
            data = b"".join(taken)
        self.size -= len(data)
        self.whole_size = self._whole_parts = 0
        self.line += stringzilla.count(data, b"\n")
        return data


def cut_records(
    blocks: Iterator[bytes],
    scan: Scanner,
    piece_bytes: int,
    limit: int,
    *,
    line: int = 1,
    context: object = None,
    remedy: str = "Split it",
) -> Iterator[Piece]:
    """Pieces of the stream. A record over `limit` gives an `Unreadable` piece as soon as it is known to be."""
    held = _Held(line, context)
    dropping, lines_read = False, line
    # No block is larger than the limit, so only a block's first record can exceed it.
    step = min(limit, SCAN_BYTES)
    try:
        for block in (whole[at : at + step] for whole in blocks for at in range(0, len(whole), step)):
            # The manager cuts for all workers, so in a block where no piece can end it finds just two lines.
            is_skimmed = scan is line_ends and held.size + len(block) < piece_bytes
            ends, view, start = (_outer_line_ends if is_skimmed else scan)(block), memoryview(block), 0
            first = int(ends[0]) if len(ends) else len(block)
            record_size = held.size - held.whole_size + first - (block[first - 1] == LINE_FEED)
            if record_size > min(limit, max(piece_bytes, _ALONE_FROM_BYTES)):
                yield from held.whole_records()
            if record_size > limit and not dropping:
                yield Piece(b"", held.line, Unreadable(too_large(limit, remedy)))
                dropping = True
            if dropping:
                held.add(view[:first], ends_record=False)
                held.drop()
                start, dropping = first, not len(ends)
            while len(ends) and start < ends[-1]:
                wanted = min(start + max(piece_bytes - held.size, 1), ends[-1])
                end = int(ends[ends.searchsorted(wanted)])
                held.add(view[start:end], ends_record=True)
                start = end
                if held.size >= piece_bytes:
                    yield from held.whole_records()
            if start < len(block):
                held.add(view[start:], ends_record=False)
            lines_read += stringzilla.count(block, b"\n")
            if lines_read - held.line >= MOST_LINES:
                yield from held.whole_records()
    except Fault as fault:
        yield from held.whole_records()
        raise fault.at(held.line) from None
    held.add(memoryview(b""), ends_record=True)
    yield from held.whole_records()
