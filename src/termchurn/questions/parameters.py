"""How a question's parameters are described, and those that many questions share.

A parameter is `Annotated[type, Option(...) or Argument(...)]`. One without such a mark is for Python only.
"""

import inspect
import os
from collections.abc import Iterable
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from termchurn.errors import UsageError
from termchurn.settings import checked, flag_name, parsing

ROUTE_ROWS = 100_000
ROUTE_OFFSET = 1_000_000
WIDEST_CONTEXT = 1000

# One text or several: a variadic argument, or a flag or route parameter that may be repeated.
Texts = str | Iterable[str]
# A file or folder of this machine. No route takes one.
FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class Option:
    """A flag. `least` and `most` bound a number everywhere, and `route_range` bounds it further over HTTP.

    `flag` and `route_name` replace the parameter's own name. With `route=False`, the route does not take it.
    """

    help: str
    metavar: str = "N"
    least: float = 0
    most: float = 2**61
    route_range: tuple[float, float] | None = None
    flag: str | None = None
    route_name: str | None = None
    route: bool = True


@dataclass(frozen=True)
class Argument(Option):
    """Positional on the command line. There, `joined` takes several words as one text, and `stdin` reads a `-`."""

    joined: bool = False
    stdin: bool = False


@dataclass(frozen=True)
class Parameter:
    """`kind` is int, float, bool, str, a `Literal`, `Texts`, `FilePath`, or `Any` for input documents."""

    name: str
    kind: Any
    default: Any
    is_optional: bool
    mark: Option

    @classmethod
    def of(cls, declared: inspect.Parameter) -> "Parameter":
        kind, mark = get_args(declared.annotation)
        members = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
        kind = Union[tuple(member for member in members if member is not NoneType)]  # noqa: UP007
        return cls(declared.name, kind, declared.default, NoneType in members, mark)

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()

    @property
    def is_plain(self) -> bool:
        """Whether it is numbers or text, which name nothing on this machine."""
        return bool(self.choices) or self.kind in (int, float, bool, str, Texts)

    @property
    def flag(self) -> str:
        return self.mark.flag or flag_name(self.name)

    def checked(self, value: Any) -> Any:
        least, most = self.mark.least, self.mark.most
        if value is None and self.is_optional:
            return None
        if self.choices:
            return checked(self.name, value, parsing.one_of(self.choices))
        if self.kind is int:
            return checked(self.name, value, parsing.whole(int(least), int(most)))
        if self.kind is float and not (isinstance(value, int | float) and least <= value <= most):
            raise UsageError(f"{self.flag} cannot be {value!r}: give a number from {least:g} to {most:g}.")
        return bool(value) if self.kind is bool else value


_LIMIT = Option("The most rows to give; 0 for all.", "K", route_range=(1, ROUTE_ROWS))

Limit = Annotated[int, _LIMIT]
OptionalLimit = Annotated[int | None, _LIMIT]
Offset = Annotated[int, Option("How many rows to skip.", "K", route_range=(0, ROUTE_OFFSET))]
Where = Annotated[
    Texts | None,
    Option(
        "Only the documents that meet this SQL condition on fields, has(), text or language. Repeatable.",
        "CONDITION",
    ),
]
Phrase = Annotated[
    str, Argument("Words, which are tokenised as the corpus was.", "PHRASE", route_name="q", joined=True)
]
Shown = Annotated[Texts | None, Option("One more column: a field or an expression, with an optional AS NAME.", "EXPR")]
Length = Annotated[int | None, Option("Only those of N tokens.", least=1)]

# Whatever `termchurn.run` reads. A route takes one document instead, as `text` in a POST.
Inputs = Annotated[Any, Argument("Files, folders, globs or URLs, or - for standard input.", "INPUT")]
SearchQuery = Annotated[str, Argument("A search query.", "QUERY", route_name="q", joined=True)]

PatternText = Annotated[
    str, Argument("Words, with *, {0,3}, a|b, /regex/ or ~stem among them.", "PATTERN", route_name="q", joined=True)
]
IsLiteral = Annotated[bool, Option("Take the pattern as plain text, with no special signs.")]
AcrossBreaks = Annotated[bool, Option("Ignore the breaks of the corpus and of the pattern.")]
Context = Annotated[int, Option("Tokens on each side.", most=WIDEST_CONTEXT, route_range=(0, 30))]
