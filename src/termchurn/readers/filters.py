"""The last step for every format: `--markup html` and `--ignore`."""

import re
from dataclasses import replace

import stringzilla

from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents
from termchurn.readers.field_paths import TEXT_BREAK
from termchurn.readers.ignoring import labels_without_matches, message_without_matches
from termchurn.readers.visible_text import BLOCK_TAGS, BREAK_MARK, REFERENCE_START, shown_page
from termchurn.settings import Settings
from termchurn.tokens.texts import Texts

_INLINE_TAGS = "a|b|body|code|em|font|html|i|script|span|strong|style|sub|sup|u"
_CLOSING_TAG = re.compile(f"</(?:{'|'.join(BLOCK_TAGS)}|{_INLINE_TAGS})>".encode(), re.IGNORECASE)


def filtered(documents: Documents, settings: Settings, rejects: Rejects, member: str) -> Documents:
    is_html = settings.markup == "html"
    if is_html or settings.ignore:
        documents = replace(documents, texts=_filtered_texts(documents, settings, rejects))
    if settings.ignore:
        documents = labels_without_matches(documents, settings, member)
    rows = [(line, message_without_matches(reason, settings.ignore)) for line, reason in rejects.listed()]
    return replace(documents, rejects=rows, tagged=0 if is_html else _count_tagged(documents.texts))


def _filtered_texts(documents: Documents, settings: Settings, rejects: Rejects) -> Texts:
    patterns = [re.compile(pattern, re.MULTILINE) for pattern in settings.ignore]
    is_html, texts = settings.markup == "html", []
    for at in range(len(documents.texts)):
        parts = documents.texts[at].split(TEXT_BREAK)
        try:
            texts.append(TEXT_BREAK.join([_filtered_part(part, is_html, patterns) for part in parts]))
        except Fault as fault:
            rejects.add(documents.lines[at], fault)
            texts.append(b"")
    return Texts.of(texts)


def _filtered_part(part: bytes, is_html: bool, patterns: list[re.Pattern[str]]) -> bytes:
    text = part.decode().replace("\r\n", "\n").replace("\r", "\n")
    if has_markup := is_html and ("<" in text or "&" in text):
        text = shown_page(text).text
    for pattern in patterns:
        text = pattern.sub(lambda found: BREAK_MARK if found[0] else "", text)
    if has_markup:
        # References are decoded by now, and the tokeniser must not decode what they stood for.
        text = REFERENCE_START.sub("&amp;", text)
    return text.encode().replace(BREAK_MARK.encode(), TEXT_BREAK)


def _count_tagged(texts: Texts) -> int:
    data, count, at = texts.data.data, 0, 0
    while at < len(data) and (at := stringzilla.find(data, b"</", at)) >= 0:
        end = int(texts.offsets[texts.offsets.searchsorted(at, "right")])
        count += bool(_CLOSING_TAG.search(data, at, end))
        at = end
    return count
