"""Finds the files that paths, globs and URLs stand for."""

# On 100,000 files, pathlib would cost seconds.
# ruff: noqa: PTH100, PTH111, PTH110, PTH112, PTH113, PTH116, PTH118, PTH119, PTH120, PTH123, PTH207, PTH208

import functools
import glob
import os
import re
import shutil
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from termchurn.errors import OUT_OF_SPACE_CODES, InputError
from termchurn.escaping import printable
from termchurn.folder import MARKER
from termchurn.formats import FORMATS
from termchurn.inputs.faults import Fault, quoted
from termchurn.inputs.files import InputFile, Inputs
from termchurn.inputs.places import is_url, public_name
from termchurn.inputs.recognition import (
    LITTER,
    UNKNOWN,
    beside_the_data,
    format_by_extension,
    format_of,
    refuse_tables,
    start_of,
)
from termchurn.inputs.streams import SUFFIXES, raw_blocks
from termchurn.settings import Settings


class _Found(NamedTuple):
    """`identity` is the same under all of a file's names. `is_named` is false if the user named only its folder."""

    identity: object
    file: InputFile
    is_named: bool
    is_regular: bool = True


def find(names: list[str], settings: Settings, spool: Path) -> Inputs:
    own_folders = {os.path.realpath(os.path.expanduser(settings.store)), os.path.realpath(spool)}

    @functools.cache
    def is_stored(folder: str) -> bool:
        real = os.path.realpath(folder)
        is_store = real in own_folders or os.path.exists(os.path.join(real, MARKER))
        return is_store or (real != "/" and is_stored(os.path.dirname(real)))

    chosen: dict[object, InputFile] = {}
    left_out: dict[object, tuple[str, str]] = {}
    for name in sorted(set(names)):
        try:
            root, found = _objects(name) if is_url(name) else (_root(name), list(_matches(name, spool, is_stored)))
            inside = {each.file.name: each.file.name.removeprefix(root) for each in found}
            reasons = beside_the_data(inside.values(), settings)
        except Fault as fault:
            raise InputError(printable(f"Cannot read {public_name(name)}: {fault}")) from None
        except OSError as problem:
            if problem.errno in OUT_OF_SPACE_CODES:
                raise
            raise InputError(
                f"Cannot read {problem.filename!r}: {problem.strerror}. Fix that, or leave it out."
            ) from None
        for identity, file, is_named, is_regular in found:
            if LITTER.search(path := inside[file.name]):
                continue
            if not (reason := reasons.get(path, "" if is_regular else "it is not a regular file.")):
                file = replace(file, format=format_of(file.name, settings, functools.partial(start_of, file), is_named))
                if is_named and not file.format:
                    raise InputError(f"The format of {file.name!r} is not clear. Give --format, such as csv or text.")
            if not file.format:
                left_out[identity] = file.name, reason or UNKNOWN
            elif identity not in chosen or file.name < chosen[identity].name:
                chosen[identity] = file
    files = sorted(chosen.values(), key=lambda file: file.name)
    return _once(files, dict(sorted(left_out[identity] for identity in left_out.keys() - chosen.keys())), settings)


def _once(files: list[InputFile], left_out: dict[str, str], settings: Settings) -> Inputs:
    """Leave out compressed and archived copies of other files. Number addresses that differ only in their secrets."""
    by_name = {file.name: file for file in files}
    loose = [file for file in files if FORMATS[file.format].holds != "files"]
    kept, counts = list[InputFile](), Counter[str]()
    for file in files:
        if file.name.lower().endswith(SUFFIXES) and (plain := by_name.get(file.name.rpartition(".")[0])):
            from termchurn.inputs.archives import digest

            with suppress(Fault):
                if digest(raw_blocks(file)) == digest(raw_blocks(plain)):
                    left_out[file.name] = "it is a compressed copy of another file, which is counted."
                    continue
        if loose and FORMATS[file.format].holds == "files":
            from termchurn.inputs.archives import with_copies

            file = with_copies(file, loose, settings)
        counts[file.name] += 1
        kept.append(replace(file, name=f"{file.name}#{counts[file.name]}") if counts[file.name] > 1 else file)
    return Inputs(kept, left_out)


