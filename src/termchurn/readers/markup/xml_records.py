"""Turns an element of XML or SGML into a record: its text, and its attributes and children as fields."""

import itertools
from collections import Counter
from collections.abc import Callable
from xml.etree.ElementTree import Element

from termchurn.inputs.faults import Fault
from termchurn.readers.contract import Record
from termchurn.readers.ignoring import without_matches
from termchurn.readers.kept_fields import MOST_VALUE_BYTES
from termchurn.readers.markup.element_texts import BLOCKS, element_texts, has_own_text
from termchurn.readers.markup.element_trees import plain_name
from termchurn.readers.visible_text import visible_blocks
from termchurn.settings import Settings

_DEEPEST_FIELD = 4
_PARAGRAPHS = ("p", "para")
_FIGURES = ("figure", "fig", "chart", "diagram", "graphic", "image", "img", "caption", "legend")
_USUAL_RECORDS = ("row", "record", "item", "entry", "doc", "document", "article", "post", "message", "review")
_USUAL_LISTS = ("root", "data", "dataset", "export", "dump", "results", "catalog", "collection", "corpus")
_PARTS_OF_A_TEXT = ("page", "chapter", "section", "paragraph", "sentence", "line", "verse", "word", "token")
# Where an item of RSS and an entry of Atom have their text, from the fullest form on.
_FEED_BODIES = {"item": ("encoded", "description"), "entry": ("content", "summary", "description")}


def element_record(root: Element, is_in_feed: bool, settings: Settings) -> Record:
    ignored = frozenset(map(plain_name, settings.ignore_element))
    for parent in list(root.iter()) if ignored else ():
        for child in parent:
            if child.tag in ignored:
                child.text, child.attrib, child[:] = None, {}, []
    found = {path: _at(root, path) for path in settings.text_field}
    if settings.text_field == Settings.text_field:
        if is_in_feed and root.tag in _FEED_BODIES:
            return _feed_record(root, keeps_markup=settings.markup == "html")
        if not _has_text_field(root, found["text"]):
            return _whole_record(root, settings)
    counted = {element for elements in found.values() for element in elements}
    texts = {path: _text_of(elements) for path, elements in found.items() if elements}
    return _fields(root, lambda alike: [child for child in alike if child not in counted]) | texts


def _text_of(elements: list[Element]) -> str | list[str]:
    """A single string is much quicker to read than a list."""
    texts = [text for element in elements for text in element_texts(element)]
    return texts[0] if len(texts) == 1 else texts


def check_is_one_document(root: Element) -> None:
    """Refuse an element that is plainly a list of records. As one document, it would make df meaningless."""
    holder = root
    while len(holder) == 1 and not has_own_text(holder):
        holder = holder[0]
    structured = [child.tag for child in holder if len(child) or child.attrib]
    if len(structured) < 2 or holder.tag == "list" or has_own_text(holder):
        return
    [(name, count)] = Counter(structured).most_common(1)
    is_plural = holder.tag.startswith(name.removesuffix("y")) and holder.tag.endswith(("s", "set", "list"))
    is_listed = (is_plural or holder.tag in _USUAL_LISTS) and name not in BLOCKS and name not in _PARTS_OF_A_TEXT
    if (is_listed or name in _USUAL_RECORDS) and 2 * count > len(holder):
        remedy = f"Give --records {name}, or --records {root.tag} to count it as one document."
        raise Fault(f"<{holder.tag}> is a list of <{name}>. {remedy}", flags=("--records", name))


def _has_text_field(root: Element, texts: list[Element]) -> bool:
    """Whether what is named `text` is the document's text, and not a label in a drawing or beside its prose."""
    if has_own_text(root) or not texts:
        return "text" in root.attrib and not has_own_text(root)
    pending = [root]
    while pending:
        element = pending.pop()
        if element.tag in ("text", "teiheader", "standoff"):
            continue
        could_be_prose = element.tag in _PARAGRAPHS or element.find("text") is not None
        has_labels = element is not root and element.tag in _FIGURES and element.find(".//text") is not None
        if element.tag == "svg" or has_labels or (could_be_prose and has_own_text(element)):
            return False
        pending += element
    return True


def _whole_record(root: Element, settings: Settings) -> Record:
    """The whole element is the text. Children that look like prose give no fields, and --ignore applies to others."""

    def single(alike: list[Element]) -> list[Element]:
        is_prose = len(alike) > 1 or (alike[0].tag in BLOCKS and alike[0].tag != "title")
        return [] if is_prose else alike

    def short(text: str) -> str | None:
        return without_matches(text, settings.ignore) if len(text) <= MOST_VALUE_BYTES // 4 else None

    fields = _fields(root, single, short)
    # With no `text`, the error suggests the attribute that holds the words.
    if root.text is None and not len(root) and any(value.count(" ") > 1 for value in root.attrib.values()):
        return fields
    return fields | {"text": _text_of([root])}


def _feed_record(item: Element, keeps_markup: bool) -> Record:
    """The title and one form of the body, which is usually HTML. Jira's feed also has the comments."""
    forms = [form for name in _FEED_BODIES[item.tag] for form in item.findall(name) or _at(item, name)]
    body = itertools.islice((form for form in forms if element_texts(form)), 1)
    texts: list[str] = []
    for element in [*item.findall("title")[:1], *body, *item.findall("comments/comment")]:
        is_html = element.get("type") == "html" or (item.tag == "item" and element.tag != "title")
        for text in element_texts(element):
            texts += visible_blocks(text) if is_html and not keeps_markup else [text]
    unlisted = {*forms, *item.iter("comment")}
    fields = _fields(item, lambda alike: [child for child in alike if child not in unlisted])
    return {"id": fields.get("guid") or fields.get("link")} | fields | {"text": texts}


def _at(root: Element, path: str) -> list[Element]:
    """The elements at a dotted path, whose first step may lie at any depth. None lies inside another."""
    first, *rest = map(plain_name, path.split("."))
    found, pending = [], list(reversed(root))
    while pending:
        if (element := pending.pop()).tag == first:
            found.append(element)
        else:
            pending += reversed(element)
    for name in rest:
        found = [child for element in found for child in element if child.tag == name]
    return found or [root] * (root.tag == path.lower())


def _fields(
    element: Element,
    chosen: Callable[[list[Element]], list[Element]],
    value_of: Callable[[str], str | None] = str,
    depth: int = _DEEPEST_FIELD,
) -> Record:
    """Its attributes, and those of its children of each name that are `chosen`. Several of a name give a list."""
    if not len(element) or not depth or has_own_text(element):
        return dict(element.attrib)
    children: dict[str, list[Element]] = {}
    for child in element:
        children.setdefault(child.tag, []).append(child)
    fields: Record = {}
    for name, named in children.items():
        lists: dict[str, list[object]] = {}
        for child in (alike := chosen(named)):
            if has_own_text(child) and (value := value_of(" ".join(element_texts(child)))):
                lists.setdefault(name, []).append(value)
            for key, inner in _fields(child, chosen, value_of, depth - 1).items():
                lists.setdefault(f"{name}.{key}", []).append(inner)
        fields |= {key: values if len(alike) > 1 else values[0] for key, values in lists.items()}
    return fields | element.attrib
