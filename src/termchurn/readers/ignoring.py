"""Takes the matches of `--ignore` out of all that is kept beside a document's text: fields, some ids, and messages."""

import re
from collections.abc import Sequence
from dataclasses import replace

import orjson

from termchurn.inputs.files import Documents, listed
from termchurn.settings import Settings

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
        paths = {member, *member.split("/")}
        fields = [_fields(each, patterns, paths) for each in listed(documents.fields, count)]
        documents = replace(documents, fields=fields)
    if _FROM_TEXT.search(settings.id_field) or settings.id_field in settings.text_field:
        ids = [without_matches(name or "", patterns) or None for name in listed(documents.ids, count)]
        documents = replace(documents, ids=ids)
    return documents


def _fields(written: str | bytes | None, patterns: Sequence[str], paths: set[str]) -> bytes:
    def cleaned(name: str, value: object) -> object:
        if isinstance(value, list):
            return [left for item in value if (left := cleaned(name, item)) is not None]
        if isinstance(value, str) and (_FROM_TEXT.search(name) or (_is_prose(value) and value not in paths)):
            return without_matches(value, patterns) or None
        return value

    fields = orjson.loads(written or "{}")
    kept = {name: left for name, value in fields.items() if (left := cleaned(name, value)) is not None}
    # A copy, since orjson's result keeps its whole buffer.
    return memoryview(orjson.dumps(kept)).tobytes()


def _is_prose(value: str) -> bool:
    """Labels and dates are spared, or a pattern for links or numbers would empty the fields that slices go by."""
    return len(value.split()) > 1 and any(map(str.isalpha, value)) and not _DATE.fullmatch(value)
