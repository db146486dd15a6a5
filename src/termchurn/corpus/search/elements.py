"""What a pattern is made of. `at` is an element's place in the pattern, for errors to point at."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from termchurn.errors import UsageError
from termchurn.escaping import printable

Attribute = Literal["word", "lemma", "pos"]


@dataclass(frozen=True)
class Plain:
    """Text that is to be tokenised as the corpus was."""

    text: str
    at: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Wild:
    """Text without spaces, in which the characters at `places` are the wildcards `*` and `?`."""

    text: str
    places: tuple[int, ...]
    at: int


@dataclass(frozen=True)
class Stem:
    text: str
    at: int


@dataclass(frozen=True)
class Expression:
    text: str
    at: int


@dataclass(frozen=True)
class Break:
    """A `|` on its own, as listings print a break."""


@dataclass(frozen=True)
class Gap:
    least: int
    most: int


@dataclass(frozen=True)
class Value:
    """Whether an attribute of a token matches an expression whole. A condition's negations are all in its values."""

    attribute: Attribute
    expression: str
    is_negated: bool = False
    at: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Junction:
    """Conditions that are joined by `&` if it `needs_all`, and otherwise by `|`."""

    parts: tuple["Condition", ...]
    needs_all: bool


@dataclass(frozen=True)
class Choice:
    """One of several sequences. It `is_bare` if it has no parentheses, as in `a|b`."""

    sequences: tuple[tuple["Element", ...], ...]
    is_bare: bool


@dataclass(frozen=True)
class Repeat:
    element: "Element"
    least: int
    most: int


Condition: TypeAlias = Value | Junction
Element: TypeAlias = Plain | Wild | Stem | Expression | Break | Gap | Condition | Choice | Repeat


def values_of(condition: Condition) -> list[Value]:
    if isinstance(condition, Value):
        return [condition]
    return [value for part in condition.parts for value in values_of(part)]


def refusal(pattern: str, at: int, problem: str) -> UsageError:
    """An error that points at a place in the pattern."""
    before = printable(("…" if at > 40 else "") + pattern[max(0, at - 40) : at])
    after = printable(pattern[at : at + 40] + ("…" if len(pattern) > at + 40 else ""))
    return UsageError(f"Bad pattern at character {at + 1}: {problem}\n  {before}{after}\n  {' ' * len(before)}^")
