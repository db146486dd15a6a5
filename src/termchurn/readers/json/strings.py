"""Documents that came from Python, which `gather` has written as JSON lines. The flags for files do not apply."""

from collections.abc import Iterator
from dataclasses import replace

from termchurn.errors import InputError
from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.json import json
from termchurn.settings import Settings


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    if settings.group_by:
        raise InputError("Strings have no fields for group_by. Pass a Polars DataFrame with a text column instead.")
    return json.cut(file, Settings(), piece_bytes, limit)


def parse(file: InputFile, piece: Piece[str], settings: Settings, rejects: Rejects) -> Documents:
    return json.parse(file, piece, replace(settings, text_field=("text",), fields=("none",)), rejects)
