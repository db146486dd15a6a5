"""Lists and streams the members of zip and tar archives."""

import contextlib
import functools
import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, Self

import xxhash

from termchurn.inputs.faults import Fault, damaged
from termchurn.inputs.files import Allowance, InputFile
from termchurn.inputs.streams import BLOCK_BYTES, allowance_of, inflated, seekable, spend, stored_blocks
from termchurn.settings import Settings

ZIP_FAILURES = (zipfile.BadZipFile, NotImplementedError, ValueError, EOFError, OSError, zlib.error, lzma.LZMAError)

_ENCRYPTED, _UTF8_NAME = 1, 1 << 11


@dataclass(frozen=True)
class Listed:
    """A member of an archive. Read its blocks before the next member is listed. A link or a device has none."""

    name: str
    size: int
    blocks: Iterator[bytes] | None


@contextlib.contextmanager
def opened(file: InputFile) -> Iterator[Callable[[Allowance], Iterator[Listed]]]:
    """Yield a function that lists the members from the first, each time that it is called."""
    if file.format == "tar" and not file.entry:
        yield lambda allowance: _tar_members(inflated(file, allowance), file.size, allowance)
        return
    with seekable(file) as stream:
        size = stream.seek(0, 2)
        yield functools.partial(_tar_members if file.format == "tar" else _zip_members, stream, size)


def glance(file: InputFile, settings: Settings) -> Iterator[Listed]:
    """The members, up to any damage, which is left for the run to report."""
    with contextlib.suppress(Fault), opened(file) as members:
        yield from members(allowance_of(file, settings))


def with_copies(archive: InputFile, loose: list[InputFile], settings: Settings) -> InputFile:
    """Mark the members that equal a loose file. An archive often lies beside the files unpacked from it."""
    by_size: dict[int, list[InputFile]] = {}
    for file in loose:
        by_size.setdefault(file.size, []).append(file)

    @functools.cache
    def digests(size: int) -> set[bytes]:
        return {digest(stored_blocks(file)) for file in by_size[size]}

    is_copy: dict[str, bool] = {}
    with contextlib.suppress(Fault, OSError):
        for member in glance(archive, settings):
            is_copy[member.name] = bool(
                member.blocks and member.size in by_size and digest(member.blocks) in digests(member.size)
            )
    return replace(archive, copies=tuple(filter(is_copy.get, is_copy)))


def digest(blocks: Iterator[bytes]) -> bytes:
    content = xxhash.xxh3_128()
    for block in blocks:
        content.update(block)
    return content.digest()


def _listed(name: str, size: int, blocks: Iterator[bytes] | None) -> Listed:
    return Listed(posixpath.normpath(name.encode(errors="backslashreplace").decode()), size, blocks)


def _zip_members(stream: BinaryIO, size: int, allowance: Allowance) -> Iterator[Listed]:
    try:
        archive = zipfile.ZipFile(stream)
    except ZIP_FAILURES as problem:
        raise damaged("a zip archive", problem) from None
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise Fault(
            "the file is an office document or an e-book. If it is docx, xlsx or ods, say so with --format. "
            "The others, such as pptx, odt and epub, are not read: export the text."
        )
    # No member is read past its listed size.
    spend(allowance, sum(entry.file_size for entry in archive.infolist()))
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        name = entry.filename.replace("\\", "/")
        # The Finder and Info-ZIP write names in UTF-8 without saying so.
        with contextlib.suppress(UnicodeError):
            name = name if entry.flag_bits & _UTF8_NAME else name.encode("cp437").decode()
        if not name.endswith("/"):
            is_link = stat.S_ISLNK(entry.external_attr >> 16)
            yield _listed(name, entry.file_size, None if is_link else _zip_blocks(archive, entry))


def _zip_blocks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise Fault("the member needs a password. Unpack the archive, and run on its files.")
    # zipfile sets no limit on what one read of bzip2 or LZMA inflates to, so those are read in small steps.
    size = 1 << 12 if entry.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA) else BLOCK_BYTES
    try:
        with archive.open(entry) as member:
            yield from iter(lambda: member.read(size), b"")
    except NotImplementedError as problem:
        raise Fault(f"the member cannot be inflated ({problem}). Unpack the archive.") from None
    except ZIP_FAILURES as problem:
        raise damaged("a zip archive's member", problem) from None


class _Header(tarfile.TarInfo):
    """`tarfile` takes a damaged or missing header for the archive's end. Here only a block of zeros ends it."""

    @classmethod
    def fromtarfile(cls, archive: Any) -> Self:
        was_ended, archive.is_ended = getattr(archive, "is_ended", False), False
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as problem:
            archive.is_ended = type(problem).__name__ == "EOFHeaderError"
            if archive.is_ended or (was_ended and type(problem).__name__ == "EmptyHeaderError"):
                raise
            raise damaged("a tar archive", problem) from None


def _tar_members(stream: BinaryIO, size: int, allowance: Allowance) -> Iterator[Listed]:
    if stream.seekable():
        stream.seek(0)
    try:
        # Reading on past the zeros finds an archive that was joined to this one, and reaches the checksum.
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_Header, ignore_zeros=True) as archive:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                # A sparse member expands without being inflated. A member too large to fit is refused at once.
                if entry.issparse() or entry.size > size + allowance.left + BLOCK_BYTES:
                    spend(allowance, entry.size)
                if not entry.isdir():
                    blocks = _tar_blocks(archive.extractfile(entry)) if entry.isfile() else None
                    yield _listed(entry.name, entry.size, blocks)
    except tarfile.TarError as problem:
        raise damaged("a tar archive", problem) from None


def _tar_blocks(member: Any) -> Iterator[bytes]:
    try:
        yield from iter(functools.partial(member.read, BLOCK_BYTES), b"")
    except tarfile.TarError as problem:
        raise damaged("a tar archive", problem) from None
