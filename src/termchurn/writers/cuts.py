"""Cuts stretches of a document's tokens out of the record that it was read from, and leaves all else as it was."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from termchurn.inputs.decoding import is_utf8
from termchurn.readers.field_paths import TEXT_BREAK, find, spelling, text_of, text_parts
from termchurn.readers.filters import BREAK_MARK
from termchurn.settings import Settings
from termchurn.tokens import token_spans, tokenize
from termchurn.tokens.kernels.constants import LONGEST_TOKEN_BYTES
from termchurn.tokens.texts import Texts
from termchurn.writers.tracing import Traced

# How a file escapes characters: what finds an escape, and what gives its meaning.
Escapes = tuple[re.Pattern[str], Callable[[re.Match[str]], str]]


@dataclass(frozen=True)
class Cuts:
    """A document's tokens, from `tokens_of`, and the stretches to cut: each one's first, and the one after its last."""

    tokens: bytes
    stretches: Sequence[Sequence[int]]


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
    """A record, or a part of one, with each string in it changed. Bytes that are text count as one."""
    if isinstance(value, bytes) and is_utf8(value):
        return change(value.decode())
    if isinstance(value, dict):
        return {name: with_strings(inner, change) for name, inner in value.items()}
    if isinstance(value, list):
        return [with_strings(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def tokens_of(texts: Texts, settings: Settings) -> Iterator[bytes]:
    """Those of each text that a run counts, with a space between each two."""
    tokenized = tokenize(texts, settings)
    # The tokeniser's next call may reuse its memory.
    for text in [tokenized[number] for number in range(len(texts))]:
        tokens = text.replace(TEXT_BREAK, b" ").split()
        is_plain = max(map(len, tokens), default=0) <= LONGEST_TOKEN_BYTES
        yield b" ".join(tokens if is_plain else [token for token in tokens if len(token) <= LONGEST_TOKEN_BYTES])


def cut_record(record: dict[str, Any], cuts: Cuts, settings: Settings) -> list[Cell]:
    """Its strings are `Cell`s. Return those of the text. Text that is no string, such as a number, stays."""
    values = [part for path in settings.text_field for part in text_parts(find(record, path), path)]
    cells = [value if isinstance(value, Cell) else Cell.of(spelling(value) or "") for value in values]
    cut_cells(cells, cuts, settings)
    return cells


def cut_cells(cells: list[Cell], cuts: Cuts, settings: Settings) -> None:
    """The cells are the document's text, in order."""
    traces = [cell.traced().as_counted(settings) for cell in cells]
    text = BREAK_MARK.join(trace.text for trace in traces)
    encoded = text_of(text, "").replace(BREAK_MARK.encode(), TEXT_BREAK)
    # In UTF-8, the bytes 0x80 to 0xBF go on with a character, and every other starts one.
    going_on = np.flatnonzero(np.frombuffer(encoded, np.uint8) & 0xC0 == 0x80)
    starts, ends = (places - going_on.searchsorted(places) for places in token_spans(encoded, settings))

    is_cut = np.zeros(len(text), bool)
    is_same = len(starts) == cuts.tokens.count(b" ") + 1
    for first, stop in cuts.stretches if is_same else _aligned(cuts, encoded, settings):
        before, after = ends[first - 1] if first else -1, starts[stop] if stop < len(starts) else len(text) + 1
        is_cut[_widened(text, starts[first], before - 1, -1) : _widened(text, ends[stop - 1] - 1, after, 1) + 1] = True
    at = 0
    for cell, trace in zip(cells, traces, strict=True):
        cell.written = trace.without(is_cut[at : at + len(trace.text)])
        at += len(trace.text) + 1


def _widened(text: str, edge: int, limit: int, step: int) -> int:
    """A passage takes along the punctuation that clings to it, unless that also clings to the token at `limit`."""
    at = edge + step
    while at != limit and 0 <= at < len(text) and unicodedata.category(text[at]).startswith("P"):
        at += step
    is_free = not 0 <= at < len(text) or text[at].isspace() or text[at] == BREAK_MARK
    return at - step if is_free and at != limit else edge


def _aligned(cuts: Cuts, text: bytes, settings: Settings) -> Iterator[tuple[int, int]]:
    """The stretches in a text whose tokens are not quite the document's, as where a parser has mended broken HTML."""
    [tokens] = tokens_of(Texts.of([text]), settings)
    for counted, found, size in difflib.SequenceMatcher(
        None, cuts.tokens.split(), tokens.split()
    ).get_matching_blocks():
        for first, stop in cuts.stretches:
            if max(first, counted) < min(stop, counted + size):
                yield max(first, counted) + found - counted, min(stop, counted + size) + found - counted
