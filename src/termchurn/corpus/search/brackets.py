"""Reads a bracket of CQL, the query language of the IMS Corpus Workbench (Christ, 1994), into a condition."""

import re
from typing import cast, get_args

from termchurn.corpus.search.elements import Attribute, Condition, Gap, Junction, Value, refusal
from termchurn.corpus.shards.annotations import POS_TAGS
from termchurn.errors import UsageError

DEEPEST_NESTING = 20

# Brackets as prose has them, around `sic` or `12`: no part of a word, and with nothing that suggests a condition.
_IN_PROSE = re.compile(
    rf"""\[(?!\s*(?:\]|(?:(?i:word|lemma|pos|tag)|{"|".join(POS_TAGS)})\b))[^\[\]="|]+\](?![\w*{{])"""
)


def is_prose(pattern: str, at: int) -> bool:
    """Whether the `[` at this place is only punctuation."""
    return _IN_PROSE.match(pattern, at) is not None


def read_bracket(pattern: str, at: int) -> tuple[Condition | Gap, int]:
    """The bracket that opens at this place, and where it ends."""
    reader = _Reader(pattern, at + 1)
    if reader.take(r"\]"):
        return Gap(1, 1), reader.at
    condition = reader.junction(is_negated=False, depth=0)
    reader.expect(r"\]", "a ] must close the bracket here, or & or | join another condition.")
    return condition, reader.at


class _Reader:
    def __init__(self, pattern: str, at: int) -> None:
        self._pattern, self.at = pattern, at

    def _skip_spaces(self) -> int:
        while self._pattern[self.at : self.at + 1].isspace():
            self.at += 1
        return self.at

    def take(self, expression: str) -> str:
        """The text that comes next, if it matches."""
        found = re.compile(expression, re.DOTALL).match(self._pattern, self._skip_spaces())
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def expect(self, expression: str, problem: str) -> str:
        if not (found := self.take(expression)):
            raise self._refusal(problem)
        return found

    def _refusal(self, problem: str) -> UsageError:
        return refusal(self._pattern, self.at, problem)

    def junction(self, is_negated: bool, depth: int, sign: str = "|") -> Condition:
        """`&` binds tighter than `|`. A negation is passed down to the values, by De Morgan's laws."""
        parts: list[Condition] = []
        while not parts or self.take(re.escape(sign)):
            parts.append(self.junction(is_negated, depth, "&") if sign == "|" else self._operand(is_negated, depth))
        return Junction(tuple(parts), needs_all=(sign == "&") != is_negated) if parts[1:] else parts[0]

    def _operand(self, is_negated: bool, depth: int) -> Condition:
        if depth > DEEPEST_NESTING:
            raise self._refusal(f"conditions may nest {DEEPEST_NESTING} deep.")
        if self.take("!"):
            return self._operand(not is_negated, depth + 1)
        if self.take(r"\("):
            condition = self.junction(is_negated, depth + 1)
            self.expect(r"\)", "a ) is missing here.")
            return condition
        attribute = self.expect(
            rf"(?:{'|'.join(get_args(Attribute))})\b",
            'a bracket asks for word, lemma or pos, as in [pos="ADJ"]. For a choice of letters, write an expression '
            "such as /wom[ae]n/. For a plain bracket, write \\[ or give --literal.",
        )
        is_unequal = self.expect("!?=", f'= or != must follow, as in [{attribute}="…"].') == "!="
        start = self._skip_spaces()
        quoted = self.expect(
            r""""(?:[^"\\]|\\.)+"|'(?:[^'\\]|\\.)+'""",
            f'a value must stand here between quotes, as in [{attribute}="…"]. In a shell, put the whole pattern '
            "in single quotes.",
        )
        return Value(cast(Attribute, attribute), quoted[1:-1], is_unequal != is_negated, start)
