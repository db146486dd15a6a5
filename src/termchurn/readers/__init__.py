"""Reads corpora in two halves: `cut` streams a file into pieces, and `parse` turns any one piece into documents.

The module that `inputs.formats` names for a format has these two functions, and is imported when first needed.
"""

import importlib
from collections.abc import Iterator
from types import ModuleType

from termchurn.formats import FORMATS
from termchurn.inputs.faults import Fault, Rejects, refusal
from termchurn.inputs.files import Documents, InputFile, Piece, Unreadable
from termchurn.settings import Settings

__all__ = ["Documents", "InputFile", "Piece", "cut", "parse"]


def reader(format: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{FORMATS[format].reader}")


def cut(file: InputFile, settings: Settings, piece_bytes: int, document_limit: int) -> Iterator[Piece]:
    """The file as pieces of whole records. Each holds about `piece_bytes`, or one larger record."""
    for piece in _pieces(file, settings, piece_bytes, document_limit):
        if isinstance(piece.context, Unreadable) and piece.context.is_fault and settings.on_error == "fail":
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
    from termchurn.readers.filters import cleaned
    from termchurn.readers.records import read_records

    rejects = Rejects(file, settings)
    if isinstance(piece.context, Unreadable):
        rejects.note(piece.line, piece.context.reason + " The rest of the file is left out." * piece.context.ends_file)
        documents = read_records([], settings, rejects)
    else:
        documents = reader(file.format).parse(file, piece, settings, rejects)
    return cleaned(documents, settings, rejects.listed())
