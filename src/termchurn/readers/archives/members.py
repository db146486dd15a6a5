"""Reads the files inside an archive, each in its own format. To the rest of a run, the archive is one file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

import orjson

from termchurn import readers
from termchurn.formats import FORMATS
from termchurn.inputs.decoding import peeked
from termchurn.inputs.faults import Fault, Rejects, listing
from termchurn.inputs.files import Allowance, Documents, Entry, InputFile, Piece, Unreadable, listed
from termchurn.inputs.recognition import format_by_name, start_of
from termchurn.inputs.scaffolding import could_be_scaffolding, is_hidden, scaffolding
from termchurn.inputs.streams import BLOCK_BYTES, as_stream
from termchurn.readers import reader
from termchurn.readers.kept_fields import is_wanted, keeps_fields
from termchurn.settings import Settings

MOST_NESTING = 3

# Members that may turn out to be scaffolding wait in memory for the archive's end, up to this much.
_MOST_WAITING_BYTES = 1 << 23


@dataclass(frozen=True)
class Member:
    """The context of a piece of a member."""

    name: str
    format: str
    context: object


@dataclass(frozen=True)
class Listed:
    """A member as its archive lists it. Its blocks can be read only until the next is listed."""

    name: str
    size: int
    blocks: Iterator[bytes]


def cut_members(
    archive: InputFile,
    members: Iterable[Listed],
    allowance: Allowance,
    settings: Settings,
    piece_bytes: int,
    limit: int,
) -> Iterator[Piece]:
    depth = archive.entry.depth + 1 if archive.entry else 1
    if depth > MOST_NESTING:
        raise Fault(f"archives are nested more than {MOST_NESTING} deep. Unpack the outer one.")
    if settings.format and FORMATS[settings.format].holds == "files":
        settings = replace(settings, format=None)

    def as_file(name: str, format: str, size: int, blocks: Iterator[bytes]) -> InputFile:
        entry = Entry(as_stream(blocks), allowance, depth)
        return InputFile(archive.path, f"{archive.name}/{name}", format, size, entry=entry)

    def pieces(name: str, format: str, size: int, blocks: Iterator[bytes]) -> Iterator[Piece]:
        for piece in readers.cut(as_file(name, format, size, blocks), settings, piece_bytes, limit):
            yield replace(piece, context=_in_member(name, format, piece.context))
            del piece
        allowance.spend(0)

    # The first member of each format is enough to say what the archive holds.
    samples: dict[str, str] = {}
    waiting: list[tuple[str, str, bytes]] = []
    left_out: list[str] = []
    room = _MOST_WAITING_BYTES
    for member in members:
        name = member.name.encode(errors="backslashreplace").decode().removeprefix("./")
        if is_hidden(name):
            continue
        blocks = member.blocks
        if not (format := format_by_name(name, settings, lambda: b"")):
            left_out.append(name)
            continue
        if FORMATS[format].names and not settings.format:
            start, blocks = peeked(blocks, BLOCK_BYTES)
            if not (format := format_by_name(name, settings, partial(start_of, as_file(name, "", 0, iter([start]))))):
                left_out.append(name)
                continue
        if not could_be_scaffolding(name):
            samples.setdefault(format, name)
        elif member.size <= room:
            waiting.append((name, format, b"".join(blocks)))
            room -= member.size
            continue
        elif name in scaffolding(_formats_by_name(samples) | {name: format}):
            left_out.append(name)
            continue
        yield from pieces(name, format, member.size, blocks)
    unwanted = scaffolding(_formats_by_name(samples) | {name: format for name, format, _ in waiting})
    for name, format, content in waiting:
        if name not in unwanted:
            yield from pieces(name, format, len(content), iter([content]))
    if left_out := left_out + sorted(unwanted):
        reason = f"left out {len(left_out):,} member(s) of unknown type or beside the data: {listing(left_out, 3)}."
        yield Piece(b"", 1, Unreadable(f"{reason} To read any type, give --format.", is_fault=not (samples or waiting)))


def _formats_by_name(samples: dict[str, str]) -> dict[str, str]:
    return {name: format for format, name in samples.items()}


def _in_member(name: str, format: str, context: object) -> Member | Unreadable:
    if isinstance(context, Unreadable):
        rest = " The rest of the member is left out." * context.ends_file
        return replace(context, reason=f"{name}: {context.reason}{rest}", ends_file=False)
    if isinstance(context, Member):
        return replace(context, name=f"{name}/{context.name}")
    return Member(name, format, context)


def parse(file: InputFile, piece: Piece[Member], settings: Settings, rejects: Rejects) -> Documents:
    member = piece.context
    inner = replace(file, name=f"{file.name}/{member.name}", format=member.format)
    own_rejects = Rejects(inner, settings)
    documents = reader(member.format).parse(inner, Piece(piece.data, piece.line, member.context), settings, own_rejects)
    for line, reason in own_rejects.listed():
        rejects.note(line, f"{member.name}: {reason}")
    is_prose = FORMATS[member.format].holds == "prose" and not settings.record_pattern
    # Records that lack a named --id-field must stay without ids, so that the run warns of it.
    if is_prose or settings.id_field == Settings.id_field:
        documents = replace(documents, ids=_ids(documents, member.name, is_prose and settings.docs == "file"))
    return replace(documents, fields=_fields(documents, member.name, settings)) if keeps_fields(settings) else documents


def _ids(documents: Documents, member: str, is_whole: bool) -> list[str]:
    """The archive's path and a line would not tell members apart."""
    own = listed(documents.ids, len(documents.texts))
    places = (member if is_whole else f"{member}:{line}" for line in documents.lines.tolist())
    return [name or place for name, place in zip(own, places, strict=True)]


def _fields(documents: Documents, name: str, settings: Settings) -> list[bytes]:
    path = PurePosixPath(name)
    of_path = {"member": name, "file": path.name, "folder": path.parent.name}
    of_path |= dict(folder.split("=", 1) for folder in path.parent.parts if "=" in folder[1:])
    of_path = {key: value for key, value in of_path.items() if value and is_wanted(key, settings)}
    if documents.fields is None:
        return [memoryview(orjson.dumps(of_path)).tobytes()] * len(documents.texts)
    own = listed(documents.fields, len(documents.texts))
    return [memoryview(orjson.dumps(of_path | orjson.loads(fields))).tobytes() for fields in own]
