"""Takes the matches of `--ignore` out of all that can repeat a document's text: some fields, ids and messages."""

import re
from collections.abc import Sequence
from dataclasses import replace

import orjson

from termchurn.inputs.files import Documents, listed
from termchurn.settings import Settings

# The fields that come from the text. Others are spared, or a pattern for numbers would ruin every date.
_FROM_TEXT = re.compile(
    r"(?i)(?:title|subject|headline|speaker|summary|abstract|description|snippet|preview|excerpt|caption"
    r"|body|text|html|content)s?\s*$"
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


def labels_without_matches(documents: Documents, settings: Settings) -> Documents:
    count, patterns = len(documents.texts), settings.ignore
    if documents.fields is not None:
        documents = replace(documents, fields=[_fields(each, patterns) for each in listed(documents.fields, count)])
    if _FROM_TEXT.search(settings.id_field) or settings.id_field in settings.text_field:
        ids = [without_matches(name or "", patterns) or None for name in listed(documents.ids, count)]
        documents = replace(documents, ids=ids)
    return documents


def _fields(written: str | bytes | None, patterns: Sequence[str]) -> bytes:
    fields = orjson.loads(written or "{}")
    for name in list(filter(_FROM_TEXT.search, fields)):
        fields[name] = _value(fields[name], patterns)
        if fields[name] == "":
            del fields[name]
    # A copy, since orjson's result keeps its whole buffer.
    return memoryview(orjson.dumps(fields)).tobytes()


def _value(value: object, patterns: Sequence[str]) -> object:
    if isinstance(value, list):
        return [kept for item in value if (kept := _value(item, patterns)) != ""]
    return without_matches(value, patterns) if isinstance(value, str) else value
