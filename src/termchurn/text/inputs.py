"""Turns what a user names (files, folders, globs, pipes, frames, strings) into the list of files to read."""

# On 100,000 files, pathlib would cost seconds.
# ruff: noqa: PTH100, PTH110, PTH111, PTH116, PTH118, PTH120, PTH123, PTH207, PTH208

import glob
import itertools
import json
import logging
import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from termchurn.errors import InputError, TransientError
from termchurn.escaping import printable
from termchurn.folder import MARKER
from termchurn.settings import Settings
from termchurn.text.readers.faults import listing, quoted
from termchurn.text.readers.model import InputFile
from termchurn.text.readers.naming import format_by_content, format_by_name

_SENTENCE_WORDS = 6

log = logging.getLogger("termchurn")


def documents(texts: Iterable[str | None]) -> Iterator[str | None]:
    """Say that these strings are documents, even if they look like paths: `run(documents(["cat", "dog"]))`."""
    return iter([texts] if isinstance(texts, str) else texts)


def gather(inputs: Any, settings: Settings, spool: Path) -> list[InputFile]:
    """Each file once, sorted by name. What is not a file yet is written to one in `spool`."""
    if isinstance(inputs, str | os.PathLike):
        return _Search(settings, spool).files([inputs])
    if hasattr(inputs, "write_parquet") or hasattr(inputs, "sink_parquet"):
        return [_spool_frame(inputs, spool)]
    # Iterating over these would give their keys, column names or bytes.
    if isinstance(inputs, Mapping | bytes) or hasattr(inputs, "columns") or not isinstance(inputs, Iterable):
        raise InputError(f"Cannot read a {type(inputs).__name__}. Pass paths, a Polars DataFrame or strings.")
    if isinstance(inputs, list | tuple | set | frozenset):
        if not _are_documents(inputs):
            return _Search(settings, spool).files(inputs)
        return [_spool_strings(inputs, spool)]
    items = iter(inputs)
    first = list(itertools.islice(items, 1))
    if first and isinstance(first[0], os.PathLike):
        return _Search(settings, spool).files([*first, *items])
    return [_spool_strings(itertools.chain(first, items), spool)]


def warn_if_no_ids(identified: int, settings: Settings) -> None:
    """A field that the user named, and that no document has, is probably mistyped."""
    if not identified and settings.id_field != Settings.id_field:
        log.warning(f"No document has an id in {settings.id_field!r}. Check --id-field.")


def _are_documents(items: Collection[Any]) -> bool:
    """Whether a list is prose rather than paths. docs/input.md states the rule."""
    if any(isinstance(item, os.PathLike) or (isinstance(item, str) and _exists(item)) for item in items):
        return False
    texts = [item for item in items if isinstance(item, str)]
    words = max((len(text.split(maxsplit=_SENTENCE_WORDS)) for text in texts if not _looks_like_path(text)), default=0)
    if words >= _SENTENCE_WORDS or len(texts) < len(items):
        return True
    if any(map(_looks_like_path, texts)) or words < (2 if len(texts) > 1 else 3):
        return False
    log.warning(
        "No file is named %s, so the list is read as documents. termchurn.documents() says so.", quoted(texts[0])
    )
    return True


def _exists(text: str) -> bool:
    return bool(text.strip("./")) and len(text) < 1024 and os.path.lexists(text)


def _looks_like_path(text: str) -> bool:
    if len(text) >= 1024 or "\n" in text or "\0" in text:
        return False
    return text in ("-", ".", "..") or "/" in text or "*" in text or format_by_name(text) is not None


def _spooled(path: Path, name: str, format: str) -> InputFile:
    return InputFile(str(path.absolute()), name, format, path.stat().st_size)


def _spool_frame(frame: Any, spool: Path) -> InputFile:
    path = spool / "python.parquet"
    import polars as pl

    frame.lazy().select(pl.exclude(pl.Object)).sink_parquet(path, compression="lz4")
    return _spooled(path, "<python>", "parquet")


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
    return _spooled(path, "<python>", "_strings")


