"""Web pages: the text that a browser would show."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from termchurn.inputs.decoding import decoded, open_text
from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.filters import visible_blocks
from termchurn.readers.prose import text
from termchurn.readers.prose.division import Prose, cut_whole, read_prose
from termchurn.settings import Settings

_CHARSET = re.compile(rb"""<meta[^<>]+charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_TITLE = re.compile(r"<title\b[^<>]*(?<!/)>.{0,2000}?</title>", re.IGNORECASE | re.DOTALL)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    # That flag removes the markup later, from each document of the source.
    if settings.markup == "html":
        return text.cut(file, settings, piece_bytes, limit)
    return cut_whole(file, open_text(file, settings.encoding, _CHARSET)[1], settings, limit)


def parse(file: InputFile, piece: Piece[str | None], settings: Settings, rejects: Rejects) -> Documents:
    if settings.markup == "html":
        return text.parse(file, piece, settings, rejects)
    return read_prose(piece, settings, rejects, lambda page: _prose(decoded(page, 1, settings.encoding)))


def _prose(page: str) -> Prose:
    title = _TITLE.search(page, 0, 1 << 16)
    return visible_blocks(page), {"title": title and " ".join(LexborHTMLParser(title[0]).text().split())}
