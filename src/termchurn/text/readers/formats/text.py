"""Text files, where a document is a file, a line or a paragraph."""

import re
from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from termchurn.errors import InputError
from termchurn.native import I64
from termchurn.settings import Settings
from termchurn.text.readers.cutting import Scanner, cut_records, line_ends, lines_at, record_offsets
from termchurn.text.readers.decoding import decoded, is_utf8, open_text
from termchurn.text.readers.faults import Fault, Rejects, quoted
from termchurn.text.readers.groups import Grouping
from termchurn.text.readers.model import Documents, Format, InputFile, Piece
from termchurn.text.texts import Texts

FORMAT = Format(extensions=("txt", "text", "md", "html", "htm"))

# White space, with the two bytes of a no-break space.
_SPACES = b" \t\f\v\xc2\xa0"
_BLANK_LINE = re.compile(b"\n[%s]*+(?=\n)" % _SPACES)
_REMEDIES = {
    "file": "Use --docs line or --docs paragraph",
    "paragraph": "Use --docs line",
    "line": "Split the line, since no --docs is finer",
}


class _ParagraphEnds:
    """A paragraph ends with a blank line. Each further blank line is an empty paragraph."""

    def __init__(self) -> None:
        self._before = b"\n"

    def __call__(self, block: bytes) -> I64:
        text, shift = self._before + block, 1 - len(self._before)
        self._before = b"\n" if text.rstrip(_SPACES).endswith(b"\n") else b""
        return np.fromiter(map(re.Match.end, _BLANK_LINE.finditer(text)), np.int64) + shift


def _scanner(docs: str) -> Scanner:
    if docs == "file":
        return lambda block: np.empty(0, np.int64)
    return line_ends if docs == "line" else _ParagraphEnds()


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    group = _group(file, settings) if settings.group_by else None
    _, blocks = open_text(file, settings.encoding)
    scan = _scanner(settings.docs)
    return cut_records(blocks, scan, piece_bytes, limit, context=group, remedy=_REMEDIES[settings.docs])


def _group(file: InputFile, settings: Settings) -> str:
    grouping, path = Grouping(settings), PurePath(file.name)
    fields = {"file": path.name, "folder": path.parent.name, "path": file.name}
    if grouping.field not in fields:
        raise InputError(
            f"{file.name!r} is read as plain text, which has no field {quoted(grouping.field)}. Text files can be "
            "grouped with --group-by file, folder or path. To group by anything else, use JSONL, CSV or Parquet."
        )
    return grouping.name(fields[grouping.field])


def parse(file: InputFile, piece: Piece[str | None], settings: Settings, rejects: Rejects) -> Documents:
    offsets = record_offsets(piece.data, _scanner(settings.docs)(piece.data))
    if settings.docs == "paragraph":
        lines = lines_at(piece, offsets[:-1])
    else:
        lines = np.arange(piece.line, piece.line + len(offsets) - 1)
    texts = Texts(np.frombuffer(piece.data, np.uint8), offsets)
    if not is_utf8(piece.data):
        good = []
        for document, line in enumerate(lines.tolist()):
            try:
                decoded(texts[document], line, settings.encoding)
                good.append(document)
            except Fault as fault:
                rejects.add(line, fault)
        texts, lines = Texts.of([texts[document] for document in good]), lines[good]
    return Documents(texts, lines, groups=[piece.context] * len(texts) if settings.group_by else None)
