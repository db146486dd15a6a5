"""How a setting is declared: its default, how it is parsed, and its help."""

from collections.abc import Callable
from dataclasses import MISSING, field
from typing import Any

from termchurn.settings import parsing


def setting(default: Any, metavar: str, parse: Callable[[Any], Any], help: str, before: Any = MISSING) -> Any:
    """`before` is the value that describes a run from before the setting existed, if the default does not."""
    metadata = {"metavar": metavar, "parse": parse, "help": help, "before": before}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


def choice(default: str | None, choices: tuple[str, ...], help: str) -> Any:
    return setting(default, "|".join(choices), parsing.one_of(choices), help)
