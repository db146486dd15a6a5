"""LDC Gigaword SGML: a series of <DOC> elements with no root."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from termchurn.inputs.decoding import decoded, is_utf8, open_text
from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.native import I64
from termchurn.readers.field_paths import TEXT_BREAK
from termchurn.readers.kept_fields import FieldKeeper, keeps_fields
from termchurn.readers.pieces import cut_records, lines_at, record_offsets
from termchurn.settings import Settings
from termchurn.tokens.texts import Texts

_END = re.compile(rb"</DOC>")
_START = re.compile(rb"<DOC(\s[^<>]*)?>")
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_NUMBER = re.compile(rb"<DOCNO>([^<]*)")
_COUNTED = re.compile(rb"<(HEADLINE|TEXT)(?:\s[^<>]*)?>")
_TAG = re.compile(rb"</?[A-Za-z][^<>\n]*>")
_DASH = re.compile(rb"_(?<![^\s\xff]_)(?![^\s\xff])")
# The tokeniser decodes references too, so `&amp;lt;` is left to it: nothing is decoded twice.
_ENTITY = re.compile(rb"&(amp(?!;#?\w+;)|lt|gt);", re.IGNORECASE)
_CHARACTERS = {b"amp": b"&", b"lt": b"<", b"gt": b">"}
_ID = re.compile(r"([A-Za-z_]+?)_?(\d{4})(\d\d)(\d\d)\b")


class _DocumentEnds:
    def __init__(self) -> None:
        self._before = b""

    def __call__(self, block: bytes) -> I64:
        text, shift = self._before + block, len(self._before)
        self._before = text[1 - len(_END.pattern) :]
        return np.fromiter(map(re.Match.end, _END.finditer(text)), np.int64) - shift


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    _, blocks = open_text(file, settings.encoding)
    return cut_records(blocks, _DocumentEnds(), piece_bytes, limit, remedy="Check that it ends with </DOC>")


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    texts, lines, ids, kept = [], [], [], []
    keeper = FieldKeeper(replace(settings, text_field=("text",), id_field="id"))
    valid = is_utf8(piece.data)
    for line, element in _elements(piece, rejects):
        try:
            if not valid:
                decoded(element, line, settings.encoding)
            text, fields = _text(element), _fields(element)
        except Fault as fault:
            rejects.add(line, fault)
            continue
        texts.append(text)
        lines.append(line)
        ids.append(fields["id"])
        if keeps_fields(settings):
            kept.append(keeper.json(fields))
    return Documents(
        Texts.of(texts),
        np.array(lines, np.int64),
        ids,
        fields=kept or None,
        long_fields=keeper.long_fields,
    )


def _elements(piece: Piece, rejects: Rejects) -> Iterator[tuple[int, bytes]]:
    """Each whole <DOC> and its line. Whatever else the piece holds is rejected."""
    data = piece.data
    starts = np.fromiter(map(re.Match.start, _START.finditer(data)), np.int64)
    offsets = np.unique(np.concatenate((starts, record_offsets(data, _DocumentEnds()(data)))))
    for line, start, stop in zip(lines_at(piece, offsets).tolist(), offsets, offsets[1:], strict=False):
        element = data[start:stop]
        if not _START.match(element):
            if stray := element.lstrip(b" \t\n\xef\xbb\xbf"):
                line += element.count(b"\n", 0, len(element) - len(stray))
                rejects.add(line, "this text is outside any <DOC>. Fix the file, or check --format.")
        elif not element.endswith(_END.pattern):
            rejects.add(line, "this <DOC> has no </DOC>, so the file is truncated or broken. Fetch it again.")
        else:
            yield line, element


def _text(element: bytes) -> bytes:
    parts, at = [], 0
    while opening := _COUNTED.search(element, at):
        name = opening[1].decode()
        if (at := element.find(f"</{name}>".encode(), opening.end())) < 0:
            raise Fault(f"this <DOC> has a <{name}> with no </{name}>. Fix the file.")
        parts.append(element[opening.end() : at])
    if not parts and _TAG.sub(b"", element).strip() and b"<DATELINE>" not in element:
        raise Fault("this <DOC> has words, but no <HEADLINE> or <TEXT>. Put its text in <TEXT>.")
    text = _DASH.sub(b"--", _TAG.sub(TEXT_BREAK, TEXT_BREAK.join(parts)))
    return _ENTITY.sub(lambda entity: _CHARACTERS[entity[1].lower()], text)


def _fields(element: bytes) -> dict[str, Any]:
    tag = element[: element.index(b">")].decode()
    attributes = {name.lower(): "".join(values) for name, *values in _ATTRIBUTE.findall(tag)}
    if "id" not in attributes and (number := _NUMBER.search(element)):
        attributes["id"] = number[1].decode().strip()
    source = date = None
    if found := _ID.match(attributes.get("id", "")):
        source, date = found[1], "-".join(found.groups()[1:])
    return {"id": attributes.get("id") or None, "source": source, "date": date, "type": attributes.get("type")}
