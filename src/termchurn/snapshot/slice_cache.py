"""Counted slices, and other files made from a run: in the store's `slices/` or, if that is read-only, the user's cache.

A file is `RUN-KEY@STORE-CHECKSUM.SUFFIX`. Readers take no lock, and one that has a file open outlives its removal.
Whoever makes one holds the lock of its suffix, so that files of a kind are made one at a time, and each only once.
"""

import atexit
import fcntl
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import xxhash

from termchurn.errors import UsageError
from termchurn.permissions import OWNER, admitted_by, private_folder, restrict
from termchurn.snapshot.run import Snapshot

MOST_FILES = 32
# Of each suffix, a folder holds this much, or twice the size of the run's own database if that is more.
LEAST_BYTES = 512 << 20


def made(run: Snapshot, key: str, suffix: str, make: Callable[[Path], None]) -> Path:
    """The file, which `make` writes unless another process just has. `make` may use that path's folder for work."""
    with _locked_folder(run, suffix) as folder:
        if found := find(run, key, suffix):
            return found
        work = folder / f"work{suffix}"
        # A process that was killed has left its own.
        shutil.rmtree(work, ignore_errors=True)
        private_folder(work)
        try:
            make(unfinished := work / f"unfinished{suffix}")
            restrict(unfinished, admitted_by(run.folder.current) if _is_in_store(run, folder) else OWNER)
            name = f"{run.run.run_id}-{key}@{run.folder.mark}-{_checksum(unfinished)}{suffix}"
            path = unfinished.replace(folder / name)
        finally:
            shutil.rmtree(work, ignore_errors=True)
        _evict(run, path)
        return path


def find(run: Snapshot, key: str, suffix: str) -> Path | None:
    """The cached file, if it is there and undamaged. It is marked as recently used."""
    for folder in _folders(run):
        with suppress(OSError):
            for path in folder.glob(f"{run.run.run_id}-{key}@*{suffix}"):
                if path.stem.endswith(_checksum(path)):
                    with suppress(OSError):
                        os.utime(path)
                    return path
    return None


def _folders(run: Snapshot) -> list[Path]:
    return [*run.folder.slice_folders(), _temporary_folder()]


def _is_in_store(run: Snapshot, folder: Path) -> bool:
    return folder.parent == run.folder.path


@functools.cache
def _temporary_folder() -> Path:
    """The folder to use if no other can be written. It is deleted when the process ends."""
    folder = Path(tempfile.gettempdir(), f"termchurn-{os.urandom(8).hex()}")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@contextmanager
def _locked_folder(run: Snapshot, suffix: str) -> Iterator[Path]:
    for folder in _folders(run):
        with suppress(OSError):
            if _is_in_store(run, folder):
                folder.mkdir(exist_ok=True)
            else:
                private_folder(folder)
            if os.access(folder, os.W_OK):
                lock = (folder / f"lock{suffix}").open("a")
                break
    else:
        raise UsageError("There is nowhere to count the slice. Set TERMCHURN_CACHE to a folder that can be written.")
    # Only the user who made them can close them.
    with suppress(UsageError):
        restrict(folder, admitted_by(run.folder.current))
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield folder


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def _evict(run: Snapshot, newest: Path) -> None:
    """Delete the least recently used files that are over the limits, and the files of deleted runs."""
    kept_runs = tuple(run.folder.run_ids()) if _is_in_store(run, newest.parent) else ("",)
    room = max(LEAST_BYTES, 2 * run.identity[2]) - newest.stat().st_size
    others = sorted(
        set(newest.parent.glob(f"*-*{newest.suffix}")) - {newest}, key=lambda path: -path.stat().st_mtime_ns
    )
    for place, path in enumerate(others, 2):
        room -= path.stat().st_size
        if room < 0 or place > MOST_FILES or not path.name.startswith(kept_runs):
            path.unlink(missing_ok=True)
