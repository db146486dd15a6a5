"""XML and SGML. A document is each element that `--records` names, each item of a feed or a dump, or else the root."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from termchurn.inputs.decoding import decoded, open_text
from termchurn.inputs.faults import Fault, Rejects, listing, quoted
from termchurn.inputs.files import Documents, InputFile, Piece, Unreadable
from termchurn.readers.contract import Record
from termchurn.readers.markup.element_trees import element_tree, plain_name
from termchurn.readers.markup.xml_records import check_is_one_document, element_record
from termchurn.readers.packing import Item, pack, read_packed
from termchurn.readers.sections import split_at
from termchurn.settings import Settings

_ENCODING = re.compile(rb"""\A<\?xml[^<>]+encoding\s*=\s*["']([\w-]+)""")
_DOCTYPE = r"<!DOCTYPE[^<>\[]*(?:\[.*?(?:\]\s*+>|(\Z))|>)"
# A comment, a processing instruction or a doctype. A group matches if it is never closed.
_ASIDE = re.compile(rf"<!--.*?(?:-->|(\Z))|<\?.*?(?:\?>|(\Z))|{_DOCTYPE}".encode(), re.DOTALL | re.IGNORECASE)
_NAME = re.compile(rb"<([^\s<>/!?]+)")
_EMPTY_ELEMENT = re.compile(r"""<(?:[^"'>]|"[^"]*"|'[^']*')*+(?<=/)>""")
# As a tree, an element takes about ten times its size.
_TREE_WEIGHT = 4
# The roots of well-known collections, and the element that is a document in each.
_FEEDS = {"rss": "item", "rdf": "item", "feed": "entry"}
_COLLECTIONS = _FEEDS | {"mediawiki": "page", "teicorpus": "tei", "oai-pmh": "record", "pmc-articleset": "article"}


@dataclass(frozen=True)
class Prolog:
    """What the start of a file says about all of its elements. `doctype` is empty unless it declares entities."""

    doctype: str
    root: str


class _Edges:
    """Finds where the outermost elements of one name start and end, outside comments and CDATA."""

    def __init__(self, name: str) -> None:
        tag = rf"(?:[\w.-]+:)?{re.escape(name)}"
        # An opening tag is taken up to the next `<`, since its attributes may hold `>`.
        self.pattern = re.compile(
            rf"<(?:!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z)|(?P<open>{tag})(?=[\s/>])[^<]{{0,1000000}}|(?P<close>/{tag})\s*>)",
            re.DOTALL | re.IGNORECASE,
        )
        self.depth = 0

    def places(self, match: re.Match[str]) -> list[int]:
        if match["open"]:
            if empty := _EMPTY_ELEMENT.match(match[0]):
                return [] if self.depth else [match.start(), match.start() + empty.end()]
            self.depth += 1
            return [match.start()] * (self.depth == 1)
        if match["close"] and self.depth:
            self.depth -= 1
            return [match.end()] * (self.depth == 0)
        return []


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    head, blocks = open_text(file, settings.encoding, _ENCODING)
    names = [name.decode(errors="replace") for name in dict.fromkeys(_NAME.findall(_without_asides(head)))]
    if not names:
        if _without_asides(head).strip():
            raise Fault("the file has no element, so it is not XML. Check --format.")
        return iter(())
    doctype = re.search(_DOCTYPE, head.decode(errors="replace"), re.DOTALL)
    entities = doctype[0] if doctype and "<!ENTITY" in doctype[0] else ""
    root = plain_name(names[0])
    known = _COLLECTIONS.get(root, "")
    records = settings.records or (known if known in map(plain_name, names) else None)
    elements = _elements(blocks, names, records, limit // _TREE_WEIGHT)
    return pack(elements, piece_bytes, limit, context=Prolog(entities, root))


def _without_asides(data: bytes) -> bytes:
    return _ASIDE.sub(lambda aside: aside[0] if aside.lastindex else b"", data)


def _elements(blocks: Iterator[bytes], names: list[str], records: str | None, limit: int) -> Iterator[Item]:
    root = names[0]
    edges = _Edges(name := records or root)
    remedy = "XML has a quarter of the usual limit. Name the element that is a document with --records"
    sections = split_at(blocks, edges.pattern, limit, remedy, edges.places)
    # Sections take turns: what lies between two elements, and an element.
    for is_element, section in zip(itertools.cycle((False, True)), sections):
        content = section.content()
        if is_element:
            # An element is yielded only when the next section shows that it was closed.
            last_line, element = section.line, content
            continue
        if section.match:
            yield last_line, element
        if not records and (isinstance(content, Unreadable) or _without_asides(content).strip(b" \t\n\xef\xbb\xbf")):
            yield (
                section.line,
                Unreadable(f"what follows is outside any <{root}>. Name the documents' element with --records."),
            )
    if edges.depth:
        raise Fault(
            f"this <{name}> has no </{name}>, so the file is truncated or broken. Fetch it again.", section.line
        )
    if not section.match:
        raise Fault(f"there is no element {quoted(name)}. Give --records one of: {listing(names)}.")
    is_enclosed = not edges.pattern.match(f"<{root}>")
    if is_enclosed and isinstance(content, bytes) and f"</{root}".lower().encode() not in content.lower():
        raise Fault(f"<{root}> is never closed, so the file is cut short. Fetch it again.", section.last_line)


def parse(file: InputFile, piece: Piece[Prolog], settings: Settings, rejects: Rejects) -> Documents:
    prolog = piece.context

    def record(data: bytes, line: int) -> Record:
        element = element_tree(decoded(data, line, settings.encoding), prolog.doctype)
        if not settings.records and element.tag == prolog.root:
            check_is_one_document(element)
        return element_record(element, prolog.root in _FEEDS, settings)

    # So that `--id-field dc:identifier` finds its field.
    steps = settings.id_field.split(".")
    id_field = ".".join(map(plain_name, steps)) if ":" in settings.id_field else settings.id_field
    return read_packed(piece, replace(settings, id_field=id_field), rejects, record)
