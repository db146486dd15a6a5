"""The members of a tar archive, in one pass. Links and devices are not followed."""

import functools
import tarfile
from collections.abc import Iterator
from typing import Any, Self

from termchurn.inputs.faults import damaged
from termchurn.inputs.files import Allowance, InputFile, Piece
from termchurn.inputs.streams import BLOCK_BYTES, allowance_of, inflated
from termchurn.readers.archives.members import Listed, cut_members, parse  # noqa: F401
from termchurn.settings import Settings


class _Header(tarfile.TarInfo):
    """`tarfile` would take a damaged or missing header for the archive's end, which only a block of zeros is."""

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


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    allowance = allowance_of(file, settings)
    return cut_members(file, _members(file, allowance), allowance, settings, piece_bytes, limit)


def _members(file: InputFile, allowance: Allowance) -> Iterator[Listed]:
    try:
        # Reading on past the zeros finds an archive that was joined to this one, and reaches the checksum.
        with tarfile.open(fileobj=inflated(file, allowance), mode="r|", tarinfo=_Header, ignore_zeros=True) as archive:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                # Holes expand with no inflating, and a member that cannot fit need not be inflated to know it.
                if entry.issparse() or entry.size > file.size + allowance.left + BLOCK_BYTES:
                    allowance.spend(entry.size)
                if entry.isfile():
                    yield Listed(entry.name, entry.size, _blocks(archive.extractfile(entry)))
    except tarfile.TarError as problem:
        raise damaged("a tar archive", problem) from None


def _blocks(member: Any) -> Iterator[bytes]:
    try:
        yield from iter(functools.partial(member.read, BLOCK_BYTES), b"")
    except tarfile.TarError as problem:
        raise damaged("a tar archive", problem) from None
