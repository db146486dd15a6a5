"""Follows a text through what reading does to it, so that a cut in the result can be made in the original."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from termchurn.native import I64
from termchurn.readers.filters import BLOCK_TAGS, BREAK_MARK, REFERENCE_START, UNSEEN_TAGS
from termchurn.settings import Settings

_LINE_END = re.compile(r"\r\n?")
_MARKUP = re.compile(
    rf"""<!--.*?(?:-->|\Z) | <({"|".join(UNSEEN_TAGS)})\b.*?(?:</\1\s*>|\Z) | <[!?][^>]*>
    | </?(?P<name>[a-z][^\s/>]*+)(?:=\s*"[^"]*+"|=\s*'[^']*+'|[^>])*+>""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_REFERENCE = re.compile(r"&#?\w+;?")
_SHOWN_AS = dict.fromkeys(BLOCK_TAGS.split(","), f"\n{BREAK_MARK}\n") | {"img": " "}


@dataclass(frozen=True)
class Traced:
    """Character i of `text` stands for `original[spans[i, 0]:spans[i, 1]]`. Markup has the span (0, 0)."""

    original: str
    text: str
    spans: I64

    @classmethod
    def of(cls, original: str) -> Self:
        return cls(original, original, np.arange(len(original))[:, None] + np.array([0, 1]))

    def replacing(self, pattern: re.Pattern[str], by: Callable[[re.Match[str]], str], is_text: bool = True) -> Self:
        """What is not text, such as a tag, survives any cut."""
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
        """After `--markup` and `--ignore`. The HTML parser tells no places, so patterns stand in for it."""
        is_html = settings.markup == "html"
        traced = self.replacing(_LINE_END, lambda _: "\n") if is_html or settings.ignore else self
        if is_html:
            traced = traced.replacing(_MARKUP, lambda tag: _SHOWN_AS.get((tag["name"] or "").lower(), ""), False)
            traced = traced.replacing(_REFERENCE, lambda found: html.unescape(found[0]))
        for pattern in settings.ignore:
            traced = traced.replacing(re.compile(pattern, re.MULTILINE), lambda _: BREAK_MARK, is_text=False)
        return traced.replacing(REFERENCE_START, lambda _: "&amp;") if is_html else traced

    def without(self, is_cut: np.ndarray) -> str:
        """The original, less what stands for these characters of `text`."""
        starts, stops = self.spans[is_cut & (self.spans[:, 1] > 0)].T
        if not len(starts):
            return self.original
        gaps = (starts[1:] > stops[:-1]).nonzero()[0].tolist()
        inner = (self.original[stops[gap] : starts[gap + 1]] for gap in gaps)
        return "".join([self.original[: starts[0]], *inner, self.original[stops[-1] :]])
