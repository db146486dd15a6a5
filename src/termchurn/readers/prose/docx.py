"""Word documents: the body with its tables and text boxes, then the notes. Tracked changes count as accepted."""

import codecs
import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from termchurn.inputs.decoding import marked_encoding
from termchurn.inputs.faults import Rejects, damaged
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.inputs.streams import raw_blocks
from termchurn.readers.contract import LeftOut, Prose
from termchurn.readers.mail.body import Body
from termchurn.readers.mail.mime import parse_message
from termchurn.readers.office import check_package
from termchurn.readers.packing import cut_whole
from termchurn.readers.prose.division import read_prose
from termchurn.readers.prose.word_styles import Styles, attribute
from termchurn.readers.visible_text import visible_blocks
from termchurn.settings import Settings

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# What was deleted or moved away, a text box's copy for older readers, a reading aid, and the definitions of tab stops.
_UNSEEN = frozenset(("del", "moveFrom", "Fallback", "rt", "pPr"))
# The kinds of linked part that may hold words, and are not read.
_UNREAD = {
    "chart": "a chart",
    "diagramData": "a SmartArt diagram",
    "oleObject": "an embedded file",
    "package": "an embedded file",
    "subDocument": "a linked subdocument",
}
# XML cannot hold a form feed.
_PARAGRAPH_EDGE = "\f"
_DAMAGE = (zipfile.BadZipFile, zlib.error, etree.LxmlError, EOFError, KeyError, OSError, RuntimeError, ValueError)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    for piece in cut_whole(raw_blocks(file), limit):
        # As a tree, the XML takes about ten times its size.
        check_package(file, io.BytesIO(piece.data), settings, limit, xml_weight=4)
        yield piece


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    def prose(data: bytes) -> Prose:
        try:
            return _Document(zipfile.ZipFile(io.BytesIO(data))).prose()
        except _DAMAGE as problem:
            raise damaged("a Word document", problem) from None

    return read_prose(piece, settings, rejects, prose)


class _Link(NamedTuple):
    """From one part of the file to another. `kind` is the last word of its type, which Strict files share."""

    kind: str
    part: str


class _Document:
    def __init__(self, package: zipfile.ZipFile) -> None:
        self._package = package
        self._outer_parts = dict(self._links_of("").values())
        self._main = self._outer_parts["officeDocument"]
        self._links = self._links_of(self._main)
        self._parts = dict(self._links.values())
        self._styles = Styles(self._tree(self._parts["styles"]) if "styles" in self._parts else None)
        self._unread = [_UNREAD[link.kind] for link in self._links.values() if link.kind in _UNREAD]
        self._inserted: set[str] = set()

    def prose(self) -> Prose:
        if (body := self._tree(self._main).find("{*}body")) is None:
            raise ValueError("it has no body")
        notes = [self._tree(self._parts[kind]) for kind in ("footnotes", "endnotes") if kind in self._parts]
        text = "".join(part for root in (body, *notes) for part in self._texts(root, False))
        if "comments" in self._parts and len(self._tree(self._parts["comments"])):
            self._unread.append("the comments")
        fields = {}
        if "core-properties" in self._outer_parts:
            about = self._tree(self._outer_parts["core-properties"]).findtext
            fields = {"title": about("{*}title"), "author": about("{*}creator"), "date": about("{*}created")}
        left_out = [LeftOut(f"a part of the document is not read: {part}.") for part in self._unread]
        return Prose(text.split(_PARAGRAPH_EDGE), fields, left_out)

    def _tree(self, part: str) -> etree._Element:
        return etree.fromstring(self._package.read(part), etree.XMLParser(resolve_entities=False))

    def _links_of(self, part: str) -> dict[str, _Link]:
        folder, name = posixpath.split(part)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")) not in self._package.namelist():
            return {}
        return {
            link.attrib["Id"]: _Link(
                link.attrib["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, unquote(link.attrib["Target"]))).lstrip("/"),
            )
            for link in self._tree(listing).iterchildren("{*}Relationship")
        }

    def _texts(self, element: etree._Element, in_hidden_paragraph: bool) -> Iterator[str]:
        for child in element.iterchildren("{*}*"):
            name = child.tag.rpartition("}")[2]
            if name == "t":
                yield child.text or ""
            elif name in _CHARACTERS:
                yield _CHARACTERS[name]
            elif name == "p":
                inner = self._texts(child, self._styles.hide_paragraph(child))
                yield "".join([_PARAGRAPH_EDGE, *inner, _PARAGRAPH_EDGE])
            elif name == "altChunk":
                yield _PARAGRAPH_EDGE.join(["", *self._inserted_paragraphs(attribute(child, "id") or ""), ""])
            elif name not in _UNSEEN and not (name == "r" and self._styles.hide_run(child, in_hidden_paragraph)):
                yield from self._texts(child, in_hidden_paragraph)

    def _inserted_paragraphs(self, link: str) -> list[str]:
        """A generator of reports may insert a file of another format, which Word converts on opening."""
        part = self._links[link].part if link in self._links else ""
        extension = part.rpartition(".")[2].lower()
        if extension not in ("htm", "html", "xhtml", "mht", "mhtml", "txt") or part in self._inserted:
            self._unread.append("an inserted file (altChunk). Save the document again in Word")
            return []
        self._inserted.add(part)
        data = self._package.read(part)
        if extension.startswith("mht"):
            return Body(parse_message(data), "utf-8").texts
        text = data.removeprefix(codecs.BOM_UTF8).decode(marked_encoding(data, "utf-8"), "replace")
        return text.splitlines() if extension == "txt" else visible_blocks(text)
