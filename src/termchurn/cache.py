"""One identity and one check for all that is cached: it is named after what shaped it, and ends with its checksum."""

import functools
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType

import xxhash

from termchurn.permissions import private_folder

CHECKSUM_BYTES = 8

_PACKAGE = Path(__file__).parent


def cache_folder() -> Path:
    """This user's own folder. It is made if it can be."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "termchurn"
    folder = Path(os.environ.get("TERMCHURN_CACHE") or default)
    with suppress(OSError):
        # A sticky folder, such as /tmp, is meant for everyone.
        if not (folder.exists() and folder.stat().st_mode & stat.S_ISVTX):
            private_folder(folder)
    return folder


def key(*ingredients: object) -> str:
    """The name of what is made from these, which must be values with a stable `repr`."""
    return xxhash.xxh3_128_hexdigest(repr(ingredients).encode())


@functools.cache
def files_digest(*patterns: str) -> str:
    """A hash of the files of termchurn that match these globs, such as `tokens/*.py`."""
    paths = sorted({path for pattern in patterns for path in _PACKAGE.glob(pattern) if path.suffix != ".pyc"})
    return xxhash.xxh3_128_hexdigest(b"".join(path.read_bytes() for path in paths))


@functools.cache
def code_digest(module: str) -> str:
    """A hash of all that Numba compiles into a module of kernels, which must have been imported.

    That is the module's file, the values of its constants, and the same of the kernels that it has imported.
    """
    imported = sys.modules[module]
    ingredients: list[object] = [files_digest("native/__init__.py"), Path(str(imported.__file__)).read_bytes()]
    for name, value in vars(imported).items():
        if isinstance(value, ModuleType | FunctionType):
            origin = value.__name__ if isinstance(value, ModuleType) else value.__module__
            if ".kernels." in origin and origin != module:
                ingredients.append(code_digest(origin))
        elif name.isupper() and not callable(value):
            ingredients.append(value.tobytes() if hasattr(value, "tobytes") else value)
    return key(*ingredients)


def write_checked(path: Path, content: bytes, unfinished: Path | None = None) -> None:
    """Write a small file that appears whole or not at all, and ends with a checksum of its name and its content.

    `unfinished` is its name until then, on the same file system.
    """
    unfinished = unfinished or path.with_suffix(f".{os.urandom(8).hex()}.partial")
    try:
        unfinished.write_bytes(content + xxhash.xxh3_64_digest(path.name.encode() + content))
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def read_intact(path: Path) -> bytes | None:
    """What `write_checked` wrote, or None if that is missing or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    data, checksum = content[:-CHECKSUM_BYTES], content[-CHECKSUM_BYTES:]
    # In stores of formats 1 and 2, the checksum covers only the content.
    is_intact = any(xxhash.xxh3_64_digest(name + data) == checksum for name in (b"", path.name.encode()))
    return data if is_intact else None


def is_intact(path: Path) -> bool:
    return read_intact(path) is not None
