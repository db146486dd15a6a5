"""Turns a file of any encoding and line ends into UTF-8 with LF. Bad bytes stay bad, for `parse` to place."""

import codecs
import itertools
from collections.abc import Iterator

from termchurn.text.readers.archives import BLOCK_BYTES, raw_blocks
from termchurn.text.readers.faults import Fault, undecodable
from termchurn.text.readers.model import InputFile

_BINARY_PROBE_BYTES = 8192

# A lone surrogate, which no valid UTF-8 holds, stands for what a codec cannot decode.
codecs.register_error("termchurn.mark", lambda problem: ("\udcff", problem.end))


def open_text(file: InputFile, encoding: str) -> tuple[bytes, Iterator[bytes]]:
    """The start of the text, to look at, and the whole text in blocks. A byte-order mark is dropped."""
    blocks = raw_blocks(file)
    if encoding not in ("utf-8", "utf-8-sig"):
        blocks = _transcoded(blocks, encoding)
    blocks = _with_line_feeds(blocks)
    head = b""
    try:
        while len(head) < BLOCK_BYTES and (block := next(blocks, None)) is not None:
            head += block
    except Fault as fault:
        if b"\n" not in head:
            raise
        blocks = _failing(fault)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        wide = "utf-32" if head.startswith(codecs.BOM_UTF32_LE) else "utf-16"
        raise Fault(f"the file starts like {wide.upper()} text. Use --encoding {wide}.")
    if (nul := head.find(b"\0", 0, _BINARY_PROBE_BYTES)) >= 0:
        raise Fault(
            f"a NUL byte shows that the file is not {encoding} text. If it is text, name its encoding with --encoding, "
            "such as utf-16-le. If it is a workbook, a PDF, a zip or a tar file, export or unpack its text first.",
            1 + head.count(b"\n", 0, nul),
        )
    head = head.removeprefix(codecs.BOM_UTF8)
    return head[: BLOCK_BYTES - len(codecs.BOM_UTF8)], itertools.chain([head], blocks)


def _failing(fault: Fault) -> Iterator[bytes]:
    yield b""
    raise fault


def _transcoded(blocks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("termchurn.mark")
    try:
        for number, block in enumerate(blocks):
            if number == 0 and block.startswith(codecs.BOM_UTF8):
                raise Fault(f"the file's byte-order mark says UTF-8, not {encoding}. Read it without --encoding.")
            yield decoder.decode(block).encode(errors="surrogatepass")
        yield decoder.decode(b"", final=True).encode(errors="surrogatepass")
    except UnicodeError as problem:
        raise Fault(
            f"the file is not {encoding} ({problem}). Give another --encoding, such as utf-8 or utf-16-le."
        ) from None


def _with_line_feeds(blocks: Iterator[bytes]) -> Iterator[bytes]:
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
