"""Documents that came from Python, which `gather` has written as JSON lines. The flags for files do not apply."""

from collections.abc import Iterator
from dataclasses import replace

from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.json import json
from termchurn.settings import Settings


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return json.cut(file, Settings(), piece_bytes, limit)


def parse(file: InputFile, piece: Piece[str], settings: Settings, rejects: Rejects) -> Documents:
    return json.parse(file, piece, replace(settings, text_field=("text",), fields=("none",)), rejects)
