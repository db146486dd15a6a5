"""Streams a file's bytes from wherever it lies, inflating gzip, Zstandard, bzip2 and xz."""

import contextlib
import io
import lzma
import re
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import Any, BinaryIO

from termchurn.errors import TransientError
from termchurn.inputs.faults import Fault, size_text
from termchurn.inputs.files import Allowance, InputFile
from termchurn.inputs.places import is_url
from termchurn.settings import Settings

BLOCK_BYTES = 1 << 18
SUFFIXES = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
# For --max-expansion, a smaller archive counts as this large.
LEAST_ARCHIVE_BYTES = 1_000_000
ZIP_FAILURES = (zipfile.BadZipFile, NotImplementedError, ValueError, EOFError, OSError, zlib.error, lzma.LZMAError)

_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
    rb"|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)"
)


def compression(start: bytes) -> str | None:
    """The compression of a file that starts with these bytes."""
    found = _MAGIC.match(start)
    return found.lastgroup if found else None


class _Allowance:
    def __init__(self, size: int, ratio: int) -> None:
        self.left = self._most = ratio * max(size, LEAST_ARCHIVE_BYTES)
        self._ratio = ratio

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise Fault(
                f"the archive expands past its limit of {size_text(self._most)}, and to over {self._ratio} times its "
                "size. If you trust it, raise --max-expansion."
            )


def allowance_of(file: InputFile, settings: Settings) -> Allowance:
    return file.entry.allowance if file.entry else _Allowance(file.size, settings.max_expansion)


def _opened(file: InputFile) -> BufferedReader:
    if file.entry:
        return file.entry.stream
    if is_url(file.path):
        from termchurn.inputs.places.remote import Download

        return BufferedReader(Download(file))
    try:
        return open(file.path, "rb")  # noqa: PTH123 (a Path costs more than reading a small file)
    except OSError as problem:
        raise _unreadable(problem) from None


def _unreadable(problem: OSError) -> Fault:
    return Fault(f"the file cannot be read ({problem.strerror}). Check that it is there, and its permissions.")


def raw_blocks(file: InputFile, allowance: Allowance | None = None) -> Iterator[bytes]:
    """The file's content, in blocks of at most `BLOCK_BYTES`."""
    with _opened(file) as stream:
        yield from _blocks(file, stream, allowance)


def _blocks(file: InputFile, stream: BufferedReader, allowance: Allowance | None = None) -> Iterator[bytes]:
    allowance = file.entry.allowance if file.entry else allowance
    try:
        start = stream.peek(10)
        if kind := compression(start):
            for block in _inflated(stream, kind):
                if allowance:
                    allowance.spend(len(block))
                yield block
        elif start and file.name.lower().endswith(SUFFIXES):
            raise Fault("the file is named like an archive, but is none. Fetch it again, or rename it.")
        else:
            yield from iter(lambda: stream.read(BLOCK_BYTES), b"")
    except OSError as problem:
        raise _unreadable(problem) from None


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._rest = blocks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def as_stream(blocks: Iterator[bytes]) -> BufferedReader:
    return BufferedReader(_Blocks(filter(None, blocks)))


def inflated(file: InputFile, allowance: Allowance | None = None) -> BufferedReader:
    """The file's content, for a library that reads it from start to end."""
    return as_stream(raw_blocks(file, allowance))


@contextlib.contextmanager
def seekable(file: InputFile) -> Iterator[BinaryIO]:
    """The file's content, for a format that is read from its end. What cannot seek is first copied to disk."""
    with _opened(file) as stream:
        if stream.seekable() and not compression(stream.peek(10)):
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            try:
                # A writer of its own, so that a full disk fails here and not again when the file is closed.
                with open(copy.fileno(), "wb", closefd=False) as writer:
                    writer.writelines(_blocks(file, stream))
            except OSError as problem:
                place = tempfile.gettempdir()
                raise TransientError(
                    f"Cannot unpack {file.name} in {place}: {problem.strerror}. Make room, or set TMPDIR."
                ) from None
            copy.seek(0)
            yield copy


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
