"""The settings of a run. The CLI's flags, `termchurn.run`'s keywords and the flow's parameters all come from here."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from typing import Any, Self, TypeVar

from termchurn.errors import UsageError
from termchurn.settings.counting import Counting
from termchurn.settings.languages import stoplists_of
from termchurn.settings.reading import TAG_SETTINGS, Reading
from termchurn.settings.storing import Storing, default_store
from termchurn.settings.tokens import Tokens
from termchurn.settings.tuning import Tuning
from termchurn.settings.values import Values

__all__ = ["TAG_SETTINGS", "Settings", "checked", "default_store", "flag_name"]

Value = TypeVar("Value")

READING, TOKENS, COUNTING, STORE, TUNING = "Reading", "Tokens", "Counting", "Store", "Tuning and clusters"
VALUES = "Values of fields"
_GROUPS = {READING: Reading, VALUES: Values, TOKENS: Tokens, COUNTING: Counting, STORE: Storing, TUNING: Tuning}
GROUP_OF = {setting.name: title for title, group in _GROUPS.items() for setting in fields(group)}


def flag_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def checked(name: str, value: Any, parse: Callable[[Any], Value]) -> Value:
    """The parsed value of a flag, or an error that names the flag."""
    try:
        return parse(value)
    except ValueError as problem:
        raise UsageError(f"{flag_name(name)} cannot be {value!r}: {problem}.") from None


# A dataclass takes the fields of its last base first.
@dataclass(frozen=True)
class Settings(Tuning, Storing, Counting, Tokens, Values, Reading):
    """Every setting, checked. Each takes its Python value or its text on the command line."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if value is not None or setting.default is not None:
                object.__setattr__(self, setting.name, checked(setting.name, value, setting.metadata["parse"]))
        if not self.stoplist and self.language:
            object.__setattr__(self, "stoplist", stoplists_of(self.language))

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        """Like the constructor, but None means the default, and an unknown keyword is a `UsageError`."""
        known = [setting.name for setting in fields(cls)]
        if unknown := sorted(keywords.keys() - known):
            raise UsageError(f"There is no setting {unknown[0]!r}. The settings are: {', '.join(known)}.")
        return cls(**{name: value for name, value in keywords.items() if value is not None})

    def as_dict(self, *groups: str) -> dict[str, Any]:
        """The settings of the given groups, or all of them, ready for JSON."""
        return {name: value for name, value in asdict(self).items() if not groups or GROUP_OF.get(name) in groups}
