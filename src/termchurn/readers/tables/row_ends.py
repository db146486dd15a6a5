"""Finds where the rows of a CSV or TSV file end, so that one process can cut it for all without parsing it."""

import re

import numpy as np

from termchurn.native import I64
from termchurn.readers.pieces import LINE_FEED, line_ends

_QUOTE = ord('"')
_ESCAPE = re.compile(rb"\\.", re.DOTALL)


class RowEnds:
    """A scanner. A row ends at a line end outside quotes, and a quote opens only at the start of a cell."""

    def __init__(self, delimiter: str, quoting: str) -> None:
        self._delimiter, self._quoting = ord(delimiter), quoting != "none"
        self._escapes, self._escaped = quoting == "backslash", False
        self._before = b"\n"
        self.in_quotes = False
        self.has_stray_quotes = False

    def __call__(self, block: bytes) -> I64:
        if self._escapes and block:
            block = _ESCAPE.sub(b"__", b"_" + block[1:] if self._escaped else block)
            self._escaped = block.endswith(b"\\")
        ends = line_ends(block)
        if not self._quoting:
            return ends
        # Quotes at a block's end may go on in the next, so they wait for it, with the byte before them.
        text, shift = self._before + block, len(self._before)
        settled = text.rstrip(b'"')
        waiting = len(text) - len(settled)
        self._before = settled[-1:] + b'"' * (waiting and 2 - waiting % 2)
        data = np.frombuffer(settled, np.uint8)
        quotes = (data == _QUOTE).nonzero()[0]
        starts, stops = quotes[data[quotes - 1] != _QUOTE], quotes[data[quotes + 1] != _QUOTE] + 1

        # An even run of quotes changes nothing. An odd one flips the state at a cell's start, and elsewhere closes.
        odd, at_start = (stops - starts) % 2 == 1, self._is_edge(data[starts - 1])
        flips = np.concatenate(([self.in_quotes], odd & at_start)).cumsum()
        closes = np.concatenate(([False], odd & ~at_start))
        inside = (flips - np.maximum.accumulate(flips * closes)) % 2 == 1
        self.in_quotes = bool(inside[-1])
        ends_cell = (inside[:-1] | at_start) & ~inside[1:]
        self.has_stray_quotes |= not self._is_edge(data[stops[ends_cell]]).all()
        return ends[~inside[starts.searchsorted(ends + shift)]]

    def _is_edge(self, characters: np.ndarray) -> np.ndarray:
        return (characters == self._delimiter) | (characters == LINE_FEED)
