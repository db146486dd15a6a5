"""The members of a zip archive, in the order of their names."""

import zipfile
from collections.abc import Iterator

from termchurn.inputs.faults import Fault, damaged
from termchurn.inputs.files import InputFile, Piece
from termchurn.inputs.streams import BLOCK_BYTES, ZIP_FAILURES, allowance_of, seekable
from termchurn.readers.archives.members import Listed, cut_members, parse  # noqa: F401
from termchurn.settings import Settings

_ENCRYPTED = 1


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    with seekable(file) as stream:
        try:
            archive = zipfile.ZipFile(stream)
        except ZIP_FAILURES as problem:
            raise damaged("a zip archive", problem) from None
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise Fault(
                "the file is an office document or an e-book. If it is docx, xlsx or ods, say so with --format. "
                "The others, such as pptx, odt and epub, are not read: export the text."
            )
        entries = sorted(
            (entry for entry in archive.infolist() if not entry.is_dir()), key=lambda entry: entry.filename
        )
        # No member is read past its listed size.
        allowance = allowance_of(file, settings)
        allowance.spend(sum(entry.file_size for entry in entries))
        members = (
            Listed(entry.filename.replace("\\", "/"), entry.file_size, _blocks(archive, entry)) for entry in entries
        )
        yield from cut_members(file, members, allowance, settings, piece_bytes, limit)


def _blocks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise Fault("the member needs a password. Unpack the archive.")
    # These two methods inflate all that they read, however much that gives.
    size = 1 << 12 if entry.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA) else BLOCK_BYTES
    try:
        with archive.open(entry) as member:
            yield from iter(lambda: member.read(size), b"")
    except NotImplementedError as problem:
        raise Fault(f"the member cannot be inflated ({problem}). Unpack the archive.") from None
    except ZIP_FAILURES as problem:
        raise damaged("a zip archive's member", problem) from None
