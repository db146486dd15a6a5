"""What the formats of running text share: `--docs` divides it."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, Piece
from termchurn.native import I64
from termchurn.readers.contract import Prose
from termchurn.readers.field_paths import TEXT_BREAK, text_of
from termchurn.readers.kept_fields import MOST_VALUE_BYTES, FieldKeeper, keeps_fields
from termchurn.readers.pieces import Scanner, line_ends, lines_at, record_offsets
from termchurn.readers.records import read_records
from termchurn.settings import Settings
from termchurn.tokens.texts import Texts

# White space, with the two bytes of a no-break space.
_SPACES = b" \t\f\v\xc2\xa0"
_BLANK_LINE = re.compile(b"\n[%s]*+(?=\n)" % _SPACES)


class _ParagraphEnds:
    """A paragraph ends with a blank line. Each further blank line is an empty paragraph."""

    def __init__(self) -> None:
        self._before = b"\n"

    def __call__(self, block: bytes) -> I64:
        text, shift = self._before + block, 1 - len(self._before)
        self._before = b"\n" if text.rstrip(_SPACES).endswith(b"\n") else b""
        return np.fromiter(map(re.Match.end, _BLANK_LINE.finditer(text)), np.int64) + shift


def document_ends(docs: str) -> Scanner:
    if docs == "file":
        return lambda block: np.empty(0, np.int64)
    return line_ends if docs == "line" else _ParagraphEnds()


def divided(piece: Piece, docs: str) -> tuple[Texts, I64]:
    """The documents of a piece of text, and their lines."""
    offsets = record_offsets(piece.data, document_ends(docs)(piece.data))
    if docs == "paragraph":
        lines = lines_at(piece, offsets[:-1])
    else:
        lines = np.arange(piece.line, piece.line + len(offsets) - 1)
    return Texts(np.frombuffer(piece.data, np.uint8), offsets), lines


def read_prose(
    piece: Piece[None], settings: Settings, rejects: Rejects, extract: Callable[[bytes], Prose]
) -> Documents:
    """The documents of a whole file. Their lines are those of the extracted text."""
    try:
        prose = extract(piece.data)
    except Fault as fault:
        rejects.add(fault.line, fault)
        return read_records([], settings, rejects)
    paragraphs = list(filter(None, map(str.strip, prose.paragraphs)))
    for part in prose.left_out:
        rejects.note(part.line, str(part))
    if not paragraphs and not prose.left_out:
        rejects.note(1, "the file shows no text.")
    between = b"\n%b\n" % TEXT_BREAK if settings.docs == "file" else b"\n\n"
    text = between.join(text_of(paragraph, "") for paragraph in paragraphs)
    texts, lines = divided(Piece(text, 1, None), settings.docs)
    keeper = FieldKeeper(replace(settings, text_field=Settings.text_field, id_field=Settings.id_field))
    known = {name: value for name, value in prose.fields.items() if value not in (None, "", [])}
    # Every document has a copy of the fields, so here the limit is on a list as a whole.
    for name in [name for name, value in known.items() if len(texts) > 1 and len(str(value)) > MOST_VALUE_BYTES]:
        keeper.long_fields.update(keeper.kept([name]))
        del known[name]
    return Documents(
        texts,
        lines,
        fields=[keeper.json(known)] * len(texts) if keeps_fields(settings) else None,
        long_fields=keeper.long_fields,
    )
