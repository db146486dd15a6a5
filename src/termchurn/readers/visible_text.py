"""The text that a browser would show of some HTML. The parser streams, and no tree is built."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from termchurn.inputs.faults import Fault

# A break, while the text is a str. Unicode sets this code point aside for such private use.
BREAK_MARK = "\uffff"
REFERENCE_START = re.compile(r"&(?=#?\w+;)")
# The parser searches all open elements for each stray end tag.
MOST_DEPTH = 10_000

BLOCK_TAGS = frozenset(
    re.findall(
        r"\w+",
        """address article aside blockquote br button caption center dd details dialog div dl dt fieldset figcaption
        figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol option p pre section select
        summary table td textarea th title tr ul""",
    )
)
UNSEEN_TAGS = frozenset(
    re.findall(r"\w+", "script style template iframe noembed noframes noscript datalist rt rp audio video canvas")
)
# Tooltips and descriptions in a drawing, and the source of a formula.
_UNSEEN_IN_DRAWINGS = frozenset(("title", "desc", "metadata", "annotation", "annotation-xml"))
# A page hides <html> or <body> only while it loads. The parser never closes the other, void, tags.
_NEVER_HIDING = frozenset(("html", "body", "embed", "source", "track", "wbr"))
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none(?!.*display\s*:)|visibility\s*:\s*hidden)", re.I | re.S)
# Where an end tag is optional, the start tags that imply it, and the elements inside which they do not.
_IMPLIED_ENDS = {
    "p": (BLOCK_TAGS - {"br", "button", "select", "textarea"}, {"button", "select"}),
    "li": ({"li"}, {"ul", "ol", "menu"}),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl"})),
    **dict.fromkeys(("td", "th"), ({"td", "th", "tr"}, {"table"})),
    "tr": ({"tr"}, {"table"}),
    **dict.fromkeys(("rt", "rp"), ({"rb", "rt", "rp"}, {"ruby"})),
}
# A browser breaks the line at these even if nothing is open, where the parser would join the words.
_LINE_ENDING_TAG = re.compile(r"</(?:p|br)\s*>", re.IGNORECASE)
# In a browser a paragraph closes the one before, with all that is open in it. The parser would nest them ever deeper.
# So does any block, which matters if it may be hidden: the end of a paragraph in it would close both.
_PARAGRAPH_START = re.compile(
    r"""<(?=(?:p|dialog)[\s>] | (?:article|aside|blockquote|details|dl|fieldset|figure|footer|form|header|main|menu|nav
    |ol|section|ul)\s[^<>]*?(?:hidden|none))""",
    re.IGNORECASE | re.VERBOSE,
)
# No tag in a <template> closes what is around it, and its end closes all in it. The parser does that for a <table>.
_TEMPLATE = re.compile(r"<(/?)template(?=[\s>])(?![^<>]*/>)", re.IGNORECASE)
# A browser reads <noscript> as raw text, so no tag in it stays open. The parser does that only for <noembed>.
_NOSCRIPT = re.compile(r"(</?)noscript(?=[\s/>])", re.IGNORECASE)
# The line ends let `^`, `$` and `.` in --ignore treat a block as a line.
_BLOCK_EDGE = f"\n{BREAK_MARK}\n"


@dataclass(frozen=True)
class Page:
    """`text` has a `BREAK_MARK` around each block, and its references are decoded."""

    text: str
    title: str

    def blocks(self) -> list[str]:
        # The tokeniser decodes references too, and must not decode what they stood for.
        blocks = REFERENCE_START.sub("&amp;", self.text).split(BREAK_MARK)
        return [block for block in map(str.strip, blocks) if block]


def shown_page(html: str) -> Page:
    from lxml import etree

    html = _PARAGRAPH_START.sub("</p><", _LINE_ENDING_TAG.sub(r"<br>\g<0>", html))
    html = _TEMPLATE.sub(lambda tag: "</table></template" if tag[1] else "<template><table", html)
    html = _NOSCRIPT.sub(r"\1noembed", html).replace("\0", " ")
    parser = etree.HTMLParser(target=_Screen(), encoding="utf-8", huge_tree=True)
    return etree.fromstring(html.encode(errors="replace"), parser)


def visible_blocks(html: str) -> list[str]:
    """The text of a page, between its breaks."""
    return shown_page(html).blocks()


class _Screen:
    """The parser's target. It is told of each start, end and text in turn, and keeps what is shown."""

    def __init__(self) -> None:
        self._shown: list[str] = []
        self._title: str | None = None
        self._depth = self._drawings = 0
        # The outermost hidden element that is open, its depth, and how many elements in it keep it from ending.
        self._hidden, self._hidden_depth, self._shields = "", 0, 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > MOST_DEPTH:
            raise Fault(f"this HTML nests over the limit of {MOST_DEPTH:,} elements deep. Close its tags.")
        if tag in ("svg", "math"):
            self._drawings += 1
        if self._hidden and not self._ends_hidden(tag):
            return
        if tag in UNSEEN_TAGS or (self._drawings and tag in _UNSEEN_IN_DRAWINGS) or _is_hidden(tag, attributes):
            self._hidden, self._hidden_depth, self._shields = tag, self._depth, 0
            return
        self._hidden = ""
        if tag in BLOCK_TAGS or (self._drawings and tag == "text"):
            self._shown.append(_BLOCK_EDGE)
        elif tag == "img":
            self._shown.append(" ")

    def _ends_hidden(self, tag: str) -> bool:
        """The parser misses an implied end tag if another element is still open before it."""
        self._shields += self._is_shield(tag)
        return self._hidden in _IMPLIED_ENDS and tag in _IMPLIED_ENDS[self._hidden][0] and not self._shields

    def _is_shield(self, tag: str) -> bool:
        return self._hidden in _IMPLIED_ENDS and (tag == "template" or tag in _IMPLIED_ENDS[self._hidden][1])

    def end(self, tag: str) -> None:
        if tag in ("svg", "math"):
            self._drawings -= 1
        if not self._hidden:
            if tag == "title" and self._title is None:
                self._title = "".join(self._shown).rpartition(BREAK_MARK)[2]
            if tag in BLOCK_TAGS or (self._drawings and tag == "text"):
                self._shown.append(_BLOCK_EDGE)
        elif self._depth == self._hidden_depth:
            self._hidden = ""
        elif self._shields:
            self._shields -= self._is_shield(tag)
        self._depth -= 1

    def data(self, text: str) -> None:
        if not self._hidden:
            self._shown.append(text)

    def close(self) -> Page:
        return Page("".join(self._shown), " ".join((self._title or "").split()))


def _is_hidden(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag == "dialog" and "open" not in attributes:
        return True
    if not attributes or tag in _NEVER_HIDING:
        return False
    if attributes.get("hidden", "until-found") != "until-found":
        return True
    return "style" in attributes and bool(_HIDING_STYLE.search(attributes["style"]))
