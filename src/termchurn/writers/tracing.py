"""Follows a text through what reading does to it, so that a cut in the result can be made in the original."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from os.path import commonprefix
from typing import Self

import numpy as np

from termchurn.native import I64
from termchurn.readers.visible_text import BREAK_MARK, REFERENCE_START, shown_page
from termchurn.settings import Settings

_LINE_END = re.compile(r"\r\n?")
# White space, a break, and the punctuation of scripts without spaces.
_PARTING = re.compile(f"[\\s{BREAK_MARK}、。，！？；「」（）]")
_REFERENCE = re.compile(r"&#?\w+;?")
# Every run of text in a page starts at one of these places. So do some in comments and scripts, which does no harm.
_TEXT_START = re.compile(r"(?:\A|>)[ \t\r\n\f]*+(?=[^<]|<(?![a-zA-Z/!?]))")
# Unicode sets these two code points aside for such private use.
_LABEL = re.compile("\ufdd0([0-9]+)\ufdd1")


@dataclass(frozen=True)
class Traced:
    """Character i of `text` stands for `original[spans[i, 0]:spans[i, 1]]`. What reading added has the span (0, 0)."""

    original: str
    text: str
    spans: I64

    @classmethod
    def of(cls, original: str) -> Self:
        return cls(original, original, np.arange(len(original))[:, None] + np.array([0, 1]))

    def replacing(self, pattern: re.Pattern[str], by: Callable[[re.Match[str]], str], is_text: bool = True) -> Self:
        """Replace each match. If `is_text` is false, as for `--ignore`, no cut removes the matched characters."""
        texts: list[str] = []
        spans: list[I64] = []
        done = 0
        for found in pattern.finditer(self.text):
            if found[0] and (new := by(found)) != found[0]:
                first, last = self.spans[found.start()], self.spans[found.end() - 1]
                span = (first[0], last[1]) if is_text and first[1] and last[1] else (0, 0)
                texts += self.text[done : found.start()], new
                spans += self.spans[done : found.start()], np.array([span]).repeat(len(new), axis=0)
                done = found.end()
        return type(self)(self.original, "".join([*texts, self.text[done:]]), np.vstack([*spans, self.spans[done:]]))

    def as_counted(self, settings: Settings) -> Self:
        """The text as the run counted it, after `--markup` and `--ignore`."""
        is_html = settings.markup == "html"
        traced = self.replacing(_LINE_END, lambda _: "\n") if is_html or settings.ignore else self
        if has_markup := is_html and ("<" in self.text or "&" in self.text):
            traced = traced._as_shown()
        for pattern in settings.ignore:
            traced = traced.replacing(re.compile(pattern, re.MULTILINE), lambda _: BREAK_MARK, is_text=False)
        return traced.replacing(REFERENCE_START, lambda _: "&amp;") if has_markup else traced

    def _as_shown(self) -> Self:
        """The HTML parser tells no positions, and may move or drop text. So each run of text gets a numbered label."""
        starts = [found.end() for found in _TEXT_START.finditer(self.text)]
        labelled = _TEXT_START.sub(lambda found: f"{found[0]}\ufdd0{found.end()}\ufdd1", self.text)
        unlabelled, *pieces = _LABEL.split(shown_page(labelled).text)
        shown = "".join([unlabelled, *pieces[1::2]])

        decoded = self.replacing(_REFERENCE, lambda found: html.unescape(found[0]))
        places = dict(zip(starts, decoded.spans[:, 0].copy().searchsorted(self.spans[starts, 0]).tolist(), strict=True))
        spans, at = np.zeros((len(shown), 2), np.int64), len(unlabelled)
        for label, run in zip(pieces[::2], pieces[1::2], strict=True):
            place = places.get(int(label), len(decoded.text))
            size = len(commonprefix([run, decoded.text[place : place + len(run)].replace("\0", " ")]))  # noqa: RUF071
            spans[at : at + size] = decoded.spans[place : place + size]
            at += len(run)
        return type(self)(self.original, shown, spans)

    def without(self, is_cut: np.ndarray) -> str:
        """The original, less what stands for these characters of `text`."""
        if not len(spans := self.spans[is_cut & (self.spans[:, 1] > 0)]):
            return self.original
        starts, stops = spans[spans[:, 0].argsort()].T
        gaps = (starts[1:] > stops[:-1]).nonzero()[0].tolist()
        seams = {
            int(self.spans[start, 0])
            for start, stop in np.flatnonzero(np.diff(is_cut, prepend=False, append=False)).reshape(-1, 2).tolist()
            if start and stop < len(self.text) and _could_join(self.text[start - 1] + self.text[stop])
        }
        kept, done = list[str](), 0
        for start, stop in zip(
            starts[[0, *(gap + 1 for gap in gaps)]].tolist(), stops[[*gaps, -1]].tolist(), strict=True
        ):
            kept += self.original[done:start], " " * (start in seams)
            done = stop
        return "".join([*kept, self.original[done:]])


def _could_join(neighbours: str) -> bool:
    """Whether the two characters around a cut could make one word of two, so that a space must take its place."""
    return any(map(str.isalnum, neighbours)) and not _PARTING.search(neighbours)
