"""Turns what a user names (files, folders, globs, URLs, pipes, frames, strings) into the list of files to read."""

import itertools
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from termchurn.errors import InputError
from termchurn.formats import FORMAT_FLAGS, FORMATS, MATCHED_TEXT
from termchurn.inputs.faults import Fault, listing
from termchurn.inputs.files import InputFile, Inputs
from termchurn.inputs.finding import find
from termchurn.inputs.places import public_name
from termchurn.inputs.recognition import format_by_extension, format_of
from termchurn.settings import Settings

# A string of fewer words than this is taken for a path if it has a slash or a star.
_SENTENCE_WORDS = 6

log = logging.getLogger("termchurn")


def documents(texts: Iterable[str | None]) -> Iterator[str | None]:
    """Say that these strings are documents, even if they look like paths: `run(documents(["cat", "dog"]))`."""
    return iter([texts] if isinstance(texts, str) else texts)


def gather(inputs: Any, settings: Settings, spool: Path) -> list[InputFile]:
    """The files to read, each once, sorted by name. Pipes, frames and strings are written to files in `spool`."""
    return survey(inputs, settings, spool).files


def survey(inputs: Any, settings: Settings, spool: Path) -> Inputs:
    """The files that `gather` returns, and also those that it leaves out."""
    if hasattr(inputs, "write_parquet") or hasattr(inputs, "sink_parquet"):
        return Inputs([_spool_frame(inputs, spool)])
    if isinstance(inputs, str | os.PathLike):
        return _find([inputs], settings, spool)
    # Iterating over these would give their keys, column names or bytes.
    if isinstance(inputs, Mapping | bytes) or hasattr(inputs, "columns") or not isinstance(inputs, Iterable):
        raise InputError(
            f"Cannot read a {type(inputs).__name__}. Pass paths, strings, a Polars DataFrame or a DuckDB relation."
        )
    first = list(itertools.islice(items := iter(inputs), 1))
    is_list = isinstance(inputs, list | tuple | set | frozenset)
    if (first and isinstance(first[0], os.PathLike)) or (is_list and not _are_documents(list(inputs))):
        return _find([*first, *items], settings, spool)
    return Inputs([_spool_strings(itertools.chain(first, items), spool)])


def _find(paths: list[Any], settings: Settings, spool: Path) -> Inputs:
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("A list of paths cannot also hold other values. Pass paths or documents.")
    found = find(names := list(map(os.fsdecode, paths)), settings, spool)
    by_reason: dict[str, list[str]] = {}
    for name, reason in found.left_out.items():
        by_reason.setdefault(reason, []).append(name.rpartition("/")[2])
    notes = [f"Left out {listing(files, 3)}: {reason}" for reason, files in by_reason.items()]
    if not found.files:
        shown = ", ".join(repr(public_name(name)) for name in names)
        raise InputError(" ".join([f"Found no file to read in: {shown or 'nothing'}.", *notes]))
    for note in notes:
        log.warning(note)
    return found


def check_flags(files: list[InputFile], settings: Settings) -> None:
    """Refuse a flag that none of the files' formats takes. An archive inside another might hold any format."""
    unused = [flag for flag in FORMAT_FLAGS if getattr(settings, flag) != getattr(Settings, flag)]
    formats: set[str] = set()
    for format in _formats(files, settings) if unused else ():
        formats.add(MATCHED_TEXT if format == "text" and settings.record_pattern else format)
        if not (unused := [flag for flag in unused if formats.isdisjoint(FORMAT_FLAGS[flag])]):
            return
    if formats and formats.isdisjoint(("zip", "tar")):
        raise InputError(
            f"--{unused[0].replace('_', '-')} applies to none of the inputs, which are read as "
            f"{', '.join(sorted(formats)).lstrip('_')}. Leave it out, or give --format. "
            f"It is for {', '.join(sorted(FORMAT_FLAGS[unused[0]]))}."
        )


def _formats(files: list[InputFile], settings: Settings) -> Iterator[str]:
    yield from (file.format for file in files if FORMATS[file.format].holds != "files")
    for archive in (file for file in files if FORMATS[file.format].holds == "files"):
        from termchurn.inputs.archives import glance

        of_members = replace(settings, format=None) if settings.format == archive.format else settings
        for member in glance(archive, settings):
            with suppress(Fault):
                start = next(member.blocks or iter(()), b"")
                yield from filter(None, [format_of(member.name, of_members, start.__bytes__, is_named=False)])


def warn_if_no_ids(identified: int, settings: Settings) -> None:
    """A field that the user named, and that no document has, is probably mistyped."""
    if not identified and settings.id_field != Settings.id_field:
        log.warning(f"No document has an id in {settings.id_field!r}. Check --id-field.")


def _are_documents(items: list[Any]) -> bool:
    """Whether a list holds sentences: none names a file, and it has more spaces than items that look like paths."""
    texts = [item for item in items if isinstance(item, str)]
    if any(isinstance(item, os.PathLike) for item in items) or any(map(_exists, texts)):
        return False
    prose = [text for text in texts if not _looks_like_path(text)]
    spaces = sum(len(text.split(maxsplit=len(items) + 1)[1:]) for text in prose)
    return len(texts) < len(items) or spaces > len(texts) - len(prose) + (len(items) == 1)


def _exists(text: str) -> bool:
    return bool(text.strip("./")) and len(text) < 1024 and os.path.lexists(text)


def _looks_like_path(text: str) -> bool:
    if "\n" in text or len(text.split(maxsplit=_SENTENCE_WORDS)) >= _SENTENCE_WORDS:
        return "\n" not in text and (text.startswith(("/", "~/", "./", "../")) or bool(format_by_extension(text)))
    return "/" in text or "*" in text or bool(format_by_extension(text))


def _spooled(path: Path, format: str) -> InputFile:
    return InputFile(str(path.absolute()), "<python>", format, path.stat().st_size)


def _spool_frame(frame: Any, spool: Path) -> InputFile:
    path = spool / "python.parquet"
    if hasattr(frame, "lazy"):
        import polars as pl

        # Parquet has no 128-bit integers.
        wide = pl.col(pl.Int128, pl.UInt128).cast(pl.String)
        frame.lazy().select(pl.exclude(pl.Object)).with_columns(wide).sink_parquet(path, compression="lz4")
    else:
        frame.write_parquet(str(path))
    return _spooled(path, "parquet")


def _spool_strings(texts: Iterable[Any], spool: Path) -> InputFile:
    path = spool / "python.jsonl"
    quote = json.encoder.encode_basestring
    with path.open("w", encoding="utf-8", errors="backslashreplace") as out:
        for number, text in enumerate(texts, 1):
            if text is not None and not isinstance(text, str):
                raise InputError(
                    f"Item {number} of the documents is a {type(text).__name__}. Pass strings, or a Polars DataFrame."
                )
            out.write(f'{{"text":{quote(text or "")}}}\n')
    return _spooled(path, "_strings")
