"""Turns an element of XML or SGML into a record: its text, and its attributes and children as fields."""

import html
import re
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from termchurn.inputs.faults import Fault
from termchurn.readers.filters import BLOCK_TAGS, BREAK_MARK
from termchurn.readers.kept_fields import MOST_VALUE_BYTES
from termchurn.settings import Settings

# The names are those of HTML, TEI, JATS and DocBook. A style may stand inside a word.
_STYLES = frozenset(
    re.split(",", "a,b,i,u,em,strong,span,sub,sup,hi,emph,sc,italic,bold,emphasis,supplied,unclear,ex,c,g")
)
# A name begins a word, and may have an ending after it.
_NAMES = frozenset(("name", "persname", "placename", "orgname", "rs"))
# In a <choice>, these stand beside what the source has.
_EDITORS_READINGS = frozenset(("corr", "reg", "expan"))
_WORDS = _NAMES | _EDITORS_READINGS | set(re.split(",", "w,pc,tok,token,word,lb,pb,mw,ref,num,sic,orig,abbr"))
# Stands for a line break inside a word, which XML cannot hold.
_JOIN_MARK = "\ufffe"
_BLOCKS = frozenset(re.split(",", f"{BLOCK_TAGS},l,lg,s,head,item,note,para,sp,speaker,stage,cell,row"))
_DEEPEST_FIELD = 4


def element_record(source: str, doctype: str, settings: Settings) -> dict[str, Any]:
    """Names are in lower case, and have no namespace prefix."""
    root = _tree(source, doctype)
    ignored = frozenset(map(_plain_name, settings.ignore_element))
    for parent in list(root.iter()) if ignored else ():
        for child in parent:
            if child.tag in ignored:
                child.text, child.attrib, child[:] = None, {}, []
    found = {path: _at(root, path) for path in settings.text_field}
    is_whole = settings.text_field == Settings.text_field and (
        _has_own_text(root) or not (found["text"] or "text" in root.attrib)
    )
    counted = {element for elements in found.values() for element in elements}
    record = _fields(root, counted, is_whole, _DEEPEST_FIELD)
    if is_whole:
        return record | {"text": _texts(root)}
    return record | {path: [_texts(element) for element in elements] for path, elements in found.items() if elements}


def without_prefixes(settings: Settings) -> Settings:
    """So that `--id-field dc:identifier` finds its field."""

    def plain(path: str) -> str:
        return ".".join(map(_plain_name, path.split("."))) if ":" in path else path

    return replace(settings, id_field=plain(settings.id_field))


def _plain_name(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _tree(source: str, doctype: str) -> Element:
    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = lambda name, attributes: builder.start(_plain_name(name), _attributes(attributes))
    parser.EndElementHandler = lambda name: builder.end(_plain_name(name))
    parser.CharacterDataHandler = builder.data
    parser.SkippedEntityHandler = lambda name, _: builder.data(html.unescape(f"&{name};"))
    is_swollen = False
    try:
        parser.Parse(doctype + source, True)
        root = builder.close()
    except expat.ExpatError as problem:
        is_swollen = "amplification" in str(problem)
        root = _Lenient().tree(source)
    if is_swollen or (doctype and _size(root) > 10 * len(source) + len(doctype)):
        raise Fault("this element's entities expand to over ten times its size. Check where the file came from.")
    return root


def _size(root: Element) -> int:
    return sum(map(len, root.itertext())) + sum(len(value) for inner in root.iter() for value in inner.attrib.values())


def _attributes(attributes: dict[str, Any]) -> dict[str, str]:
    return {_plain_name(name): value or "" for name, value in attributes.items() if not name.startswith("xmlns")}


class _Lenient(HTMLParser):
    """Reads what XML forbids and SGML corpora have: a bare `&` or `<`, unquoted attributes and unclosed tags."""

    CDATA_CONTENT_ELEMENTS = RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]

    def tree(self, source: str) -> Element:
        self._builder = TreeBuilder()
        self._open: list[str] = []
        self._counts = Counter[str]()
        self._builder.start("", {})
        try:
            self.feed(source)
            self.close()
        except AssertionError as problem:
            raise Fault(f"this element is neither XML nor SGML ({problem}). Mend it.") from None
        if not len(top := self._builder.close()):
            raise Fault("this element's tag is never closed. Mend it.")
        return top[0] if len(top) == 1 else top

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open.append(name := _plain_name(tag))
        self._counts[name] += 1
        self._builder.start(name, _attributes(dict(attrs)))

    def handle_endtag(self, tag: str) -> None:
        name, closed = _plain_name(tag), None
        while self._counts[name] and closed != name:
            self._builder.end(closed := self._open.pop())
            self._counts[closed] -= 1

    def handle_data(self, data: str) -> None:
        self._builder.data(data)

    def unknown_decl(self, data: str) -> None:
        self._builder.data(data.removeprefix("CDATA["))


