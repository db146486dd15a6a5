"""Web archives. A document is a page that was fetched, or in a WET file its extracted text."""

import codecs
import contextlib
import io
import logging
import re
from collections import OrderedDict
from collections.abc import Iterator
from typing import Any

import orjson
import pyarrow as pa
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from termchurn.inputs.decoding import declared_encoding, marked_encoding
from termchurn.inputs.faults import Fault, Rejects, damaged, quoted
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.inputs.streams import BLOCK_BYTES, inflated
from termchurn.readers.contract import LeftOut, Record
from termchurn.readers.packing import Item, pack, read_packed
from termchurn.readers.visible_text import visible_blocks
from termchurn.settings import Settings

_PAGES = ("response", "resource", "conversion", "revisit", "continuation")
_TEXTS = ("text/html", "application/xhtml+xml", "text/plain")
# The content encodings that warcio leaves alone, by their names in Arrow.
_CODECS = {"br": "brotli", "zstd": "zstd"}
_PLAIN_OR_DECODED = ("", "identity", "none", "utf-8", "binary", "gzip", "x-gzip", "deflate")
# A conversion follows the page that it was made from. This many recent pages are remembered.
_RECENT_PAGES = 10_000
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)

# It would print each address that has a space in it.
logging.getLogger("warcio").setLevel(logging.ERROR)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return pack(_pages(file, limit), piece_bytes, limit)


def _pages(file: InputFile, limit: int) -> Iterator[Item]:
    """Each page as a line of JSON, and then its bytes. The JSON says why if it is left out."""
    number, recent = 1, OrderedDict[str, None]()
    try:
        records = ArchiveIterator(inflated(file))
        for record in records:
            item = _item(record, recent, limit) if _is_page(record) else None
            _finish(records, record)
            if item:
                yield number, item
            number += 1
    except (ArchiveLoadFailed, StatusAndHeadersParserException, EOFError) as problem:
        raise damaged("WARC", problem).at(number) from None
    except AttributeError:
        raise damaged("WARC", "a response has no WARC-Target-URI").at(number) from None
    except Fault as fault:
        raise fault.at(number) from None


def _finish(records: ArchiveIterator, record: Any) -> None:
    """The library takes a record that ends early for a whole one, and only prints a warning about a wrong length."""
    while record.raw_stream.read(BLOCK_BYTES):
        pass
    with contextlib.redirect_stderr(io.StringIO()):
        records.read_to_end()
    length = record.rec_headers.get_header("Content-Length", "").strip()
    if records.err_count or not length.isdecimal() or record.raw_stream.limit:
        raise EOFError("a record is not as long as its header says")


def _is_page(record: Any) -> bool:
    """False for requests and for the crawler's own records."""
    address = record.rec_headers.get_header("WARC-Target-URI") or ""
    return record.rec_type in _PAGES and not address.startswith("metadata:")


def _item(record: Any, recent: OrderedDict[str, None], limit: int) -> bytes:
    try:
        header = record.rec_headers.get_header
        # Browsertrix saves the text of each page beside it.
        if header("WARC-Refers-To", "").strip("<>") in recent or header("WARC-Target-URI", "").startswith("urn:text"):
            raise LeftOut("this record repeats a page that is counted.")
        page = _content(record, limit)
    except LeftOut as part:
        return orjson.dumps({"left_out": str(part)})
    if (about := _about(record))["id"]:
        recent[about["id"]] = None
    if len(recent) > _RECENT_PAGES:
        recent.popitem(last=False)
    return orjson.dumps(about) + b"\n" + page


def _content(record: Any, limit: int) -> bytes:
    http = record.http_headers
    if record.rec_type in ("revisit", "continuation"):
        raise LeftOut(f"this {record.rec_type} record has no page of its own.")
    if http and not http.get_statuscode().startswith("2"):
        raise LeftOut(f"this response has the status {quoted(http.get_statuscode())}.")
    if (kind := _content_type(record).partition(";")[0].strip().lower()) not in _TEXTS:
        raise LeftOut(f"this record is no page of text, but {quoted(kind)}.")
    encoding = http.get_header("Content-Encoding", "").strip().lower() if http else ""
    if encoding in _PLAIN_OR_DECODED:
        # The library prints what it cannot decompress, and gives the part before it.
        with contextlib.redirect_stderr(io.StringIO()) as complaints:
            content = record.content_stream().read(limit + 1)
        if complaints.getvalue() or not content:
            raise LeftOut("this page is empty, or its compressed form is damaged.")
        return content
    if encoding not in _CODECS:
        raise LeftOut(f"this page has the content encoding {quoted(encoding)}, which is not read.")
    http.remove_header("Content-Encoding")
    page, packed = io.BytesIO(), record.content_stream().read(limit)
    try:
        with pa.CompressedInputStream(pa.BufferReader(packed), _CODECS[encoding]) as stream:
            while page.tell() <= limit and (block := stream.read(1 << 16)):
                page.write(block)
    except OSError:
        raise LeftOut(f"this page is cut short, or not encoded with {quoted(encoding)} as it says.") from None
    return page.getvalue()


def _content_type(record: Any) -> str:
    if record.http_headers:
        return record.http_headers.get_header("Content-Type") or "text/html"
    return record.content_type or "text/plain"


def _about(record: Any) -> Record:
    header = record.rec_headers.get_header
    return {
        "id": header("WARC-Record-ID", "").strip("<>"),
        "url": header("WARC-Target-URI"),
        "date": header("WARC-Date"),
        "language": header("WARC-Identified-Content-Language"),
        "type": _content_type(record),
    }


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    return read_packed(piece, settings, rejects, _record)


def _record(item: bytes, number: int) -> Record:
    about, _, page = item.partition(b"\n")
    record = orjson.loads(about)
    if "left_out" in record:
        raise LeftOut(record["left_out"])
    content_type = record.pop("type").lower()
    is_html = "html" in content_type
    declared = _CHARSET.search(content_type.encode() + b" " + page[: 4096 * is_html])
    encoding = marked_encoding(page, (declared and declared_encoding(declared[1].decode())) or "utf-8")
    if b"\0" in page[:1024] and not encoding.startswith(("utf-16", "utf-32")):
        raise LeftOut("this page is not the text that it says it is. It may be compressed or damaged.")
    # A crawl is full of pages that are cut short or mislabelled, so bad bytes are replaced, as in a browser.
    try:
        text = page.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace")
    except UnicodeError:
        text = page.decode(errors="replace")
    if not (shown := visible_blocks(text) if is_html else text.strip()):
        raise LeftOut("this page shows no text.")
    return record | {"text": shown}
