"""Takes the matches of `--ignore` out of all that is kept beside a document's text: fields, some ids, and messages."""

import re
from collections.abc import Sequence
from dataclasses import replace

import orjson

from termchurn.inputs.files import Documents, listed
from termchurn.settings import Settings
from termchurn.settings.values import field_and_unit

# The fields that come from the text, in which nothing is spared.
_FROM_TEXT = re.compile(
    r"(?i)(?:title|subject|headline|speaker|summary|abstract|description|snippet|preview|excerpt|caption"
    r"|body|text|html|content)s?\s*$"
)
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = re.compile(
    rf"""(?: \d{{4}}([-/.])\d\d?\1\d\d? | \d\d?([-/.])\d\d?\2\d\d(?:\d\d)? ) (?: [T\ ,]+\d\d?:[\d:.+\ -]*[a-z]{{0,4}} )?
    | (?=.*\d)(?=.*{_MONTH}) (?: [\W\d] | {_MONTH} | (?:mon|tue|wed|thu|fri|sat|sun)[a-z]*+ | [ap]m | utc | gmt )++""",
    re.IGNORECASE | re.VERBOSE,
)
# A pattern that matches one of these is meant for numbers or punctuation at large, and not for a secret.
_PLAIN_FIGURES = ("7", "2024", "-0.5", "9:30")
# A message has input in quotes, or in brackets where it repeats a library's error.
_QUOTATION = re.compile(r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|\((?!--)[^()\n]*+\))""")


def without_matches(text: str, patterns: Sequence[str]) -> str:
    kept = text
    for pattern in patterns:
        kept = re.sub(pattern, lambda found: " " if found[0] else "", kept, flags=re.MULTILINE)
    return text if kept == text else " ".join(kept.split())


def message_without_matches(message: str, patterns: Sequence[str]) -> str:
    """Blank each quotation that has a match. A shortened one is blanked too, as it may end in half of a match."""

    def quotation(found: re.Match[str]) -> str:
        opening, inner, closing = found[0][0], found[0][1:-1], found[0][-1]
        is_safe = without_matches(inner, patterns) == inner and not inner.endswith("…")
        return found[0] if is_safe else f"{opening}…{closing}"

    return _QUOTATION.sub(quotation, message) if patterns else message


def labels_without_matches(documents: Documents, settings: Settings, member: str) -> Documents:
    """`member` is the path within an archive, which stays as every path does."""
    count, patterns = len(documents.texts), settings.ignore
    if documents.fields is not None:
        fields = _Fields(settings, member)
        documents = replace(documents, fields=list(map(fields.without_matches, listed(documents.fields, count))))
    if _FROM_TEXT.search(settings.id_field) or settings.id_field in settings.text_field:
        ids = [without_matches(name or "", patterns) or None for name in listed(documents.ids, count)]
        documents = replace(documents, ids=ids)
    return documents


class _Fields:
    """Every value loses the matches, but for dates, and for labels as `_is_spared` says."""

    def __init__(self, settings: Settings, member: str) -> None:
        self._patterns = [re.compile(pattern, re.MULTILINE) for pattern in settings.ignore]
        self._general = [pattern for pattern in self._patterns if any(map(pattern.search, _PLAIN_FIGURES))]
        self._asked_for = {name.casefold() for name in (*settings.fields, field_and_unit(settings.group_by or "")[0])}
        self._paths = {member, *member.split("/")}

    def without_matches(self, written: str | bytes | None) -> bytes:
        fields = orjson.loads(written or "{}")
        kept = {name: left for name, value in fields.items() if (left := self._value(name, value)) is not None}
        # A copy, since orjson's result keeps its whole buffer.
        return memoryview(orjson.dumps(kept)).tobytes()

    def _value(self, name: str, value: object) -> object:
        if isinstance(value, list):
            return [left for item in value if (left := self._value(name, item)) is not None]
        text = "" if isinstance(value, bool) else str(value)
        if not any(pattern.search(text) for pattern in self._patterns):
            return value
        left = without_matches(text, [each.pattern for each in self._patterns if not self._is_spared(name, text, each)])
        return value if left == text else left or None

    def _is_spared(self, name: str, text: str, pattern: re.Pattern[str]) -> bool:
        """A label is one word or a number. It stays if its field was asked for, or if just its figures match."""
        if _FROM_TEXT.search(name):
            return False
        if text in self._paths or _DATE.fullmatch(text):
            return True
        if len(text.split()) > 1 and any(map(str.isalpha, text)):
            return False
        matched = "".join(found[0] for found in pattern.finditer(text))
        return name.casefold() in self._asked_for or (pattern in self._general and not any(map(str.isalpha, matched)))
