"""Makes a document's cuts in the record that it was read from, by position, and leaves all else as it was."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from termchurn.inputs.decoding import is_utf8
from termchurn.inputs.files import Documents, Piece
from termchurn.native import I64
from termchurn.readers.field_paths import TEXT_BREAK, find, text_of, text_parts, value_text
from termchurn.readers.visible_text import BREAK_MARK
from termchurn.settings import Settings
from termchurn.writers.tracing import Traced

# How a file escapes characters: what finds an escape, and what gives its meaning.
Escapes = tuple[re.Pattern[str], Callable[[re.Match[str]], str]]

# Reading may add or drop these, so positions are counted without them.
BLANK = b"\0\t\n\v\f\r " + TEXT_BREAK
_IS_VISIBLE = np.array([byte not in BLANK for byte in range(256)])


@dataclass(frozen=True)
class Cuts:
    """A document's text as the run counted it, and the ranges of its bytes to cut, in order."""

    text: bytes
    ranges: Sequence[Sequence[int]]

    def remainder(self) -> bytes:
        """The text with a break in the place of each cut."""
        edges = [0, *(edge for cut in self.ranges for edge in cut), len(self.text)]
        return TEXT_BREAK.join(self.text[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True))


KEEP = Cuts(b"", ())


@dataclass(frozen=True)
class Judged:
    """A piece and its documents. A document's verdict is its cuts, or None if it is dropped. Rejects are dropped."""

    piece: Piece
    documents: Documents
    verdicts: list[Cuts | None]


class Cell(str):
    """A string of a record. `written` is how its file has it, and is what a cut changes."""

    written: str
    escapes: Escapes | None

    @classmethod
    def of(cls, written: str, escapes: Escapes | None = None) -> Self:
        cell = cls(escapes[0].sub(escapes[1], written) if escapes else written)
        cell.written, cell.escapes = written, escapes
        return cell

    def traced(self) -> Traced:
        return Traced.of(self.written).replacing(*self.escapes) if self.escapes else Traced.of(self.written)


def with_strings(value: Any, change: Callable[[str], Any]) -> Any:
    """A copy of a record with each string in it changed. Bytes that are text count as one. It may nest to any depth."""
    top = [value]
    pending: list[Any] = [top]
    while pending:
        holder = pending.pop()
        for key, inner in list(holder.items() if isinstance(holder, dict) else enumerate(holder)):
            if isinstance(inner, dict | list):
                holder[key] = inner.copy()
                pending.append(holder[key])
            elif isinstance(inner, str):
                holder[key] = change(inner)
            elif isinstance(inner, bytes) and is_utf8(inner):
                holder[key] = change(inner.decode())
    return top[0]


def cut_record(record: dict[str, Any], cuts: Cuts, settings: Settings) -> list[Cell]:
    """Make the cuts in a record whose strings are `Cell`s. Return the cells that hold its text, in order.

    Where the cells cannot be traced to the counted text, none is cut, and the check of the written file then fails.
    """
    values = [part for path in settings.text_field for part in text_parts(find(record, path), path)]
    cells = [value if isinstance(value, Cell) else Cell.of(value_text(value) or "") for value in values]
    traces = [cell.traced().as_counted(settings) for cell in cells]
    text = BREAK_MARK.join(trace.text for trace in traces)
    encoded = text_of(text, "").replace(BREAK_MARK.encode(), TEXT_BREAK)
    if encoded.translate(None, BLANK) != cuts.text.replace(BREAK_MARK.encode(), b"").translate(None, BLANK):
        return cells

    # In UTF-8, the bytes 0x80 to 0xBF continue a character, and every other byte starts one.
    character_at = np.cumsum(np.frombuffer(encoded, np.uint8) & 0xC0 != 0x80) - 1
    characters = character_at[_visible_places(encoded)]
    counted = _visible_places(cuts.text.replace(BREAK_MARK.encode(), b"   "))
    is_cut = np.zeros(len(text), bool)
    for first, stop in counted.searchsorted(cuts.ranges):
        own = slice(characters[first], characters[stop - 1] + 1)
        # What --ignore matched stays, and the pattern may need the line ends around it to match again.
        keeps_lines = settings.ignore and BREAK_MARK in text[own]
        is_cut[own] = [character != "\n" for character in text[own]] if keeps_lines else True
    at = 0
    for cell, trace in zip(cells, traces, strict=True):
        cell.written = trace.without(is_cut[at : at + len(trace.text)])
        at += len(trace.text) + 1
    return cells


def _visible_places(text: bytes) -> I64:
    return np.flatnonzero(_IS_VISIBLE[np.frombuffer(text, np.uint8)])
