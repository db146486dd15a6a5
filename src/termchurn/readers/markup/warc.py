"""Web archives. A document is a page that was fetched, or in a WET file its extracted text."""

import codecs
import contextlib
import io
import logging
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import orjson
from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import BufferedReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeadersParserException

from termchurn.inputs.decoding import declared_encoding, marked_encoding
from termchurn.inputs.faults import Fault, Rejects, damaged, listing
from termchurn.inputs.files import Documents, InputFile, Piece, Unreadable
from termchurn.inputs.streams import BLOCK_BYTES, inflated
from termchurn.readers.filters import visible_blocks
from termchurn.readers.packing import Item, pack, read_packed
from termchurn.settings import Settings

_PAGES = ("response", "resource", "conversion")
_TEXTS = ("text/html", "application/xhtml+xml", "text/plain")
_CHARSET = re.compile(rb"""charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)

# It would print each address that has a space in it.
logging.getLogger("warcio").setLevel(logging.ERROR)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return pack(_pages(file, limit), piece_bytes, limit)


def _pages(file: InputFile, limit: int) -> Iterator[Item]:
    """Each page as a line of JSON, and then its bytes."""
    number, others = 1, Counter[str]()
    try:
        stream = inflated(file)
        records = ArchiveIterator(stream)
        for record in records:
            about, kind = _about(record), _kind(record)
            page = orjson.dumps(about) + b"\n" + record.content_stream().read(limit + 1) if kind in _TEXTS else None
            _finish(records, record)
            if page:
                yield number, page
            elif kind:
                others[kind] += 1
            number += 1
    except (ArchiveLoadFailed, StatusAndHeadersParserException, EOFError) as problem:
        raise damaged("WARC", problem).at(number) from None
    except AttributeError:
        raise damaged("WARC", "a response has no WARC-Target-URI").at(number) from None
    except Fault as fault:
        raise fault.at(number) from None
    if others:
        reason = f"{others.total():,} response(s) that are no page of text are left out: {listing(others, 5)}."
        yield 1, Unreadable(reason, is_fault=False)


def _finish(records: ArchiveIterator, record: Any) -> None:
    """The library takes a record that ends early for a whole one, and only prints a warning about a wrong length."""
    while record.raw_stream.read(BLOCK_BYTES):
        pass
    with contextlib.redirect_stderr(io.StringIO()):
        records.read_to_end()
    length = record.rec_headers.get_header("Content-Length", "").strip()
    if records.err_count or not length.isdecimal() or record.raw_stream.limit:
        raise EOFError("a record is not as long as its header says")


def _kind(record: Any) -> str | None:
    """Its media type, or why it has no page. Requests and the crawler's own records have neither."""
    if record.rec_type not in _PAGES or (record.rec_headers.get_header("WARC-Target-URI") or "").startswith(
        "metadata:"
    ):
        return None
    if http := record.http_headers:
        if not http.get_statuscode().startswith("2"):
            return f"status {http.get_statuscode()}"
        encoding = http.get_header("Content-Encoding", "identity").lower()
        if encoding not in ("identity", "", "utf-8", "none", *BufferedReader.get_supported_decompressors()):
            return f"{encoding} encoding"
    return _content_type(record).partition(";")[0].strip().lower()


def _content_type(record: Any) -> str:
    if record.http_headers:
        return record.http_headers.get_header("Content-Type") or "text/html"
    return record.content_type or "text/plain"


def _about(record: Any) -> dict[str, Any]:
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


def _record(item: bytes, number: int) -> dict[str, Any]:
    about, _, page = item.partition(b"\n")
    record = orjson.loads(about)
    content_type = record.pop("type").lower()
    is_html = "html" in content_type
    declared = _CHARSET.search(content_type.encode() + b" " + page[: 4096 * is_html])
    encoding = marked_encoding(page, (declared and declared_encoding(declared[1].decode())) or "utf-8")
    # A crawl is full of pages that are cut short or mislabelled, so bad bytes are replaced, as in a browser.
    try:
        text = page.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace")
    except UnicodeError:
        text = page.decode(errors="replace")
    return record | {"text": visible_blocks(text) if is_html else text}
