"""The formats that are written as JSON lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

import orjson

from termchurn.formats import FORMATS
from termchurn.inputs.files import Unreadable, listed
from termchurn.readers import InputFile, parse
from termchurn.readers.archives.members import Member
from termchurn.readers.field_paths import MISSING, TEXT_BREAK, find
from termchurn.readers.json.json import record_spans
from termchurn.readers.kept_fields import whole_values
from termchurn.settings import Settings
from termchurn.writers.cuts import Cell, Cuts, Judged, cut_record, with_strings
from termchurn.writers.lines import cut_json

_OUTSIDE_STRINGS = re.compile(r'("(?:[^"\\]++|\\.)*+")|\s*\n\s*', re.DOTALL)


def write_json_records(file: InputFile, pieces: Iterator[Judged], sink: BinaryIO, settings: Settings) -> None:
    """The records of an array, or indented ones, each as it was but on one line."""
    for judged in pieces:
        piece, verdicts = judged.piece, iter(judged.verdicts)
        for line, start, stop in () if isinstance(piece.context, Unreadable) else record_spans(piece):
            data = piece.data[start:stop].strip()
            # Several may share a line, so only parsing one alone tells whether it was among the rejects.
            alone = replace(piece, data=data, line=line)
            is_record = data and (not judged.documents.rejects or len(parse(file, alone, settings, 0).texts))
            if is_record and (cuts := next(verdicts, None)):
                record = _OUTSIDE_STRINGS.sub(lambda found: (found[1] or "").replace("\n", r"\n"), data.decode())
                sink.write((cut_json(record, cuts, settings) if cuts.ranges else record).encode() + b"\n")


def write_documents(file: InputFile, pieces: Iterator[Judged], sink: BinaryIO, settings: Settings) -> None:
    """Each document's id, fields and text, under the names that the run read them by."""
    as_written = replace(settings, markup="none", ignore=(), fields=(), lean=False)
    for judged in pieces:
        format = judged.piece.context.format if isinstance(judged.piece.context, Member) else file.format
        is_prose = FORMATS[format].holds == "prose"
        with whole_values():
            documents = parse(file, judged.piece, as_written, 0)
        ids, fields = (listed(labels, len(judged.verdicts)) for labels in (documents.ids, documents.fields))
        for number, cuts in enumerate(judged.verdicts):
            text = documents.texts[number]
            if not cuts or (is_prose and not text.strip()):
                continue
            record = {settings.id_field: None} | orjson.loads(fields[number] or "{}")
            if record[settings.id_field] in (None, ""):
                record[settings.id_field] = ids[number] or f"{file.name}:{documents.lines[number]}"
            if is_prose or any(find(record, path) is MISSING for path in settings.text_field):
                text = text.rstrip(b"\n") if settings.docs != "file" else text
                parts = [part.decode() for part in text.split(TEXT_BREAK)]
                record |= dict.fromkeys(settings.text_field, "") | {settings.text_field[0]: parts}
            if cuts.ranges:
                record = _cut(record, cuts, settings, title_is_text=format in ("html", "xml"))
            record |= {path: _paragraphs(record[path]) for path in settings.text_field if path in record}
            sink.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")


def _cut(record: dict[str, Any], cuts: Cuts, settings: Settings, title_is_text: bool) -> dict[str, Any]:
    """The title of a page is also the first part of its text, and must not keep what that part loses."""
    cells = with_strings(record, Cell.of)
    first = cut_record(cells, cuts, settings)[0]
    cut: dict[str, Any] = with_strings(cells, lambda cell: cell.written)  # type: ignore[attr-defined]
    if title_is_text and first.written != first and record.get("title") == " ".join(first.split()):
        cut["title"] = " ".join(first.written.split())
    return cut


def _paragraphs(value: Any) -> Any:
    """Several strings as one text, in which a blank line keeps the break between two."""
    parts = list(map(_paragraphs, value)) if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        return value
    return parts[0] if len(parts) == 1 else "\n\n".join(part.strip("\n") for part in parts)
