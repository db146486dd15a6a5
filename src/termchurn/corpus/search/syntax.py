"""Reads a pattern into its elements. docs/search.md has the syntax."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from termchurn.errors import UsageError
from termchurn.escaping import printable

WIDEST_GAP = 20

_SIGN = re.compile(r"[*|{}\\]|(?<!\S)[/~]")
# An expression may hold spaces and bars, so it is taken first.
_ALTERNATIVE = re.compile(r"/(?P<expression>(?:[^/\\]|\\.)+)/(?=[\s|]|[,;:.!?]+(?!\S)|$)|(?:[^\s|\\]|\\\S?)+")
_GAP = re.compile(r"\{ *(?:(?P<least>[0-9]{0,9}) *, *)?(?P<most>[0-9]{1,9}) *\}(?=\s|[,;:.!?]+(?!\S)|$)")
_PUNCTUATION = ",;:.!?"
_OPENING, _CLOSING = "([\"'“‘„«¿¡", ")]\"'”’“»" + _PUNCTUATION
_SPACE = re.compile(r"\s*")
_ESCAPE = re.compile(r"\\([*|{}\\/~])")


@dataclass(frozen=True)
class Plain:
    """Text that is to be tokenised as the corpus was."""

    text: str


@dataclass(frozen=True)
class Break:
    """A `|` on its own, as listings print a break."""


@dataclass(frozen=True)
class Gap:
    least: int
    most: int


@dataclass(frozen=True)
class Alternative:
    """A `glob` has the `texts` between its stars, and any other kind has one. `at` is its place in the pattern."""

    kind: Literal["word", "glob", "expression", "stem"]
    texts: tuple[str, ...]
    at: int


@dataclass(frozen=True)
class Choice:
    """One token, which any of the alternatives may match."""

    alternatives: tuple[Alternative, ...]


Element = Plain | Break | Gap | Choice


def has_signs(pattern: str) -> bool:
    return _SIGN.search(pattern) is not None


def refusal(pattern: str, at: int, problem: str) -> UsageError:
    """An error that points at a place in the pattern."""
    before = printable(("…" if at > 40 else "") + pattern[max(0, at - 40) : at])
    after = printable(pattern[at : at + 40] + ("…" if len(pattern) > at + 40 else ""))
    return UsageError(
        f"Bad pattern at character {at + 1}: {problem} --literal reads no sign as special.\n"
        f"  {before}{after}\n  {' ' * len(before)}^"
    )


def parse(pattern: str) -> list[Element]:
    """Plain words that follow each other are one element, since a tokeniser may join or part them."""
    elements: list[Element] = []
    at = 0
    while (at := _SPACE.match(pattern, at).end()) < len(pattern):  # type: ignore[union-attr]
        element, at = _element(pattern, at)
        if isinstance(element, Plain) and elements and isinstance(elements[-1], Plain):
            elements[-1] = Plain(f"{elements[-1].text} {element.text}")
        else:
            elements.append(element)
    return elements


def without_brackets(element: Element) -> list[Element]:
    """For tokens that never have them: those around a wildcard are text beside it, and around `a|b` only group it."""
    if not isinstance(element, Choice):
        return [element]
    alternatives, before, after = list(element.alternatives), "", ""
    if (first := alternatives[0]).kind == "glob":
        start = first.texts[0].lstrip(_OPENING)
        alternatives[0], before = replace(first, texts=(start, *first.texts[1:])), first.texts[0].removesuffix(start)
    if (last := alternatives[-1]).kind == "glob":
        end = last.texts[-1].rstrip(_CLOSING)
        alternatives[-1], after = replace(last, texts=(*last.texts[:-1], end)), last.texts[-1].removeprefix(end)
    bare = _one_of(alternatives)
    if len(alternatives) > 1:
        return [bare]
    return [each for each in (Plain(before), bare, Plain(after)) if each != Plain("")]


def _element(pattern: str, at: int) -> tuple[Element, int]:
    if pattern[at] == "|" and not pattern[at + 1 : at + 2].strip():
        return Break(), at + 1
    if pattern[at] == "{":
        return _gap(pattern, at)
    alternatives: list[Alternative] = []
    while True:
        alternative, at = _alternative(pattern, at, is_alone=not alternatives)
        alternatives.append(alternative)
        if pattern[at : at + 1] != "|":
            break
        at += 1
    if len(alternatives) == 1 and alternative.kind == "word":
        return Plain(alternative.texts[0]), at
    return _one_of(alternatives), at


def _one_of(alternatives: list[Alternative]) -> Gap | Choice:
    is_any = any(alternative.kind == "glob" and not any(alternative.texts) for alternative in alternatives)
    return Gap(1, 1) if is_any else Choice(tuple(alternatives))


def _gap(pattern: str, at: int) -> tuple[Gap, int]:
    if not (found := _GAP.match(pattern, at)):
        raise refusal(pattern, at, "a gap is written {2} or {0,3}, with a space on each side.")
    most = int(found["most"])
    least = most if found["least"] is None else int(found["least"] or 0)
    if not least <= most <= WIDEST_GAP:
        raise refusal(pattern, at, f"a gap has up to {WIDEST_GAP} tokens, and the smaller number comes first.")
    return Gap(least, most), found.end()


def _alternative(pattern: str, at: int, is_alone: bool) -> tuple[Alternative, int]:
    if not (found := _ALTERNATIVE.match(pattern, at)):
        raise refusal(pattern, min(at, len(pattern) - 1), "a | needs a word on each side, with no space.")
    if found["expression"]:
        return Alternative("expression", (found["expression"],), at), found.end()
    text = found[0]
    signs = _ESCAPE.sub("__", text)
    if signs.startswith("/") and signs != "/":
        raise refusal(pattern, at, "this /expression/ has no closing slash before a space.")
    if brace := re.search("[{}]", signs):
        raise refusal(pattern, at + brace.start(), "a gap is written {2} or {0,3}, with a space on each side.")
    is_stem = signs.startswith("~")
    # Punctuation after a special element is a break, as after a word.
    if (is_stem or "*" in signs or not is_alone) and pattern[found.end() : found.end() + 1] != "|":
        signs = signs.rstrip(_PUNCTUATION) or signs
    end = at + len(signs)
    if is_stem:
        if signs == "~" or "*" in signs:
            raise refusal(pattern, at, "a ~ needs a whole word after it.")
        return Alternative("stem", (_ESCAPE.sub(r"\1", text[1 : len(signs)]),), at), end
    edges = [-1, *(star.start() for star in re.finditer(r"\*", signs)), len(signs)]
    texts = tuple(_ESCAPE.sub(r"\1", text[start + 1 : stop]) for start, stop in pairwise(edges))
    return Alternative("glob" if len(texts) > 1 else "word", texts, at), end
