"""Web pages: the text that a browser would show."""

import re
from collections.abc import Iterator

from termchurn.inputs.decoding import decoded, open_text
from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.contract import Prose
from termchurn.readers.packing import cut_whole
from termchurn.readers.prose import text
from termchurn.readers.prose.division import read_prose
from termchurn.readers.visible_text import shown_page
from termchurn.settings import Settings

_CHARSET = re.compile(rb"""<meta[^<>]+charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    # With --markup html, the source is divided as plain text, and each document loses its markup later.
    if settings.markup == "html":
        return text.cut(file, settings, piece_bytes, limit)
    return cut_whole(open_text(file, settings.encoding, _CHARSET)[1], limit)


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    def prose(data: bytes) -> Prose:
        page = shown_page(decoded(data, 1, settings.encoding))
        return Prose(page.blocks(), {"title": page.title})

    if settings.markup == "html":
        return text.parse(file, piece, settings, rejects)
    return read_prose(piece, settings, rejects, prose)
