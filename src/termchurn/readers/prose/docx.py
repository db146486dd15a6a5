"""Word documents: the body with its tables and text boxes, then the notes. Tracked changes count as accepted."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml

from termchurn.inputs.faults import Rejects, damaged
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.inputs.streams import raw_blocks
from termchurn.readers.office import check_package
from termchurn.readers.prose.division import Prose, cut_whole, read_prose
from termchurn.settings import Settings

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# What was deleted or moved away, a text box's copy for older readers, a reading aid, and the definitions of tab stops.
_UNSEEN = frozenset(("del", "moveFrom", "Fallback", "rt", "pPr"))


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    for piece in cut_whole(file, raw_blocks(file), settings, limit):
        # As a tree, the XML takes about ten times its size.
        check_package(file, io.BytesIO(piece.data), settings, limit, xml_weight=4)
        yield piece


def parse(file: InputFile, piece: Piece[str | None], settings: Settings, rejects: Rejects) -> Documents:
    return read_prose(piece, settings, rejects, _prose)


def _prose(data: bytes) -> Prose:
    try:
        document = docx.Document(io.BytesIO(data))
        links = document.part.rels.values()
        notes = [
            parse_xml(link.target_part.blob) for link in links if link.reltype.endswith(("/footnotes", "/endnotes"))
        ]
        # Asked for properties that a file lacks, the library would invent some.
        is_described = any(link.reltype.endswith("/core-properties") for link in document.part.package.rels.values())
        about = document.core_properties
        fields = {"title": about.title, "author": about.author, "date": about.created}
    # Damage surfaces as whatever the zip reader, the XML parser or a lookup raises.
    except Exception as problem:
        raise damaged("a Word document", problem) from None
    text = "".join(part for root in (document.element, *notes) for part in _texts(root))
    return text.split("\f"), fields if is_described else dict.fromkeys(fields)


def _texts(element: Any) -> Iterator[str]:
    """Its text, with a form feed, which XML cannot hold, around each paragraph."""
    for child in element.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name == "t":
            yield child.text or ""
        elif name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name == "p":
            yield from ("\f", *_texts(child), "\f")
        elif name not in _UNSEEN and not (name == "r" and _is_hidden(child)):
            yield from _texts(child)


def _is_hidden(run: Any) -> bool:
    mark = run.find("{*}rPr/{*}vanish")
    return mark is not None and {"0", "false", "off"}.isdisjoint(mark.attrib.values())