def _objects(url: str) -> tuple[str, list[_Found]]:
    from termchurn.inputs.places.remote import objects_at

    root, files = objects_at(url)
    stores = tuple(file.name.removesuffix(MARKER) for file in files if file.name.endswith(f"/{MARKER}"))
    query = url.partition("?")[2]
    return root, [
        _Found((file.name, query if file.name == root else ""), file, file.name == root)
        for file in files
        if not file.name.startswith(stores)
    ]


def _absolute(path: str) -> str:
    # `abspath` would resolve `link/..` wrongly.
    return os.path.realpath(path) if ".." in path.split("/") else os.path.abspath(path)


def _file(path: str, size: int = 0) -> InputFile:
    return InputFile(path, os.fsencode(path).decode(errors="backslashreplace"), "", size)


def _root(name: str) -> str:
    """The part of a path or glob that has no wildcard."""
    fixed = name if os.path.lexists(name) else os.path.dirname(re.split(r"[*?[]", os.path.expanduser(name))[0])
    return _file(_absolute(fixed)).name


def _matches(name: str, spool: Path, is_stored: Callable[[str], bool]) -> Iterator[_Found]:
    is_literal = name == "-" or os.path.lexists(name)
    paths = [name] if is_literal else sorted(glob.glob(os.path.expanduser(name.replace("\0", "")), recursive=True))
    if not paths:
        raise InputError(
            f"No file or folder matches {repr(public_name(name)) if len(name) < 300 else quoted(public_name(name))}. "
            "Check the path. (To pass the texts themselves from Python, use termchurn.documents(texts).)"
        )
    # A glob or a partition may take a table's files without its log.
    for folder in [] if os.path.isfile(name) or name == "-" else [root := Path(_root(name)), *root.parents]:
        refuse_tables([f"{log}/" for log in ("_delta_log", ".hoodie") if os.path.isdir(folder / log)])
    walked: set[str] = set()
    for path in ["/dev/stdin"] if name == "-" else map(_absolute, paths):
        # Other processes cannot open this one's descriptors, even those that stand for regular files.
        if path.startswith(("/dev/stdin", "/dev/fd/", "/proc/")) or not (os.path.isfile(path) or os.path.isdir(path)):
            yield _spooled(path, spool)
        elif is_stored(path if os.path.isdir(path) else os.path.dirname(path)):
            if is_literal:
                raise Fault("it is inside a store, and files there are never read. Keep the corpus outside --store.")
        # A glob such as `news/**` matches a folder and its files. Walking the folder has found those already.
        elif not walked or os.path.realpath(os.path.dirname(path)) not in walked:
            yield from _walk(path, True, walked, is_stored)


def _walk(path: str, is_named: bool, walked: set[str], is_stored: Callable[[str], bool]) -> Iterator[_Found]:
    try:
        status = os.stat(path)
    except OSError:
        if format_by_extension(path) and not os.path.basename(path).startswith("."):
            raise
        status = os.lstat(path)
    is_folder = stat.S_ISDIR(status.st_mode)
    if is_folder and (os.path.realpath(path) in walked or is_stored(path)):
        return
    if is_folder and (is_named or not os.path.basename(path).startswith(".")):
        walked.add(os.path.realpath(path))
        for name in sorted(os.listdir(path)):
            yield from _walk(os.path.join(path, name), False, walked, is_stored)
    else:
        identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
        yield _Found(identity, _file(path, status.st_size), is_named, stat.S_ISREG(status.st_mode))


def _spooled(path: str, spool: Path) -> _Found:
    is_input = path in ("/dev/stdin", "/dev/fd/0")
    name, copy = "<stdin>" if is_input else _file(path).name, spool.absolute() / f"stream-{len(os.listdir(spool))}"
    if is_input and sys.stdin is None:
        raise InputError("Standard input is closed. Pipe the text in, or name a file.")
    with nullcontext(sys.stdin.buffer) if is_input else open(path, "rb") as stream, copy.open("wb") as out:
        shutil.copyfileobj(stream, out, 1 << 20)
    return _Found(name, InputFile(str(copy), name, "", copy.stat().st_size), True)
