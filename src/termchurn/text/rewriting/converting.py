"""The formats that are written as JSON lines."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

import orjson

from termchurn.settings import Settings
from termchurn.text.readers import InputFile, parse
from termchurn.text.readers.fields import TEXT_BREAK
from termchurn.text.readers.formats import declarations
from termchurn.text.readers.formats.json import record_spans
from termchurn.text.readers.keeping import whole_values
from termchurn.text.readers.model import Unreadable, listed
from termchurn.text.rewriting.cutting import Cell, cut_cells
from termchurn.text.rewriting.lines import cut_json
from termchurn.text.rewriting.model import Judged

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
                sink.write((cut_json(record, cuts, settings) if cuts.stretches else record).encode() + b"\n")


def write_documents(file: InputFile, pieces: Iterator[Judged], sink: BinaryIO, settings: Settings) -> None:
    """Each document's id, fields and text, under the names that the run read them by."""
    as_written = replace(settings, markup="none", ignore=(), fields=(), lean=False)
    is_prose = declarations()[file.format].holds == "prose"
    for judged in pieces:
        with whole_values():
            documents = parse(file, judged.piece, as_written, 0)
        ids, fields = (listed(labels, len(judged.verdicts)) for labels in (documents.ids, documents.fields))
        for number, cuts in enumerate(judged.verdicts):
            text = documents.texts[number]
            if not cuts or (is_prose and not text.strip()):
                continue
            text = text.rstrip(b"\n") if is_prose and settings.docs != "file" else text
            cells = [Cell.of(part.decode()) for part in text.split(TEXT_BREAK)]
            if cuts.stretches:
                cut_cells(cells, cuts, settings)
            parts = [cell.written for cell in cells]
            parts = parts if len(parts) == len(settings.text_field) and not is_prose else ["\n".join(parts)]
            record = {settings.id_field: None} | orjson.loads(fields[number] or "{}")
            if record[settings.id_field] in (None, ""):
                record[settings.id_field] = ids[number] or f"{file.name}:{documents.lines[number]}"
            record |= dict(zip(settings.text_field, parts, strict=False))
            sink.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
