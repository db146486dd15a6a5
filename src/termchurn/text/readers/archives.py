"""Streams a file's bytes, inflating gzip, Zstandard, bzip2 and xz."""

import re
import sys
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import Any

from termchurn.text.readers.faults import Fault
from termchurn.text.readers.model import InputFile

BLOCK_BYTES = 1 << 18
SUFFIXES = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")

_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
    rb"|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)"
)


def compression(start: bytes) -> str | None:
    """The compression of a file that starts with these bytes."""
    found = _MAGIC.match(start)
    return found.lastgroup if found else None


def raw_blocks(file: InputFile) -> Iterator[bytes]:
    """The file's content, in blocks of at most `BLOCK_BYTES`."""
    try:
        with open(file.path, "rb") as stream:  # noqa: PTH123 (a Path costs more than reading a small file)
            start = stream.peek(10)
            if kind := compression(start):
                yield from _inflated(stream, kind)
            elif start and file.name.lower().endswith(SUFFIXES):
                raise Fault("the file is named like an archive, but is none. Fetch it again, or rename it.")
            else:
                yield from iter(lambda: stream.read(BLOCK_BYTES), b"")
    except OSError as problem:
        raise unopenable(problem) from None


def unopenable(problem: OSError) -> Fault:
    return Fault(f"the file cannot be read ({problem.strerror}). Check that it is there, and its permissions.")


def _inflated(stream: BufferedReader, kind: str) -> Iterator[bytes]:
    failure: Any = OSError
    if kind == "gzip":
        from isal import igzip, isal_zlib

        archive, failure = igzip.IGzipFile(fileobj=stream), isal_zlib.error
        blocks: Iterator[bytes] = iter(lambda: archive.read1(BLOCK_BYTES), b"")
    elif kind == "zstd":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        # Large dumps are often packed with `zstd --long=31`.
        options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
        blocks, failure = _members(stream, lambda: zstd.ZstdDecompressor(options=options)), zstd.ZstdError
    elif kind == "xz":
        import lzma

        blocks, failure = _members(stream, lzma.LZMADecompressor), lzma.LZMAError
    else:
        import bz2

        blocks = _members(stream, bz2.BZ2Decompressor)
    try:
        yield from blocks
    except (EOFError, OSError, failure) as problem:
        state = "truncated" if isinstance(problem, EOFError) else f"damaged ({problem})"
        raise Fault(f"the {kind} archive is {state}, so nothing from here on can be read. Fetch it again.") from None


def _members(stream: BufferedReader, decompressor: Callable[[], Any]) -> Iterator[bytes]:
    """Inflate joined archives. `bz2.open` and `lzma.open` would take a damaged second member for the file's end."""
    data = b""
    while data := data or stream.read(BLOCK_BYTES):
        if not (data := data.lstrip(b"\0")):
            continue
        member = decompressor()
        while not member.eof:
            if member.needs_input and not (data := data or stream.read(BLOCK_BYTES)):
                raise EOFError
            if block := member.decompress(data, BLOCK_BYTES):
                yield block
            data = b""
        data = member.unused_data
