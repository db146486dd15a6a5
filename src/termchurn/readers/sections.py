"""Splits a stream where a regular expression matches, for records that are known by how they start."""

import codecs
import itertools
import re
from collections.abc import Callable, Iterable, Iterator

from termchurn.inputs.faults import Fault, too_large
from termchurn.inputs.files import Unreadable

# How many characters a pattern may look past its match, or before it.
REACH = 1 << 12
_LEAST_WINDOW = 1 << 22


class Section:
    """The text from one split to the next. `match` is the match that starts it, or None for the first."""

    def __init__(self, line: int, match: re.Match[str] | None, limit: int, remedy: str) -> None:
        self.line = self.last_line = line
        self.match, self._room, self._limit, self._remedy = match, limit, limit, remedy
        self._parts: list[bytes] = []

    def add(self, text: str) -> None:
        self.last_line += text.count("\n")
        self._parts.append(text.encode(errors="surrogateescape"))
        self._room -= len(self._parts[-1])
        if self._room < 0:
            self._parts.clear()

    def content(self) -> bytes | Unreadable:
        self._parts = [b"".join(self._parts)]
        return self._parts[0] if self._room >= 0 else Unreadable(too_large(self._limit, self._remedy))


def split_at(
    blocks: Iterable[bytes],
    pattern: re.Pattern[str],
    limit: int,
    remedy: str = "Split it",
    places: Callable[[re.Match[str]], Iterable[int]] = lambda match: [match.start()],
) -> Iterator[Section]:
    """Every byte of the stream, valid UTF-8 or not, in sections. `places` says where a match splits it."""
    section = Section(1, None, limit, remedy)
    # The window is text that has been added to a section, up to `start`, and then text that has not been searched.
    window, start, wanted = "", 0, 0
    try:
        for text in itertools.chain(codecs.iterdecode(blocks, "utf-8", "surrogateescape"), [""]):
            window += text
            if text and len(window) < wanted:
                continue
            # A match near the window's end may change when more text arrives, so it waits.
            settled = len(window) - REACH if text else len(window) + 1
            searched = start
            for match in pattern.finditer(window, start):
                if match.end() >= settled:
                    settled = min(settled, match.start())
                    break
                searched = match.end()
                for place in places(match):
                    section.add(window[start:place])
                    yield section
                    section, start = Section(section.last_line, match, limit, remedy), place
            searched = max(searched, settled)
            section.add(window[start:searched])
            start = min(searched, REACH)
            window = window[searched - start :]
            # Doubling keeps the search of a long match linear.
            wanted = 2 * len(window)
            if len(window) > max(limit, _LEAST_WINDOW):
                raise Fault(too_large(limit, remedy))
    except Fault as fault:
        raise fault.at(section.line) from None
    yield section
