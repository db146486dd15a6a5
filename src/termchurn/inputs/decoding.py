"""Turns a file of any encoding and line ends into UTF-8 with LF. Invalid bytes stay, so that errors have a line."""

import codecs
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress

from termchurn.formats import FORMATS, UNREAD
from termchurn.inputs.faults import Fault, undecodable
from termchurn.inputs.files import InputFile
from termchurn.inputs.streams import BLOCK_BYTES, peeked, raw_blocks
from termchurn.settings.parsing import codec

START_BYTES = 8192

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    **dict.fromkeys((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    **dict.fromkeys((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
}

# A lone surrogate, which no valid UTF-8 holds, stands for what a codec cannot decode.
codecs.register_error("termchurn.mark", lambda problem: ("\udcff", problem.end))


def open_text(
    file: InputFile, encoding: str, declaration: re.Pattern[bytes] | None = None
) -> tuple[bytes, Iterator[bytes]]:
    """The start of the text, to look at, and the whole text in blocks.

    A byte-order mark overrides `encoding`. An encoding that `declaration` finds in the file overrides only the default.
    """
    start, blocks = peeked(raw_blocks(file), START_BYTES)
    if reason := why_not_text(start):
        raise Fault(reason)
    errors = "termchurn.mark"
    if declaration and encoding == "utf-8" and (declared := declaration.search(start, 0, START_BYTES)):
        # The declaration was readable as ASCII, so the file is not UTF-16 or UTF-32, even if it says so.
        encoding = re.sub("utf-(16|32).*", "utf-8", declared_encoding(declared[1].decode()) or encoding)
        # Browsers replace bad bytes too. Real pages use five bytes that Python's Windows-1252 lacks.
        errors = "replace"
    encoding = marked_encoding(start, encoding)
    if encoding not in ("utf-8", "utf-8-sig"):
        blocks = _transcoded(blocks, encoding, errors)
    head, blocks = peeked(with_line_feeds(blocks), BLOCK_BYTES)
    if (nul := head.find(b"\0", 0, START_BYTES)) >= 0:
        raise Fault(
            f"a NUL byte shows that the file is not {encoding} text. If it is text, name its encoding with --encoding, "
            "such as utf-16-le.",
            1 + head.count(b"\n", 0, nul),
        )
    head = next(blocks).removeprefix(codecs.BOM_UTF8)
    return head[: BLOCK_BYTES - len(codecs.BOM_UTF8)], itertools.chain([head], blocks)


def declared_encoding(label: str) -> str | None:
    """The codec for a name in a page or a message, as browsers read it: `latin-1` text really is Windows-1252."""
    import webencodings

    found = webencodings.lookup(label)
    # Python knows a few encodings that browsers do not.
    for name in (found and found.codec_info.name, label):
        with suppress(ValueError):
            return "gb18030" if name == "gbk" else codec(name)
    return None


def marked_encoding(start: bytes, otherwise: str) -> str:
    """The encoding that a byte-order mark names."""
    return next((name for mark, name in _MARKS.items() if start.startswith(mark)), otherwise)


def why_not_text(start: bytes) -> str | None:
    """An error message if the file starts like a binary format, whose bytes would be counted as junk words."""
    for format, declared in FORMATS.items():
        if declared.is_binary and declared.starts(start):
            return f"the file is not text, but {format}. Rename it, or read it with --format {format}."
    kind = next((kind for kind, signature in UNREAD.items() if re.match(signature, start, re.DOTALL)), None)
    return kind and f"the file is {kind}, which is not read. Export its text."


def _transcoded(blocks: Iterator[bytes], encoding: str, errors: str) -> Iterator[bytes]:
    try:
        yield from (text.encode(errors="surrogatepass") for text in codecs.iterdecode(blocks, encoding, errors))
    except UnicodeError as problem:
        raise Fault(f"the file is not {encoding} ({problem}). Give another --encoding, such as utf-16-le.") from None


def with_line_feeds(blocks: Iterator[bytes]) -> Iterator[bytes]:
    after_return = False
    for block in filter(None, blocks):
        if after_return:
            block = block.removeprefix(b"\n")
        after_return = block.endswith(b"\r")
        yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def is_utf8(data: bytes) -> bool:
    if data.isascii():
        return True
    import pyarrow as pa

    # Ten times as fast as `bytes.decode`, and it makes no copy.
    offsets = pa.py_buffer(bytes(8) + len(data).to_bytes(8, "little"))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(data)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def decoded(record: bytes, line: int, encoding: str) -> str:
    """The text of a record that starts on `line`."""
    try:
        return record.decode()
    except UnicodeDecodeError as problem:
        later = record.count(b"\n", 0, problem.start)
        raise Fault(undecodable(encoding, f"line {line + later} of the file" if later else "this line")) from None