def _shown(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _matches(name: str) -> list[str]:
    if name == "-" or os.path.lexists(name):
        return [name]
    if "\0" not in name and (paths := glob.glob(os.path.expanduser(name), recursive=True)):
        return sorted(paths)
    raise InputError(
        f"No file or folder matches {repr(name) if len(name) < 300 else quoted(name)}. Check the path. "
        "(To pass the texts themselves from Python, use termchurn.documents(texts).)"
    )


class _Search:
    """Finds the files that paths stand for."""

    def __init__(self, settings: Settings, spool: Path) -> None:
        self._settings, self._spool = settings, spool
        self._own_folders = {os.path.realpath(os.path.expanduser(settings.store)), os.path.realpath(spool)}
        self._in_store: dict[str, bool] = {}
        self._found: dict[object, InputFile] = {}
        self._walked: set[str] = set()
        self._unknown: dict[object, str] = {}
        self._stored: list[str] = []

    def files(self, paths: Iterable[Any]) -> list[InputFile]:
        names = sorted({self._spelling(path) for path in paths})
        matches = [(path, path == name) for name in names for path in _matches(name)]
        try:
            for path, named in matches:
                self._add_path(path, named)
        except OSError as problem:
            raise InputError(
                f"Cannot read {problem.filename!r}: {problem.strerror}. Mend it, or name the other inputs without it."
            ) from None
        unknown = sorted(name for identity, name in self._unknown.items() if identity not in self._found)
        notes = []
        if unknown:
            notes.append(
                f"Skipped {len(unknown):,} {'file' if len(unknown) == 1 else 'files'} of unknown type: "
                f"{listing(map(os.path.basename, unknown), 3)}. To read every file, give --format."
            )
        if self._stored:
            notes.append(f"Skipped {self._stored[0]!r}: what is in a store is never read. Keep --store apart.")
        if not self._found:
            raise InputError(
                " ".join([f"Found no file to read in: {', '.join(map(repr, names)) or 'nothing'}.", *notes])
            )
        for note in notes:
            log.warning(note)
        return sorted(self._found.values(), key=lambda file: file.name)

    @staticmethod
    def _spelling(path: Any) -> str:
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"A list of paths cannot also hold a {type(path).__name__}. Pass paths or documents.")
        return os.fsdecode(path)

    def _add_path(self, path: str, named: bool) -> None:
        if path == "-" and named:
            if sys.stdin is None:
                raise InputError("Standard input is closed. Pipe the text in, or name a file.")
            self._add_stream(sys.stdin.buffer, "<stdin>")
            return
        # `abspath` would resolve `link/..` wrongly.
        path = os.path.realpath(path) if ".." in path.split("/") else os.path.abspath(path)
        status = os.stat(path)
        is_folder = stat.S_ISDIR(status.st_mode)
        # Other processes cannot open this one's descriptors, even those that stand for regular files.
        if not (is_folder or stat.S_ISREG(status.st_mode)) or path.startswith(("/dev/stdin", "/dev/fd/", "/proc/")):
            if (name := "<stdin>" if path in ("/dev/stdin", "/dev/fd/0") else _shown(path)) not in self._found:
                with open(path, "rb") as stream:
                    self._add_stream(stream, name)
        elif self._is_stored(path if is_folder else os.path.dirname(path)):
            self._stored.append(path)
        elif is_folder:
            self._add_folder(path)
        else:
            # What a glob such as `news/**` finds in a folder that it also matches counts as that folder's.
            self._add_file(path, status, named or (status.st_dev, status.st_ino) not in self._unknown)

    def _is_stored(self, folder: str) -> bool:
        if folder not in self._in_store:
            real = os.path.realpath(folder)
            self._in_store[folder] = (
                real in self._own_folders
                or os.path.exists(os.path.join(real, MARKER))
                or (real != "/" and self._is_stored(os.path.dirname(real)))
            )
        return self._in_store[folder]

    def _add_folder(self, folder: str) -> None:
        if (real := os.path.realpath(folder)) in self._walked or self._is_stored(folder):
            return
        self._walked.add(real)
        for name in sorted(name for name in os.listdir(folder) if not name.startswith(".")):
            path = os.path.join(folder, name)
            try:
                status = os.stat(path)
            except OSError:
                if format_by_name(path):
                    raise
                self._unknown[path] = path
                continue
            if stat.S_ISDIR(status.st_mode):
                self._add_folder(path)
            elif stat.S_ISREG(status.st_mode):
                self._add_file(path, status, named=False)
            else:
                self._unknown[path] = path

    def _add_file(self, path: str, status: os.stat_result, named: bool) -> None:
        identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
        file = InputFile(path, _shown(path), self._settings.format or format_by_name(path) or "", status.st_size)
        if not file.format and not named:
            self._unknown[identity] = path
        elif identity not in self._found or file.name < self._found[identity].name:
            self._found[identity] = self._with_format(file)

    def _add_stream(self, stream: BinaryIO, name: str) -> None:
        path = self._spool / f"stream-{len(self._found)}"
        try:
            with path.open("wb") as out:
                shutil.copyfileobj(stream, out, 1 << 20)
        except OSError as problem:
            raise TransientError(
                printable(f"Cannot copy {name} to {self._spool}: {problem.strerror}. Make room, or name a file.")
            ) from None
        self._found[name] = self._with_format(_spooled(path, name, self._settings.format or format_by_name(name) or ""))

    def _with_format(self, file: InputFile) -> InputFile:
        return file if file.format else replace(file, format=format_by_content(file, self._settings))
