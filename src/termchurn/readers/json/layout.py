"""Finds where the records of a JSON array, or of a series of indented objects, end, without parsing them."""

import numpy as np

from termchurn.native import I64

_QUOTE, _COMMA = b'",'
_STEP = np.zeros(256, np.int64)
_STEP[list(b"[{")] = 1
_STEP[list(b"]}")] = -1
_IS_MARK = bytes(byte in b'"[]{},' for byte in range(256))


class ValueEnds:
    """A scanner. Inside an array, a record ends with the `,` or `]` after it; outside, with its own last bracket."""

    def __init__(self, in_array: bool) -> None:
        self._in_array = in_array
        self._depth = 0
        self._in_string = self._escaped = False

    def brackets(self, block: bytes) -> I64:
        """Where the block has a bracket that is outside any string."""
        places, _, steps = self._marks(block)
        return places[steps != 0]

    def _marks(self, block: bytes) -> tuple[I64, np.ndarray, I64]:
        """The places of quotes, brackets and commas; which are true commas; and how each changes the depth."""
        if self._escaped and block:
            block, self._escaped = b" " + block[1:], False
        if b"\\" in block:
            block = block.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
            self._escaped = block.endswith(b"\\")
        places = np.frombuffer(block.translate(_IS_MARK), np.bool_).nonzero()[0]
        marks = np.frombuffer(block, np.uint8)[places]
        in_string = np.logical_xor.accumulate(marks == _QUOTE) ^ self._in_string
        self._in_string = bool(in_string[-1]) if len(places) else self._in_string
        return places, (marks == _COMMA) & ~in_string, _STEP[marks] * ~in_string

    def __call__(self, block: bytes) -> I64:
        places, is_comma, steps = self._marks(block)
        if not len(places):
            return places
        depths = self._depth + steps.cumsum()
        self._depth = int(depths[-1])
        if self._in_array:
            ends = is_comma & (depths == 0) | (steps < 0) & (depths == -1)
        else:
            ends = (steps < 0) & (depths == 0)
        return places[ends] + 1
