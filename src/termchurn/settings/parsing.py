"""Parsers for the values of settings. Each raises a ValueError that says what would do."""

import codecs
import os
import re
import shlex
from collections.abc import Callable, Iterable
from typing import Any

_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?(?:([KMGT])(I?))?B?")


def text(value: Any) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or not value:
        raise ValueError("give some text")
    return value


def texts(value: Any) -> tuple[str, ...]:
    values = value if isinstance(value, list | tuple) else [value]
    return tuple(dict.fromkeys(map(text, values)))


def some_texts(value: Any) -> tuple[str, ...]:
    if not (values := texts(value)):
        raise ValueError("give at least one")
    return values


def all_of(conditions: Iterable[str]) -> str:
    """One SQL condition that holds where they all do. A line end closes a comment."""
    each = [condition + "\n" * ("--" in condition) for condition in conditions]
    return each[0].rstrip("\n") if len(each) == 1 else " AND ".join(f"({condition})" for condition in each)


def conditions(value: Any) -> str:
    return all_of(some_texts(value))


def patterns(value: Any) -> tuple[str, ...]:
    for pattern in texts(value):
        try:
            re.compile(pattern)
        except re.error as problem:
            raise ValueError(f"give a regular expression ({problem})") from None
    return texts(value)


def command(value: Any) -> str:
    if not shlex.split(text(value)):
        raise ValueError("give a command")
    return text(value)


def codec(value: Any) -> str:
    try:
        "a".encode(text(value))
    except LookupError:
        raise ValueError("give a Python text codec, such as utf-8, utf-16 or cp1252") from None
    return codecs.lookup(value).name


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("give True or False")
    return value


def one_of(choices: tuple[str, ...]) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"choose from {', '.join(choices)}")
        return str(value)

    return parse


def whole(least: int, most: int = 2**62) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not (str(value).isdecimal() and least <= int(value) <= most):
            raise ValueError(f"give a whole number from {least}" + (f" to {most}" if most < 2**62 else " up"))
        return int(value)

    return parse


def count_or_auto(value: Any) -> int | str:
    try:
        return value if value == "auto" else whole(1)(value)
    except ValueError as problem:
        raise ValueError(f"{problem}, or auto") from None


def span(most: int) -> Callable[[Any], tuple[int, int]]:
    def parse(value: Any) -> tuple[int, int]:
        ends = value if isinstance(value, list | tuple) else str(value).split("-")
        numbers = [int(end) if str(end).isdecimal() else 0 for end in ends]
        if len(numbers) not in (1, 2) or not 1 <= numbers[0] <= numbers[-1] <= most:
            raise ValueError(f"give N or M-N, with 1 <= M <= N <= {most}")
        return numbers[0], numbers[-1]

    return parse


def size(value: Any) -> int:
    """Bytes: 2GB is 2·1000³, and 2GiB is 2·1024³."""
    found = _SIZE.fullmatch(str(value).strip().upper())
    if found:
        base, power = 1024 if found[3] else 1000, " KMGT".index(found[2] or " ")
        if count := int(float(found[1]) * base**power):
            return count
    raise ValueError("give a size such as 800MB, 2GB or 1.5GiB")
