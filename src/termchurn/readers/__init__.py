"""Reads corpora in two halves: `cut` streams a file into pieces, and `parse` turns any one piece into documents.

The module that `formats.py` names for a format has these two functions, and is imported when first needed.
`contract.py` says what they promise.
"""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from termchurn.errors import InputError
from termchurn.formats import FORMATS
from termchurn.inputs.faults import Fault, Rejects, refusal
from termchurn.inputs.files import Documents, InputFile, Piece, Unreadable
from termchurn.readers.contract import Reader
from termchurn.readers.ignoring import message_without_matches
from termchurn.settings import Settings

__all__ = ["Documents", "InputFile", "Piece", "cut", "parse"]


def reader(format: str) -> Reader:
    return cast(Reader, importlib.import_module(f"{__name__}.{FORMATS[format].reader}"))


def cut(file: InputFile, settings: Settings, piece_bytes: int, document_limit: int) -> Iterator[Piece]:
    """The file as pieces of whole records. Each holds about `piece_bytes`, or one larger record."""
    for piece in _pieces(file, settings, piece_bytes, document_limit):
        if isinstance(piece.context, Unreadable) and piece.context.is_fault and settings.on_error == "fail":
            with _ignoring_in_errors(settings):
                raise refusal(file, piece.line, piece.context)
        yield piece
        del piece  # Not held while the next is read.


def _pieces(file: InputFile, settings: Settings, piece_bytes: int, document_limit: int) -> Iterator[Piece]:
    try:
        yield from reader(file.format).cut(file, settings, piece_bytes, document_limit)
    except Fault as fault:
        yield Piece(b"", fault.line, Unreadable(str(fault), ends_file=True, flags=fault.flags))


def parse(file: InputFile, piece: Piece, settings: Settings, document_limit: int) -> Documents:
    """The documents of one piece. `cut` has applied `document_limit`, so the result does not depend on it."""
    from termchurn.readers.filters import filtered
    from termchurn.readers.records import read_records

    rejects = Rejects(file, settings)
    with _ignoring_in_errors(settings):
        if isinstance(problem := piece.context, Unreadable):
            rejects.note(piece.line, problem.reason + " The rest of the file is left out." * problem.ends_file)
            documents = read_records([], settings, rejects)
        else:
            documents = reader(file.format).parse(file, piece, settings, rejects)
        is_member = FORMATS[file.format].holds == "files" and not isinstance(piece.context, Unreadable)
        return filtered(documents, settings, rejects, piece.context.name if is_member else "")


@contextmanager
def _ignoring_in_errors(settings: Settings) -> Iterator[None]:
    """Remove the matches of `--ignore` from an error, which may be logged. Its suggested command stays as it is."""
    try:
        yield
    except InputError as error:
        message, line_end, command = str(error).partition("\n")
        raise InputError(message_without_matches(message, settings.ignore) + line_end + command) from None
