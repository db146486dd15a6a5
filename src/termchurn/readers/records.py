"""Turns records with named fields into documents, whatever format they came from."""

import contextlib
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents
from termchurn.readers.field_paths import MISSING, TEXT_BREAK, find, text_of, value_text
from termchurn.readers.kept_fields import FieldKeeper, keeps_fields
from termchurn.readers.suggestions import missing_text
from termchurn.settings import Settings
from termchurn.tokens.texts import Texts


def read_records(records: Iterable[tuple[int, Any]], settings: Settings, rejects: Rejects) -> Documents:
    """The documents of (line, record) pairs. The loop runs for every document, so it has fast paths."""
    texts, lines, ids = [], [], []
    only_field = settings.text_field[0] if len(settings.text_field) == 1 else None
    id_field, encode = settings.id_field, str.encode
    without_id: set[str] = set()
    keeper = FieldKeeper(settings)
    fields: list[bytes] | None = [] if keeps_fields(settings) else None
    for line, record in records:
        try:
            try:
                text = encode(record[only_field])
            except (KeyError, TypeError, UnicodeEncodeError):
                text = _text(record, settings)
        except Fault as fault:
            rejects.add(line, fault)
            continue
        identity = record.get(id_field, MISSING)
        if type(identity) is int:
            identity = str(identity)
        elif identity is MISSING and without_id.issuperset(record):
            identity = None
        elif not (type(identity) is str and identity.isascii()):
            identity = find(record, id_field)
            if identity is MISSING and "." not in id_field:
                without_id = set(record)
            identity = id_text(identity)
        texts.append(text)
        lines.append(line)
        ids.append(identity or None)
        if fields is not None:
            fields.append(keeper.json(record))
    return Documents(Texts.of(texts), np.array(lines, np.int64), ids, fields=fields, long_fields=keeper.long_fields)


def _text(record: Any, settings: Settings) -> bytes:
    if not isinstance(record, dict):
        raise Fault('a record must be an object such as {"text": "…"}. Fix the file, and run again.')
    parts = []
    for path in settings.text_field:
        if (value := find(record, path)) is MISSING:
            raise missing_text(path, [record], settings)
        parts.append(text_of(value, path))
    return TEXT_BREAK.join(parts)


def id_text(value: Any) -> str | None:
    """An id only labels its document, so any value will do."""
    if value is MISSING:
        return None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    try:
        return value_text(value)
    except Fault:
        with contextlib.suppress(RecursionError, TypeError):
            return value_text(json.dumps(value, ensure_ascii=False, default=str))
    return None
