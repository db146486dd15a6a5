"""Guesses which field holds the text, for an error to suggest. No guess is ever counted."""

import difflib
import re
from collections.abc import Sequence
from typing import Any

from termchurn.inputs.faults import Fault, quoted
from termchurn.readers.field_paths import find, missing_field, paths_in
from termchurn.settings import Settings

# A word's end, or a character of a script that has no spaces.
_WORD = re.compile(r"[^\W\d](?: |$)|[\u0e00-\ud7ff]")


def missing_text(path: str, records: Sequence[dict[str, Any]], settings: Settings) -> Fault:
    """The fault for records that lack the text field `path`. It suggests a similar name or the wordiest field."""
    names = list(dict.fromkeys(name for record in records for name in paths_in(record)))
    fault = missing_field(path, names, "--text-field")
    unused = [name for name in names if name.strip() and name not in (*settings.text_field, settings.id_field)]
    words = {name: sum(word_count(find(record, name)) for record in records) for name in unused}
    mistyped = difflib.get_close_matches(path, unused, 1, 0.75) if (path,) != Settings.text_field else []
    if not (likely := max(mistyped or filter(words.get, words), key=words.__getitem__, default=None)):
        return fault
    paths = [likely if given == path else given for given in settings.text_field]
    flags = tuple(word for given in paths for word in ("--text-field", given))
    return Fault(f"{fault} The text seems to be in {quoted(likely)}.", flags=flags)


def word_count(value: Any) -> int:
    if isinstance(value, list):
        return sum(map(word_count, value[:100]))
    return len(_WORD.findall(str(value[:10_000]))) if isinstance(value, str | bytes) else 0
