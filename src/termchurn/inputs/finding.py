"""Finds the files that paths, globs and URLs stand for."""

# On 100,000 files, pathlib would cost seconds.
# ruff: noqa: PTH100, PTH111, PTH110, PTH116, PTH118, PTH120, PTH123, PTH207, PTH208

import glob
import logging
import os
import re
import shutil
import stat
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from termchurn.errors import InputError, TransientError
from termchurn.escaping import printable
from termchurn.folder import MARKER
from termchurn.formats import FORMATS
from termchurn.inputs.faults import listing, quoted
from termchurn.inputs.files import InputFile
from termchurn.inputs.places import is_url, public_name
from termchurn.inputs.recognition import format_by_content, format_by_extension, format_by_name, start_of
from termchurn.inputs.scaffolding import is_hidden, scaffolding
from termchurn.settings import Settings

log = logging.getLogger("termchurn")


def _shown(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def _matches(name: str) -> list[str]:
    if name == "-" or os.path.lexists(name):
        return [name]
    if "\0" not in name and (paths := glob.glob(os.path.expanduser(name), recursive=True)):
        # Office leaves a lock file beside each document that is open.
        return sorted(path for path in paths if not Path(path).name.startswith("~$"))
    raise InputError(
        f"No file or folder matches {repr(name) if len(name) < 300 else quoted(name)}. Check the path. "
        "(To pass the texts themselves from Python, use termchurn.documents(texts).)"
    )


def _warn_of_archives(files: list[InputFile]) -> None:
    """A download or a backup often lies beside what was unpacked from it."""
    archives = [file.name for file in files if file.format and FORMATS[file.format].holds == "files"]
    if 0 < len(archives) < len(files):
        log.warning(
            f"Reading {len(archives):,} archive(s) beside loose files: {listing(map(os.path.basename, archives), 3)}. "
            "What is in both counts twice. To leave them out, name the other files with a glob."
        )


def _root(name: str) -> str:
    """The part of a path or glob that the user spelt out."""
    if not os.path.lexists(name):
        name = os.path.dirname(re.split(r"[*?[]", os.path.expanduser(name))[0])
    return _shown(os.path.realpath(name) if ".." in name.split("/") else os.path.abspath(name))


def _distinct(files: list[InputFile]) -> list[InputFile]:
    """Web addresses that differ only in their query, which is not shown, are numbered."""
    counts: Counter[str] = Counter()
    for at, file in enumerate(files):
        counts[file.name] += 1
        if counts[file.name] > 1:
            files[at] = replace(file, name=f"{file.name}#{counts[file.name]}")
    return files


class Search:
    def __init__(self, settings: Settings, spool: Path) -> None:
        self._settings, self._spool = settings, spool
        self._own_folders = {os.path.realpath(os.path.expanduser(settings.store)), os.path.realpath(spool)}
        self._in_store: dict[str, bool] = {}
        self._found: dict[object, InputFile] = {}
        self._walked: set[str] = set()
        self._unknown: dict[object, str] = {}
        self._stored: list[str] = []
        self._scaffolding: dict[object, str] = {}
        # What the present input has led to, by each file's identity.
        self._latest: dict[object, InputFile] = {}

    def files(self, paths: Iterable[Any]) -> list[InputFile]:
        names = sorted({self._spelling(path) for path in paths})
        matches = {name: _matches(name) for name in names if not is_url(name)}
        try:
            for name in names:
                for path in matches.get(name, ()):
                    self._add_path(path, path == name)
                self._keep_data(self._add_url(name) if is_url(name) else _root(name))
        except OSError as problem:
            raise InputError(
                f"Cannot read {problem.filename!r}: {problem.strerror}. Mend it, or name the other inputs without it."
            ) from None
        notes = [
            *self._note(self._unknown, "of unknown type", "To read every file, give --format."),
            *self._note(self._scaffolding, "beside the data", "To read such a file, name it."),
        ]
        if self._stored:
            notes.append(f"Skipped {self._stored[0]!r}: what is in a store is never read. Keep --store apart.")
        if not self._found:
            shown = ", ".join(repr(public_name(name)) for name in names)
            raise InputError(" ".join([f"Found no file to read in: {shown or 'nothing'}.", *notes]))
        for note in notes:
            log.warning(note)
        return _distinct(sorted(map(self._with_format, self._found.values()), key=lambda file: (file.name, file.path)))

    def _note(self, skipped: dict[object, str], kind: str, remedy: str) -> list[str]:
        if not (names := sorted(name for identity, name in skipped.items() if identity not in self._found)):
            return []
        count = f"{len(names):,} {'file' if len(names) == 1 else 'files'}"
        return [f"Skipped {count} {kind}: {listing(map(os.path.basename, names), 3)}. {remedy}"]

    def _keep_data(self, root: str) -> None:
        """Keep what the latest input led to, but for a data set's own files."""
        inside = {identity: file.name.removeprefix(root) for identity, file in self._latest.items()}
        unwanted = scaffolding(
            {inside[key]: format_by_extension(file.name) or file.format for key, file in self._latest.items()}
        )
        for identity, file in self._latest.items():
            if inside[identity] in unwanted:
                self._scaffolding[identity] = file.name
            elif identity not in self._found or file.name < self._found[identity].name:
                self._found[identity] = file
        _warn_of_archives([file for identity, file in self._latest.items() if inside[identity] not in unwanted])
        self._latest.clear()

    def _add_url(self, url: str) -> str:
        from termchurn.inputs.places.remote import objects_at

        root, files = objects_at(url)
        stores = tuple(file.name.removesuffix(MARKER) for file in files if file.name.endswith(f"/{MARKER}"))
        for file in files:
            if file.name.startswith(stores):
                self._stored.append(file.name)
            elif not is_hidden(file.name.removeprefix(root)):
                self._add_file(file, file.path, named=file.name == root)
        return root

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
            self._add_local(path, status, named or (status.st_dev, status.st_ino) not in self._unknown)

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
        for name in sorted(name for name in os.listdir(folder) if not is_hidden(name) and name != "__MACOSX"):
            path = os.path.join(folder, name)
            try:
                status = os.stat(path)
            except OSError:
                if format_by_extension(path):
                    raise
                self._unknown[path] = path
                continue
            if stat.S_ISDIR(status.st_mode):
                self._add_folder(path)
            elif stat.S_ISREG(status.st_mode):
                self._add_local(path, status, named=False)
            else:
                self._unknown[path] = path

    def _add_local(self, path: str, status: os.stat_result, named: bool) -> None:
        identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
        self._add_file(InputFile(path, _shown(path), "", status.st_size), identity, named)

    def _add_file(self, file: InputFile, identity: object, named: bool) -> None:
        format = format_by_name(file.name, self._settings, lambda: start_of(file))
        if not format and not named:
            self._unknown[identity] = file.name
        elif identity not in self._latest or file.name < self._latest[identity].name:
            self._latest[identity] = InputFile(file.path, file.name, format, file.size, file.version)

    def _add_stream(self, stream: BinaryIO, name: str) -> None:
        path = self._spool / f"stream-{len(self._found)}"
        try:
            with path.open("wb") as out:
                shutil.copyfileobj(stream, out, 1 << 20)
        except OSError as problem:
            raise TransientError(
                printable(f"Cannot copy {name} to {self._spool}: {problem.strerror}. Make room, or name a file.")
            ) from None
        format = self._settings.format or format_by_extension(name) or ""
        self._found[name] = InputFile(str(path.absolute()), name, format, path.stat().st_size)

    def _with_format(self, file: InputFile) -> InputFile:
        return file if file.format else replace(file, format=format_by_content(file, self._settings))
