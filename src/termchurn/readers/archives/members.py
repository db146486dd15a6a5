"""Reads the files inside an archive, each in its own format. To the rest of a run, the archive is one file."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

import orjson

from termchurn import readers
from termchurn.formats import FORMATS
from termchurn.inputs import archives
from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, Entry, InputFile, Piece, Unreadable, listed
from termchurn.inputs.recognition import LITTER, UNKNOWN, beside_the_data, format_of, start_of
from termchurn.inputs.streams import BLOCK_BYTES, allowance_of, as_stream, peeked, spend
from termchurn.readers import reader
from termchurn.readers.kept_fields import as_json, is_wanted, keeps_fields
from termchurn.settings import Settings

MOST_NESTING = 3


@dataclass(frozen=True)
class Member:
    """The context of a piece of a member."""

    name: str
    format: str
    context: object


def cut(archive: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    depth = archive.entry.depth + 1 if archive.entry else 1
    if depth > MOST_NESTING:
        raise Fault(f"archives are nested more than {MOST_NESTING} deep. Unpack the outer one.")
    if settings.format and FORMATS[settings.format].holds == "files":
        settings = replace(settings, format=None)
    allowance, is_any_read = allowance_of(archive, settings), False

    def as_file(member: archives.Listed, format: str, blocks: Iterator[bytes]) -> InputFile:
        entry = Entry(as_stream(blocks), allowance, depth)
        return InputFile(archive.path, f"{archive.name}/{member.name}", format, member.size, entry=entry)

    with archives.opened(archive) as members:
        # Later members decide whether one is read, so all are listed first. The second pass reports any damage.
        last_places: dict[str, int] = {}
        with suppress(Fault):
            last_places.update((member.name, place) for place, member in enumerate(members(replace(allowance))))
        reasons = beside_the_data(last_places, settings)
        reasons |= dict.fromkeys(archive.copies, "it is a copy of a file outside the archive, which is counted.")
        for place, member in enumerate(members(allowance)):
            if LITTER.search(name := member.name):
                continue
            is_replaced = last_places.get(name, place) != place
            reason = "a later member has the same name, and replaces it." if is_replaced else reasons.get(name)
            if not member.blocks:
                reason = "it is a link or a device."
            elif not reason:
                start, blocks = peeked(member.blocks, BLOCK_BYTES, is_lazy=True)
                format = format_of(name, settings, partial(start_of, as_file(member, "", iter([start]))), False)
                reason = None if format else UNKNOWN
            if reason:
                yield Piece(b"", 1, Unreadable(f"{name}: {reason}", is_fault=False))
                continue
            is_any_read = True
            for piece in readers.cut(as_file(member, format, blocks), settings, piece_bytes, limit):
                yield replace(piece, context=_in_member(name, format, piece.context))
                del piece
            spend(allowance, 0)
    if last_places and not (is_any_read or archive.copies or archive.entry):
        raise Fault("none of its members has a known format. To read them all, give --format.")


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
    """Give a document with no id its member's name, since the archive's path and a line would not identify it."""
    own = listed(documents.ids, len(documents.texts))
    places = (member if is_whole else f"{member}:{line}" for line in documents.lines.tolist())
    return [name or place for name, place in zip(own, places, strict=True)]


def _fields(documents: Documents, name: str, settings: Settings) -> list[bytes]:
    path = PurePosixPath(name)
    of_path = {"member": name, "file": path.name, "folder": path.parent.name}
    of_path |= dict(folder.split("=", 1) for folder in path.parent.parts if "=" in folder[1:])
    of_path = {key: value for key, value in of_path.items() if value and is_wanted(key, settings)}
    if documents.fields is None:
        return [as_json(of_path)] * len(documents.texts)
    return [as_json(of_path | orjson.loads(own)) for own in listed(documents.fields, len(documents.texts))]
