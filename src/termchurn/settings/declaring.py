"""How a setting is declared: its default, how it is parsed, and its help."""

from collections.abc import Callable
from dataclasses import field
from typing import Any

from termchurn.settings import parsing


def setting(default: Any, metavar: str, parse: Callable[[Any], Any], help: str) -> Any:
    metadata = {"metavar": metavar, "parse": parse, "help": help}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


def choice(default: str | None, choices: tuple[str, ...], help: str) -> Any:
    return setting(default, "|".join(choices), parsing.one_of(choices), help)
