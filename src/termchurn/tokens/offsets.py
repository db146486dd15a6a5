"""Leads from a place in clean text back to the place in the text as it was written."""

import functools
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from termchurn.native import I64, U8
from termchurn.tokens.cleaning import ESCAPE, REFERENCE
from termchurn.tokens.kernels.constants import BREAK, BREAK_BYTE

# What cleaning treats as a whole: a reference, an escape, or a character with its variation selector.
_UNIT = re.compile(f"{REFERENCE}|{ESCAPE}|.[\ufe00-\ufe0f]?", re.DOTALL)
# More units than these combine only in a run of marks, which no token starts or ends in.
_MOST_COMBINED = 32

Side = Literal["start", "end"]


@dataclass(frozen=True)
class Edits:
    """The stretches that cleaning replaced: a row (start, end) for each, in the raw text and in the clean one."""

    raw: I64
    clean: I64

    @classmethod
    def of(cls, spans: I64, stretches: U8, cleaned: U8, shift: int) -> "Edits":
        """From a round of `kernels.clean`, before which the clean text was `shift` bytes longer than the raw one."""
        raw = spans.reshape(-1, 2)
        lengths = np.diff(np.flatnonzero(cleaned == BREAK_BYTE), prepend=-1) - 1
        ends = raw[:, 1] + shift + (lengths - (raw[:, 1] - raw[:, 0])).cumsum()
        changed = stretches.tobytes().split(BREAK)[:-1], cleaned.tobytes().split(BREAK)[:-1]
        is_changed = np.fromiter(map(operator.ne, *changed), bool, len(raw))
        return cls(raw[is_changed], np.stack([ends - lengths, ends], axis=1)[is_changed])

    @classmethod
    def joined(cls, rounds: list["Edits"]) -> "Edits":
        return cls(np.concatenate([edits.raw for edits in rounds]), np.concatenate([edits.clean for edits in rounds]))


def raw_places(places: I64, side: Side, edits: Edits, raw: U8, clean: Callable[[bytes], bytes]) -> I64:
    """Where the starts, or the ends, of tokens were before cleaning. `places` ascend."""
    # A start goes where the byte after it goes, and an end where the byte before it does.
    bytes_at = places - (side == "end")
    firsts, lasts = bytes_at.searchsorted(edits.clean.T)
    # Between stretches, a place moves as far as the end of the stretch before it did.
    shifts = np.concatenate([[0], edits.raw[:, 1] - edits.clean[:, 1]])
    found = places + shifts.repeat(np.diff(lasts, prepend=0, append=len(places)))

    text, origins = raw.tobytes(), functools.cache(lambda stretch: _origins(stretch, clean, side))
    with_places = np.column_stack([firsts, lasts, edits.raw, edits.clean[:, 0]])[firsts < lasts]
    for first, last, start, end, clean_start in with_places.tolist():
        for index in range(first, last):
            found[index] = start + origins(text[start:end])[bytes_at[index] - clean_start]
    return found


def _origins(stretch: bytes, clean: Callable[[bytes], bytes], side: Side) -> list[int]:
    """For each byte of the clean stretch, the start or end of the fewest units that give it."""
    whole, start, end, combined = clean(stretch), 0, 0, 0
    origins: list[int] = []
    for unit in _UNIT.findall(stretch.decode()):
        end += len(unit.encode())
        part = clean(stretch[start:end])
        if whole.startswith(part, len(origins)):
            origins += [start if side == "start" else end] * len(part)
            start, combined = end, 0
        elif (combined := combined + 1) > _MOST_COMBINED:
            break
    return origins + [start if side == "start" else len(stretch)] * (len(whole) - len(origins))
