"""The last step for every format: `--markup html` and `--ignore`."""

import re
from dataclasses import replace

import stringzilla

from termchurn.inputs.files import Documents
from termchurn.readers.field_paths import TEXT_BREAK
from termchurn.settings import Settings
from termchurn.tokens.texts import Texts

# A break, while the text is a str. Unicode sets this code point aside for such private use.
BREAK_MARK = "\uffff"

BLOCK_TAGS = (
    "address,article,aside,blockquote,br,button,caption,center,dd,details,dialog,div,dl,dt,fieldset,figcaption,figure,"
    "footer,form,h1,h2,h3,h4,h5,h6,header,hgroup,hr,legend,li,main,menu,nav,ol,option,p,pre,section,select,summary,"
    "table,td,textarea,th,title,tr,ul"
)
UNSEEN_TAGS = ["script", "style", "template", "iframe", "noembed", "noframes"]
_CLOSING_TAG = re.compile(
    f"</(?:{BLOCK_TAGS.replace(',', '|')}|a|b|body|code|em|font|html|i|script|span|strong|style|sub|sup|u)>".encode(),
    re.IGNORECASE,
)
# Outside a table, an HTML parser drops these tags without a trace, and the words on both sides would run together.
_TABLE_PART = re.compile(r"</?(?:td|th|tr|caption)[\s>]", re.IGNORECASE)
# XHTML may close these at once. An HTML parser would take the rest of the page for their content.
_SELF_CLOSED = re.compile(rf"<({'|'.join(UNSEEN_TAGS)}|title|textarea)(?:\s[^<>]*)?/>", re.IGNORECASE)
REFERENCE_START = re.compile(r"&(?=#?\w+;)")


def cleaned(documents: Documents, settings: Settings, rejects: list[tuple[int, str]]) -> Documents:
    texts, html = documents.texts, settings.markup == "html"
    if html or settings.ignore:
        patterns = [re.compile(pattern, re.MULTILINE) for pattern in settings.ignore]
        texts = Texts.of(
            [
                TEXT_BREAK.join([_clean(part, html, patterns) for part in texts[at].split(TEXT_BREAK)])
                for at in range(len(texts))
            ]
        )
    tagged = 0 if html else _count_tagged(texts)
    return replace(documents, texts=texts, rejects=rejects, tagged=tagged)


def _clean(part: bytes, html: bool, patterns: list[re.Pattern[str]]) -> bytes:
    text = part.decode().replace("\r\n", "\n").replace("\r", "\n")
    if html := html and ("<" in text or "&" in text):
        text = visible_text(text)
    for pattern in patterns:
        text = pattern.sub(lambda found: BREAK_MARK if found[0] else "", text)
    if html:
        # References are decoded by now, and the tokeniser must not decode what they spelt.
        text = REFERENCE_START.sub("&amp;", text)
    return text.encode().replace(BREAK_MARK.encode(), TEXT_BREAK)


def visible_blocks(html: str) -> list[str]:
    """The text of a page, between its breaks."""
    blocks = REFERENCE_START.sub("&amp;", visible_text(html)).split(BREAK_MARK)
    return [block for block in map(str.strip, blocks) if block]


def visible_text(html: str) -> str:
    from selectolax.lexbor import LexborHTMLParser

    if "<table" not in html.lower():
        html = _TABLE_PART.sub(r"<br>\g<0>", html)
    tree = LexborHTMLParser(_SELF_CLOSED.sub(r"<\1></\1>", html).replace("\0", " "))
    tree.strip_tags(UNSEEN_TAGS)
    # The line ends let `^`, `$` and `.` in --ignore treat a block as a line.
    edge = f"\n{BREAK_MARK}\n"
    for block in tree.css(BLOCK_TAGS):
        block.insert_before(edge)
        block.insert_after(edge)
    for picture in tree.css("img"):
        picture.insert_before(" ")
    return tree.root.text() if tree.root else ""


def _count_tagged(texts: Texts) -> int:
    data, count, at = texts.data.data, 0, 0
    while at < len(data) and (at := stringzilla.find(data, b"</", at)) >= 0:
        end = int(texts.offsets[texts.offsets.searchsorted(at, "right")])
        count += bool(_CLOSING_TAG.search(data, at, end))
        at = end
    return count
