"""Streams a file's bytes from wherever it lies, inflating gzip, Zstandard, bzip2 and xz."""

import contextlib
import importlib
import io
import itertools
import re
import sys
from collections.abc import Iterator
from io import BufferedReader
from typing import Any, BinaryIO

from termchurn.errors import TransientError
from termchurn.inputs.faults import Fault
from termchurn.inputs.files import Allowance, InputFile
from termchurn.inputs.places import is_url, is_web
from termchurn.settings import Settings

BLOCK_BYTES = 1 << 18
SUFFIXES = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
# For --max-expansion, a smaller archive counts as this large.
LEAST_ARCHIVE_BYTES = 1_000_000

# Each read of an object store is a request.
_REQUEST_BYTES = 1 << 23
_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
    rb"|(?P<bzip2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)"
)


def allowance_of(file: InputFile, settings: Settings) -> Allowance:
    return (
        file.entry.allowance if file.entry else Allowance(settings.max_expansion * max(file.size, LEAST_ARCHIVE_BYTES))
    )


def spend(allowance: Allowance, size: int) -> None:
    allowance.left -= size
    if allowance.left < 0:
        raise Fault("the archive expands to too many times its size. If you trust it, raise --max-expansion.")


@contextlib.contextmanager
def _opened(file: InputFile) -> Iterator[BufferedReader]:
    if file.entry:
        stream = file.entry.stream
    elif is_url(file.path):
        from termchurn.inputs.places.remote import Download

        stream = BufferedReader(Download(file), BLOCK_BYTES if is_web(file.path) else _REQUEST_BYTES)
    else:
        try:
            stream = open(file.path, "rb")  # noqa: PTH123, SIM115 (a Path costs more than reading a small file)
        except OSError as problem:
            raise _unreadable(problem) from None
    with stream:
        yield stream


def _unreadable(problem: OSError) -> Fault:
    return Fault(f"the file cannot be read ({problem.strerror}). Check that it is there, and its permissions.")


def stored_blocks(file: InputFile) -> Iterator[bytes]:
    """The file's bytes as they are, compressed or not."""
    with _opened(file) as stream:
        yield from iter(lambda: stream.read(BLOCK_BYTES), b"")


def raw_blocks(file: InputFile, allowance: Allowance | None = None) -> Iterator[bytes]:
    """The file's content, in blocks of at most `BLOCK_BYTES`."""
    with _opened(file) as stream:
        yield from _blocks(file, stream, allowance)


def _blocks(file: InputFile, stream: BufferedReader, allowance: Allowance | None = None) -> Iterator[bytes]:
    allowance = file.entry.allowance if file.entry else allowance
    try:
        if found := _MAGIC.match(start := stream.peek(10)):
            for block in _inflated(stream, str(found.lastgroup)):
                if allowance:
                    spend(allowance, len(block))
                yield block
        elif start and file.name.lower().endswith(SUFFIXES):
            raise Fault("the file is named like a compressed archive, but is not one. Fetch it again, or rename it.")
        else:
            yield from iter(lambda: stream.read(BLOCK_BYTES), b"")
    except OSError as problem:
        raise _unreadable(problem) from None


def _decompressor(kind: str) -> Any:
    if kind == "gzip":
        from isal import igzip_lib

        return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
    if kind == "zstd":
        zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
        # Large dumps are often packed with `zstd --long=31`.
        return zstd.ZstdDecompressor(options={zstd.DecompressionParameter.window_log_max: 31})
    import bz2
    import lzma

    return lzma.LZMADecompressor() if kind == "xz" else bz2.BZ2Decompressor()


def _inflated(stream: BufferedReader, kind: str) -> Iterator[bytes]:
    """Inflate each joined member in turn. xopen, `bz2.open` and `lzma.open` stop silently at a damaged one."""
    data, rest = b"", "so nothing from here on can be read. Fetch it again."
    while data := data or stream.read(BLOCK_BYTES):
        if not (data := data.lstrip(b"\0")):
            continue
        member = _decompressor(kind)
        while not member.eof:
            if member.needs_input and not (data := data or stream.read(BLOCK_BYTES)):
                raise Fault(f"the {kind} archive is truncated, {rest}")
            try:
                block, data = member.decompress(data, BLOCK_BYTES), b""
            except Exception as problem:  # Each library has its own class.
                raise Fault(f"the {kind} archive is damaged ({problem}), {rest}") from None
            if block:
                yield block
        data = member.unused_data


def peeked(blocks: Iterator[bytes], size: int, is_lazy: bool = False) -> tuple[bytes, Iterator[bytes]]:
    """The first `size` bytes or more, and an iterator over the whole stream, which starts with those bytes.

    If a whole line comes before a fault, or if `is_lazy`, the fault is raised only when the iterator reaches it.
    """
    head = b""
    try:
        while len(head) < size and (block := next(blocks, None)) is not None:
            head += block
    except Fault as fault:
        if b"\n" not in head and not is_lazy:
            raise
        blocks = _failing(fault)
    return head, itertools.chain([head], blocks)


def _failing(fault: Fault) -> Iterator[bytes]:
    yield b""
    raise fault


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
    """The file's content, for a format that is read from its end. A stream that cannot seek is copied to disk."""
    with _opened(file) as stream:
        if stream.seekable() and not _MAGIC.match(stream.peek(10)):
            yield stream
            return
        import tempfile

        with tempfile.TemporaryFile() as copy:
            try:
                # A writer of its own, so that a full disk fails here and not again when the file is closed.
                with open(copy.fileno(), "wb", closefd=False) as writer:
                    writer.writelines(_blocks(file, stream))
            except OSError as problem:
                raise TransientError(
                    f"Cannot unpack {file.name}: {problem.strerror}. Set TMPDIR to a larger disk."
                ) from None
            copy.seek(0)
            yield copy