def _at(root: Element, path: str) -> list[Element]:
    """The elements at a dotted path, whose first step may lie at any depth. None lies inside another."""
    first, *rest = map(_plain_name, path.split("."))
    found, pending = [], list(reversed(root))
    while pending:
        if (element := pending.pop()).tag == first:
            found.append(element)
        else:
            pending += reversed(element)
    for name in rest:
        found = [child for element in found for child in element if child.tag == name]
    return found or [root] * (root.tag == path.lower())


def _texts(root: Element) -> list[str]:
    """The text between its breaks. Two elements side by side never join their words."""
    parts: list[str] = []
    pending: list[Element | str] = [root]
    while pending:
        if isinstance(element := pending.pop(), str):
            parts.append(element)
            continue
        parts.append(element.text or "")
        is_running_text = len(element) and _has_own_text(element)
        for child in reversed(_counted_children(element)):
            if child.tag in ("lb", "cb", "pb") and child.get("break") == "no" and not (child.text or len(child)):
                pending += child.tail or "", _JOIN_MARK
                continue
            if child.tag in _STYLES or child.tag in _WORDS:
                edge = "" if is_running_text and child.tag in _STYLES else " "
            else:
                edge = " " if is_running_text and child.tag not in _BLOCKS else BREAK_MARK
            pending += child.tail or "", "" if is_running_text and child.tag in _NAMES else edge, child, edge
    return [text for text in map(str.strip, _rejoined("".join(parts)).split(BREAK_MARK)) if text]


def _rejoined(text: str) -> str:
    """Without each `_JOIN_MARK`, the white space around it, and a hyphen before it."""
    first, *rest = text.split(_JOIN_MARK)
    *broken, last = first, *map(str.lstrip, rest)
    return "".join(part.rstrip().removesuffix("-") for part in broken) + last


def _counted_children(element: Element) -> list[Element]:
    if element.tag != "choice" or _has_own_text(element):
        return list(element)
    return [child for child in element if child.tag not in _EDITORS_READINGS] or element[:1]


def _has_own_text(element: Element) -> bool:
    return any(text and not text.isspace() for text in (element.text, *(child.tail for child in element)))


def _fields(element: Element, counted: set[Element], is_whole: bool, depth: int) -> dict[str, Any]:
    """Its attributes and children. Where all of it is the text, children that look like prose are no fields."""
    children: dict[str, list[Any]] = {}
    for child in element if depth and not _has_own_text(element) else ():
        if child not in counted:
            children.setdefault(child.tag, []).append(child)
    fields: dict[str, Any] = {}
    for name, alike in children.items():
        if is_whole and (len(alike) > 1 or name in _BLOCKS - {"title"}):
            continue
        inner = [_fields(child, counted, is_whole, depth - 1) for child in alike]
        texts = [" ".join(_texts(child)) for child in alike if _has_own_text(child)]
        if texts and not (is_whole and len(texts[0]) > MOST_VALUE_BYTES // 4):
            fields[name] = texts if len(alike) > 1 else texts[0]
        for key in dict.fromkeys(key for found in inner for key in found):
            values = [found[key] for found in inner if key in found]
            fields[f"{name}.{key}"] = values if len(alike) > 1 else values[0]
    return fields | element.attrib
