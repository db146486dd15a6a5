"""Reads a pattern into its elements. docs/search.md has the syntax."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, cast

from termchurn.corpus.search.brackets import DEEPEST_NESTING, is_prose, read_bracket
from termchurn.corpus.search.elements import Break, Choice, Element, Expression, Gap, Plain, Repeat, Stem, Wild, refusal
from termchurn.errors import UsageError

WIDEST_GAP = 20

# These are signs only in some places: `?` within a word, and `/` and `~` at a word's start.
_ONE_CHARACTER = r"\?(?=\?*(?:[^\W_]|\*))"
_WORD_START = r"""(?<![^\s|(\["'“‘„«¿¡])"""
_SIGN = re.compile(rf"[*|{{}}\\\[]|{_ONE_CHARACTER}|{_WORD_START}[/~]")
_ESCAPE = re.compile(r"\\([*?|{}()\[\]\\/~])")
_WILDCARD = re.compile(rf"\*|{_ONE_CHARACTER}")
_EXPRESSION = re.compile(rf"{_WORD_START}/((?:[^/\\]|\\.)+)/(?![\w*/])")
_OPEN_EXPRESSION = re.compile(r"(?<![^\s|])/[^\s|]")
_STEM = re.compile(rf"{_WORD_START}~")
_RANGE = re.compile(r"\{ *(?:[0-9]{0,9} *, *)?[0-9]{1,9} *\}")
_WORD_CHARACTER = re.compile(r"[\w*]")
_HOW_TO_WRITE_A_GAP = "a gap is written {2} or {0,3}, with a space on each side."


def has_signs(pattern: str) -> bool:
    return _SIGN.search(pattern) is not None


def escaped(text: str) -> str:
    """The pattern that matches just this text, also as a part of a longer one."""
    return re.sub(rf"[()]|{_SIGN.pattern}", r"\\\g<0>", text)


def parse(pattern: str) -> tuple[Element, ...]:
    return _Parser(pattern).sequence(depth=0) if has_signs(pattern) else (Plain(pattern),)


@dataclass(frozen=True)
class _Lexeme:
    """A stretch of the pattern. Only an expression and a bracket have their `element` at this stage."""

    kind: Literal["space", "|", "(", ")", "range", "text", "element", "end"]
    start: int
    end: int
    element: Element | None = None


def _bad_syntax(pattern: str, at: int, problem: str) -> UsageError:
    return refusal(pattern, at, f"{problem} --literal reads no sign as special.")


def _scan(pattern: str) -> Iterator[_Lexeme]:
    """Text and spaces come one character, or one escape, at a time."""
    at = 0
    while at < len(pattern):
        sign = pattern[at]
        if found := _EXPRESSION.match(pattern, at):
            lexeme = _Lexeme("element", at, found.end(), Expression(found[1], at))
        elif _OPEN_EXPRESSION.match(pattern, at):
            raise _bad_syntax(pattern, at, "this /expression/ has no closing slash before a space.")
        elif sign == "[" and not is_prose(pattern, at):
            bracket, end = read_bracket(pattern, at)
            lexeme = _Lexeme("element", at, end, bracket)
        elif found := _RANGE.match(pattern, at):
            lexeme = _Lexeme("range", at, found.end())
        elif sign in "{}":
            raise _bad_syntax(pattern, at, _HOW_TO_WRITE_A_GAP)
        elif sign in "|()":
            lexeme = _Lexeme(cast(Literal["|", "(", ")"], sign), at, at + 1)
        elif sign.isspace():
            lexeme = _Lexeme("space", at, at + 1)
        else:
            lexeme = _Lexeme("text", at, at + (2 if _ESCAPE.match(pattern, at) else 1))
        yield lexeme
        at = lexeme.end
    yield _Lexeme("end", at, at)


def _grouping_parentheses(pattern: str, lexemes: list[_Lexeme]) -> set[int]:
    """A pair groups if it holds a `|` or a bracket, or if a range repeats it. Other parentheses are punctuation."""
    grouping: set[int] = set()
    opened: list[int] = []
    unpaired: list[int] = []
    for number, lexeme in enumerate(lexemes):
        if lexeme.kind == "(":
            opened.append(number)
        elif lexeme.kind == ")" and not opened:
            unpaired.append(number)
        elif lexeme.kind == ")":
            if (partner := opened.pop()) in grouping or lexemes[number + 1].kind == "range":
                grouping |= {partner, number}
        elif opened and (lexeme.kind == "|" or (lexeme.element and pattern[lexeme.start] == "[")):
            grouping.add(opened[-1])
    unpaired += opened
    if unpaired and any(lexeme.element or _is_tight_bar(pattern, lexeme) for lexeme in lexemes):
        at = lexemes[unpaired[0]].start
        raise _bad_syntax(pattern, at, f"this parenthesis has no partner. For a plain one, write \\{pattern[at]}.")
    return grouping - set(unpaired)


def _is_tight_bar(pattern: str, lexeme: _Lexeme) -> bool:
    return lexeme.kind == "|" and pattern[max(0, lexeme.start - 1) : lexeme.end + 1].strip() != "|"


def _lexemes(pattern: str) -> list[_Lexeme]:
    scanned = list(_scan(pattern))
    grouping = _grouping_parentheses(pattern, scanned)
    joined: list[_Lexeme] = []
    for number, lexeme in enumerate(scanned):
        if lexeme.kind in ("(", ")") and number not in grouping:
            lexeme = replace(lexeme, kind="text")
        goes_on = joined and joined[-1].kind == lexeme.kind and lexeme.kind in ("text", "space")
        if goes_on and not _STEM.match(pattern, lexeme.start):
            lexeme = replace(lexeme, start=joined.pop().start)
        joined.append(lexeme)
    return joined


class _Parser:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        # The next lexeme is the last.
        self._left = _lexemes(pattern)[::-1]

    @property
    def _next(self) -> _Lexeme:
        return self._left[-1]

    def _take(self, kind: str) -> bool:
        if is_next := self._next.kind == kind:
            self._left.pop()
        return is_next

    def _refusal(self, at: int, problem: str) -> UsageError:
        return _bad_syntax(self._pattern, min(at, len(self._pattern) - 1), problem)

    def sequence(self, depth: int) -> tuple[Element, ...]:
        """Up to the pattern's end or, within parentheses, to the next `|` or `)`."""
        elements: list[Element] = []
        self._take("space")
        while self._next.kind not in (("|", ")") if depth else ("end",)):
            if self._next.kind == "|" and not _is_tight_bar(self._pattern, self._next):
                self._left.pop()
                elements.append(Break())
            else:
                sequences = [self._unspaced(depth)]
                while not depth and self._take("|"):
                    sequences.append(self._unspaced(depth))
                elements += [Choice(tuple(sequences), is_bare=True)] if sequences[1:] else sequences[0]
            self._take("space")
        return _with_plain_text_joined(elements)

    def _unspaced(self, depth: int) -> tuple[Element, ...]:
        """The elements up to the next space or `|`. Only punctuation may touch an element that is not text."""
        elements: list[Element] = []
        start, word_at = self._next.start, None
        while self._next.kind in ("text", "element", "range", "("):
            lexeme = self._left.pop()
            if lexeme.kind == "text":
                elements.append(self._text(lexeme))
                if _WORD_CHARACTER.search(self._pattern, lexeme.start, lexeme.end):
                    word_at = lexeme.start
            elif lexeme.kind == "range":
                if word_at is not None:
                    raise self._refusal(lexeme.start, _HOW_TO_WRITE_A_GAP)
                elements.append(Gap(*self._range(lexeme)))
            else:
                elements.append(self._repeated(lexeme.element or self._group(lexeme, depth + 1), lexeme))
        if not elements:
            raise self._refusal(start, "a | needs a word on each side, with no space.")
        if word_at is not None and not all(isinstance(element, Plain | Wild | Stem) for element in elements):
            raise self._refusal(
                word_at,
                "a space must separate this text from the element beside it. For a choice within a word, write an "
                "expression such as /wom(a|e)n/.",
            )
        return tuple(elements)

    def _group(self, opening: _Lexeme, depth: int) -> Choice:
        if depth > DEEPEST_NESTING:
            raise self._refusal(opening.start, f"parentheses may nest {DEEPEST_NESTING} deep.")
        sequences: list[tuple[Element, ...]] = []
        while not sequences or self._take("|"):
            sequences.append(self.sequence(depth))
            if not sequences[-1]:
                raise self._refusal(self._next.start, "a | needs a word on each side. (a|b)? makes a choice optional.")
        self._take(")")
        return Choice(tuple(sequences), is_bare=False)

    def _repeated(self, element: Element, opening: _Lexeme) -> Element:
        following = self._next
        sign = self._pattern[following.start] if following.kind == "text" else ""
        if sign in ("*", "+"):
            bounded = f"{{{int(sign == '+')},{WIDEST_GAP}}}"
            raise self._refusal(following.start, f"a repetition needs a limit, so write {bounded} in place of {sign}.")
        # A question mark that ends a pattern is punctuation, except in CQL.
        is_cql = self._pattern[opening.start] == "["
        if sign == "?" and (is_cql or self._pattern[following.start + 1 :].strip()):
            least, most = 0, 1
            self._left.pop()
            self._left += [replace(following, start=following.start + 1)] * (following.end > following.start + 1)
        elif self._take("range"):
            least, most = self._range(following)
        else:
            return element
        return Gap(least, most) if element == Gap(1, 1) else Repeat(element, least, most)

    def _range(self, lexeme: _Lexeme) -> tuple[int, int]:
        first, comma, last = self._pattern[lexeme.start + 1 : lexeme.end - 1].rpartition(",")
        least, most = int(first.strip() or 0) if comma else int(last), int(last)
        if not least <= most <= WIDEST_GAP:
            raise self._refusal(lexeme.start, f"a range goes up to {WIDEST_GAP}, and the smaller number comes first.")
        return least, most

    def _text(self, lexeme: _Lexeme) -> Plain | Wild | Stem:
        written = self._pattern[lexeme.start : lexeme.end]
        # `signs` is as long as `text`, and has a blank for each escaped sign.
        text, signs = _ESCAPE.sub(r"\1", written), _ESCAPE.sub(" ", written)
        places = tuple(found.start() for found in _WILDCARD.finditer(signs))
        if _STEM.match(self._pattern, lexeme.start):
            if places or text == "~":
                raise self._refusal(lexeme.start, "a ~ needs a whole word after it.")
            return Stem(text[1:], lexeme.start)
        return Wild(text, places, lexeme.start) if places else Plain(text, lexeme.start)


def _with_plain_text_joined(elements: list[Element]) -> tuple[Element, ...]:
    """Plain words that follow each other are one element, since a tokeniser may join or part them."""
    joined: list[Element] = []
    for element in elements:
        if isinstance(element, Plain) and joined and isinstance(joined[-1], Plain):
            joined[-1] = replace(joined[-1], text=f"{joined[-1].text} {element.text}")
        else:
            joined.append(element)
    return tuple(joined)
