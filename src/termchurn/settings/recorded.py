"""The settings that a finished run had."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from termchurn.settings import Settings, parsing


@dataclass(frozen=True)
class Recorded(Settings):
    """`min_count`, `workers`, `memory`, `sub` and `parts` are what the run chose. A new setting has its default."""

    token_rules: int = Settings.token_rules  # type: ignore[misc]
    min_count: int = 2
    min_count_auto: bool = False
    memory: int = 0
    recognised_languages: tuple[str, ...] = ()

    @property
    def languages(self) -> tuple[str, ...]:
        """A language that the run recognised does not change the tokens, as one given by `language` may."""
        return self.recognised_languages or super().languages

    def __post_init__(self) -> None:
        """The run checked the values. Today's checks must not keep an old store from opening."""

    @classmethod
    def from_json(cls, recorded: Mapping[str, Any]) -> Self:
        # One format for all fields was recorded as text, and none as null.
        recorded = {**recorded, "date_format": parsing.texts(recorded.get("date_format") or ())}
        known = {setting.name for setting in fields(cls)} & recorded.keys()
        return cls(**{name: _hashable(recorded[name]) for name in known})


def _hashable(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value
