"""Parses an element of XML or SGML. In the tree, names are in lower case and have no namespace prefix."""

import functools
import html
import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from termchurn.inputs.faults import Fault
from termchurn.readers.visible_text import MOST_DEPTH

# Each field's name repeats those of the elements around it.
MOST_NAME_CHARACTERS = 200
# What entities may add to any element, however short it is.
_BOILERPLATE_CHARACTERS = 10_000

# HTML has rules of its own for <title>, <body> and others. This prefix hides such tags from the parser.
_TAG_PREFIX = "x:"
# The rules for <p>, <li> and <br> do suit SGML, which leaves their end tags out.
_TAG_START = re.compile(r"(</?)(?=[^\W\d])(?!(?:p|li|br)[\s/>])", re.IGNORECASE)
# Wire services mark the parts of a story with control characters.
_CONTROL = re.compile(r"&#(?:[12]?\d|3[01]);")
_COMMENT_OR_ENTITY = re.compile(
    r"""<!--.*?(?:-->|\Z)|<!ENTITY\s++([^\s%]++)\s++(?:"[^"]*+"|'[^']*+'|[^"'<>])*+>""", re.S
)
_REFERENCE = re.compile(r"&([^\s&#;]++);")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


@functools.lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    return name.rpartition(":")[2].lower()


class _Builder:
    """The target of both parsers."""

    def __init__(self) -> None:
        self._tree, self._depth = TreeBuilder(), 0
        self.data, self.close = self._tree.data, self._tree.close

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise Fault(f"this element nests over the limit of {MOST_DEPTH:,} deep. Close its tags.")
        if len(name) > MOST_NAME_CHARACTERS:
            raise Fault(f"an element's name is over the limit of {MOST_NAME_CHARACTERS} characters. Shorten it.")
        plain = {plain_name(key): value for key, value in attributes.items() if not key.startswith("xmlns")}
        self._tree.start(plain_name(name), plain)

    def end(self, name: str) -> None:
        self._depth -= 1
        self._tree.end(plain_name(name))


def element_tree(source: str, doctype: str) -> Element:
    doctype = doctype and _needed_doctype(source, _entity_declarations(doctype))
    builder, parser = _Builder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.SkippedEntityHandler = lambda name, _: builder.data(html.unescape(f"&{name};"))
    expands_too_far = False
    try:
        parser.Parse(doctype + source, True)
        root = builder.close()
    except expat.ExpatError as problem:
        expands_too_far = "amplification" in str(problem)
        root = _sgml_tree(source)
    if expands_too_far or (doctype and _size(root) > 10 * len(source) + _BOILERPLATE_CHARACTERS):
        raise Fault("this element's entities expand to over ten times its size. Check where the file came from.")
    return root


@functools.lru_cache(maxsize=1)
def _entity_declarations(doctype: str) -> dict[str, str]:
    return {found[1]: found[0] for found in reversed(list(_COMMENT_OR_ENTITY.finditer(doctype))) if found[1]}


def _needed_doctype(source: str, declarations: Mapping[str, str]) -> str:
    """Each element is parsed alone, so it gets only the entities that it uses, and those that they use."""
    texts = [source]
    needed: dict[str, str] = {}
    for text in texts:
        for name in _REFERENCE.findall(text):
            if name in declarations and name not in needed:
                needed[name] = declarations[name]
                texts.append(needed[name])
    # With an external subset, which is never fetched, Expat leaves an unknown entity to its handler.
    return f'<!DOCTYPE a SYSTEM "none" [{"".join(needed.values())}]>' if needed else ""


def _sgml_tree(source: str) -> Element:
    """lxml's HTML parser reads a bare `&` or `<`, unquoted attributes and unclosed tags.

    Its XML parser, with `recover`, drops words at the first three.
    """
    from lxml import etree

    source = _CDATA.sub(lambda section: html.escape(section[1]), source)
    source = _TAG_START.sub(rf"\1{_TAG_PREFIX}", _CONTROL.sub(" ", source))
    parser = etree.HTMLParser(target=_Builder(), encoding="utf-8", huge_tree=True)
    body: Element = etree.fromstring(f"<body>{source}".encode(), parser)[0]
    if not len(body):
        raise Fault("this element's tag is never closed. Fix the file, and run again.")
    return body[0] if len(body) == 1 and not (body[0].tail or "").strip() else body


def _size(root: Element) -> int:
    return sum(map(len, root.itertext())) + sum(len(value) for inner in root.iter() for value in inner.attrib.values())
