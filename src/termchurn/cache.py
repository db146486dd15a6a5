"""One identity and one check for all that is cached: it is named after what shaped it, and ends with its checksum."""

import functools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import xxhash

CHECKSUM_BYTES = 8

_ROOT = Path(__file__).parent
_IMPORT = re.compile(rb"from termchurn\.([\w.]+) import (\([^)]*|.*)")


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "termchurn"
    return Path(os.environ.get("TERMCHURN_CACHE") or default)


def key(*ingredients: object) -> str:
    """The name of what is made from these, which must be values with a stable `repr`."""
    return xxhash.xxh3_128_hexdigest(repr(ingredients).encode())


@functools.cache
def code_digest(module: str) -> str:
    """Changes with a module's source, and with that of each module of termchurn that it imports, however deeply."""
    sources: dict[str, bytes] = {}
    waiting = [module.removeprefix("termchurn.")]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name], imported = _source(name)
            waiting += imported
    return xxhash.xxh3_128_hexdigest(b"".join(source for _, source in sorted(sources.items())))


@functools.cache
def folder_digest(package: str) -> str:
    """Changes with any file of a package, tables too. It is for packages that import their modules by name."""
    folder = _ROOT.joinpath(*package.split(".")[1:])
    files = sorted(path for path in folder.rglob("*.*") if path.suffix != ".pyc")
    return xxhash.xxh3_128_hexdigest(b"".join(path.read_bytes() for path in files))


@functools.cache
def _source(name: str) -> tuple[bytes, list[str]]:
    """A module's text and the names that it imports. A name that is no module has neither."""
    stem = _ROOT.joinpath(*name.split("."))
    if (is_package := stem.is_dir()) or stem.with_suffix(".py").is_file():
        source = (stem / "__init__.py" if is_package else stem.with_suffix(".py")).read_bytes()
        imported = []
        for parent, names in _IMPORT.findall(source):
            imported += [parent, *(parent + b"." + child for child in re.findall(rb"\b[a-z_]+\b", names))]
        return source, [name.decode() for name in imported]
    return b"", []


class Sealing:
    """A file that is being written, and the checksum of its bytes so far."""

    closed = False

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.checksum = file, xxhash.xxh3_64()

    def write(self, data: Any) -> None:
        self.checksum.update(data)
        self._file.write(data)


@contextmanager
def sealed(path: Path, unfinished: Path | None = None) -> Iterator[Sealing]:
    """Write a file that appears whole or not at all. `unfinished` is its name until then, on the same file system."""
    unfinished = unfinished or path.with_suffix(f".{os.urandom(8).hex()}.partial")
    try:
        with unfinished.open("wb") as file:
            yield (sealing := Sealing(file))
            file.write(sealing.checksum.digest())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def is_intact(path: Path) -> bool:
    """Whether a sealed file is there, as it was written."""
    checksum = xxhash.xxh3_64()
    try:
        with path.open("rb") as file:
            remaining = path.stat().st_size - CHECKSUM_BYTES
            while remaining > 0 and (block := file.read(min(remaining, 1 << 18))):
                checksum.update(block)
                remaining -= len(block)
            return file.read() == checksum.digest()
    except FileNotFoundError:
        return False


def read_intact(path: Path) -> bytes | None:
    """What was sealed in a small file, or None if that is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    data, checksum = content[:-CHECKSUM_BYTES], content[-CHECKSUM_BYTES:]
    return data if xxhash.xxh3_64_digest(data) == checksum else None
