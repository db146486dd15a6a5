"""Documents that came from Python, which `gather` has written as JSON lines. The flags for files do not apply."""

from collections.abc import Iterator
from dataclasses import replace

from termchurn.errors import InputError
from termchurn.settings import Settings
from termchurn.text.readers.faults import Rejects
from termchurn.text.readers.formats import json
from termchurn.text.readers.model import Documents, Format, InputFile, Piece

FORMAT = Format(unit="item")


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    if settings.group_by:
        raise InputError("Strings have no fields for group_by. Pass a Polars DataFrame with a text column instead.")
    return json.cut(file, Settings(), piece_bytes, limit)


def parse(file: InputFile, piece: Piece[str], settings: Settings, rejects: Rejects) -> Documents:
    return json.parse(file, piece, replace(settings, text_field=("text",), fields=("none",)), rejects)
