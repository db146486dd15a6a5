"""Guesses which field holds the text, for an error to suggest. No guess is ever counted."""

import difflib
from collections.abc import Sequence
from typing import Any

from termchurn.inputs.faults import Fault, quoted
from termchurn.readers.field_paths import find, missing_field, paths_in
from termchurn.settings import Settings

_USUAL_NAMES = ("text", "body", "content", "contents", "message", "comment", "review", "sentence", "abstract")
_USUAL_NAME_WEIGHT = 10


def missing_text(path: str, records: Sequence[dict[str, Any]], settings: Settings) -> Fault:
    """The fault for records that lack the text field `path`."""
    names = list(dict.fromkeys(name for record in records for name in paths_in(record)))
    fault = missing_field(path, names, "--text-field")
    unused = [name for name in names if name not in settings.text_field]
    mistyped = difflib.get_close_matches(path, unused, 1, 0.75) if (path,) != Settings.text_field else []
    if not (likely := next(iter(mistyped), None) or likely_text(records, unused, settings)):
        return fault
    paths = [likely if given == path else given for given in settings.text_field]
    flags = tuple(word for given in paths for word in ("--text-field", given))
    return Fault(f"{fault} The text seems to be in {quoted(likely)}.", flags=flags)


def likely_text(records: Sequence[dict[str, Any]], names: Sequence[str], settings: Settings) -> str | None:
    """The field with the most words, where a usual name counts for more."""

    def weight(name: str) -> int:
        words = sum(_words(find(record, name)) for record in records)
        return words * (_USUAL_NAME_WEIGHT if name.strip().lower().endswith(_USUAL_NAMES) else 1)

    weights = {name: weight(name) for name in names if name.strip() and name.lower() != settings.id_field.lower()}
    return max(filter(weights.get, weights), key=weights.__getitem__, default=None)


def _words(value: Any) -> int:
    if isinstance(value, list):
        return sum(map(_words, value[:100]))
    if isinstance(value, bytes):
        value = value[:10_000].decode(errors="ignore")
    if not isinstance(value, str):
        return 0
    # A script with no spaces has about a word to two characters.
    words = [word for word in value[:10_000].split() if word[0].isalpha()]
    return sum(1 if word < "\u0e00" else 1 + len(word) // 2 for word in words)
