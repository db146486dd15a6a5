"""Reads a written file back, and makes sure that it has the documents that should stay, each less its cuts."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import xxhash

from termchurn.bounds import Bounds
from termchurn.errors import InputError
from termchurn.inputs.files import listed
from termchurn.readers import InputFile, cut, parse
from termchurn.readers.field_paths import TEXT_BREAK
from termchurn.readers.visible_text import BREAK_MARK
from termchurn.settings import Settings
from termchurn.tokens import tokenize
from termchurn.tokens.kernels.constants import LONGEST_TOKEN_BYTES
from termchurn.tokens.texts import Texts
from termchurn.writers.cuts import BLANK, Judged

# A record may grow as it is converted, so reading it back has no limit.
_ANY_SIZE = 1 << 40


class Mismatch(Exception):
    """The record on this line of the source was not written as it should have been."""

    def __init__(self, line: int) -> None:
        self.line = line


class Expected(NamedTuple):
    """A record of the source that stays."""

    line: int
    id: str | None
    digest: int


def tokens_of(texts: Texts, settings: Settings) -> Iterator[bytes]:
    """For each text, the tokens that a run counts, joined by spaces."""
    tokenized = tokenize(texts, settings)
    # The tokeniser's next call may reuse its memory.
    for text in [tokenized[number] for number in range(len(texts))]:
        tokens = text.replace(TEXT_BREAK, b" ").split()
        is_plain = max(map(len, tokens), default=0) <= LONGEST_TOKEN_BYTES
        yield b" ".join(tokens if is_plain else [token for token in tokens if len(token) <= LONGEST_TOKEN_BYTES])


def expected_of(judged: Judged, settings: Settings) -> Iterator[Expected]:
    documents = judged.documents
    kept = {number: cuts for number, cuts in enumerate(judged.verdicts) if cuts}
    texts = [cuts.remainder() if cuts.ranges else documents.texts[number] for number, cuts in kept.items()]
    is_id_cut = settings.id_field in (*settings.text_field, "title")
    ids = listed(None if is_id_cut else documents.ids, len(judged.verdicts))
    for number, digest in zip(kept, _digests(Texts.of(texts), settings), strict=True):
        if digest:
            yield Expected(int(documents.lines[number]), ids[number], digest)


def check(file: InputFile, expected: Iterator[Expected], settings: Settings) -> None:
    """Raise `Mismatch` unless the file has exactly these documents. One that had no id may have been given one."""
    line = 1
    for wanted, found in itertools.zip_longest(expected, _read_back(file, settings)):
        line = wanted.line if wanted else line
        if not (wanted and found and wanted.digest == found.digest and wanted.id in (None, found.id)):
            raise Mismatch(line)


def _read_back(file: InputFile, settings: Settings) -> Iterator[Expected]:
    """The documents of the written file, up to the first fault."""
    settings = replace(settings, fields=("none",), on_error="skip")
    try:
        for piece in cut(file, settings, Bounds.from_environment().piece_bytes, _ANY_SIZE):
            documents = parse(file, piece, settings, _ANY_SIZE)
            ids, digests = listed(documents.ids, len(documents.texts)), _digests(documents.texts, settings)
            yield from (Expected(0, id, digest) for id, digest in zip(ids, digests, strict=True) if digest)
    except InputError:
        return


def _digests(texts: Texts, settings: Settings) -> Iterator[int]:
    """A hash of each text's tokens and of all its characters but white space, or 0 if it has no such character.

    A model gives white space tokens of its own, which merge where a cut was. So its texts are compared by their words.
    """
    for number, tokens in enumerate(tokens_of(texts, Settings() if settings.model else settings)):
        visible = texts[number].replace(BREAK_MARK.encode(), b"")
        visible = "".join(visible.translate(None, BLANK).decode().split()).encode()
        yield xxhash.xxh3_128_intdigest(tokens + TEXT_BREAK + visible) if visible else 0
