"""The text of an XML element, with a break, a space or nothing where an inner element starts or ends."""

import re
from xml.etree.ElementTree import Element

from termchurn.readers.visible_text import BLOCK_TAGS, BREAK_MARK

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
BLOCKS = BLOCK_TAGS | set(re.split(",", "l,lg,s,head,item,note,para,sp,speaker,stage,cell,row"))
# Elements that give the same thing in several forms, and the forms that do not count. The last two hold formulas.
_SECOND_FORMS = {"choice": _EDITORS_READINGS, "alternatives": {"tex-math"}, "semantics": {"annotation"}}


def element_texts(root: Element) -> list[str]:
    """The text between its breaks. Two elements side by side never join their words."""
    if not len(root):
        return [text] if (text := (root.text or "").strip()) else []
    parts: list[str] = []
    pending: list[Element | str] = [root]
    while pending:
        if isinstance(element := pending.pop(), str):
            parts.append(element)
            continue
        parts.append(element.text or "")
        is_running_text = len(element) and has_own_text(element)
        for child in reversed(_counted_children(element)):
            if child.tag in ("lb", "cb", "pb") and child.get("break") == "no" and not (child.text or len(child)):
                pending += child.tail or "", _JOIN_MARK
                continue
            if child.tag in _STYLES or child.tag in _WORDS:
                edge = "" if is_running_text and child.tag in _STYLES else " "
            else:
                edge = " " if is_running_text and child.tag not in BLOCKS else BREAK_MARK
            pending += child.tail or "", "" if is_running_text and child.tag in _NAMES else edge, child, edge
    return [text for text in map(str.strip, _rejoined("".join(parts)).split(BREAK_MARK)) if text]


def _rejoined(text: str) -> str:
    """Without each `_JOIN_MARK`, the white space around it, and a hyphen before it."""
    first, *rest = text.split(_JOIN_MARK)
    *broken, last = first, *map(str.lstrip, rest)
    return "".join(part.rstrip().removesuffix("-") for part in broken) + last


def _counted_children(element: Element) -> list[Element]:
    if has_own_text(element):
        return list(element)
    if element.tag in ("svg", "defs", "head"):
        return [child for child in element if child.tag not in ("style", "script")]
    if second_forms := _SECOND_FORMS.get(element.tag):
        return [child for child in element if child.tag not in second_forms] or element[:1]
    return list(element)


def has_own_text(element: Element) -> bool:
    if element.text and not element.text.isspace():
        return True
    return any(child.tail and not child.tail.isspace() for child in element)
