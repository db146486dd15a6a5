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

    def __call__(self, block: bytes) -> I64:
        if self._escaped:
            block = b" " + block[1:]
        if b"\\" in block:
            block = block.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
        self._escaped = block.endswith(b"\\")
        places = np.frombuffer(block.translate(_IS_MARK), np.bool_).nonzero()[0]
        if not len(places):
            return places
        marks = np.frombuffer(block, np.uint8)[places]
        in_string = np.logical_xor.accumulate(marks == _QUOTE) ^ self._in_string
        steps = _STEP[marks] * ~in_string
        depths = self._depth + steps.cumsum()
        self._depth, self._in_string = int(depths[-1]), bool(in_string[-1])
        if self._in_array:
            ends = (marks == _COMMA) & ~in_string & (depths == 0) | (steps < 0) & (depths == -1)
        else:
            ends = (steps < 0) & (depths == 0)
        return places[ends] + 1
