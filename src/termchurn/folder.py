"""The store on disk: where its files are, and how a run claims it and publishes to it."""

import fcntl
import filecmp
import json
import os
import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from termchurn.cache import cache_folder, key
from termchurn.errors import TransientError, UsageError
from termchurn.permissions import private_folder

FORMAT_VERSION = 3
MARKER = "termchurn-store.json"
SECONDS_BETWEEN_SYNCS = 0.1
# Shown in place of a pattern of --ignore, which may itself be the secret that it removes.
HIDDEN_PATTERN = "<hidden>"

_RUN_ID_FORMAT = "%Y%m%d-%H%M%S-%f"
RUN_ID = re.compile(r"\d{8}-\d{6}-\d{3}")
# A shard of store format 1 or 2.
EARLIER_SHARD_NAME = re.compile(r"[0-9a-f]{32}")


def shown_condition(condition: str) -> str:
    """How a run records its `--where`. Text, a comment or a long number in it may name someone who is left out."""
    return HIDDEN_PATTERN if re.search(r"['$]|--|/\*|\d{5}", condition) else condition


def require_known_format(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise UsageError(
            f"{path} has store format {version}, and this termchurn knows formats up to {FORMAT_VERSION}. "
            "Upgrade termchurn, or use another --store."
        )


class StoreFolder:
    """Each kept run has `runs/ID.duckdb`, and a record `runs/ID.json` so that a run need open no database."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self.current = self.path / "current.duckdb"
        self.shards = self.path / "shards"
        self.runs = self.path / "runs"
        self.work = self.path / "work"

    def run_ids(self) -> list[str]:
        """The kept runs, oldest first."""
        return sorted(path.stem for path in self.runs.glob("*.json") if RUN_ID.fullmatch(path.stem))

    def database(self, run_id: str) -> Path:
        return self.runs / f"{run_id}.duckdb"

    def record_path(self, run_id: str) -> Path:
        return self.runs / f"{run_id}.json"

    def slice_folders(self) -> tuple[Path, Path]:
        """Where questions keep what they make from a run: in the store, or else in the user's cache."""
        return self.path / "slices", cache_folder() / "slices"

    @property
    def mark(self) -> str:
        """A hash of the store's path, which tells its files from those of other stores in the user's cache."""
        return key(self.path.resolve())[:12]

    def record(self, run_id: str) -> dict[str, Any]:
        """A run's `fingerprint`, `shards`, `tokenizer` and `_stamps`; empty if the record is damaged."""
        try:
            return dict(json.loads(self.record_path(run_id).read_bytes()))
        except ValueError:
            return {}

    def keep_ignore_patterns(self, run_id: str, patterns: tuple[str, ...]) -> None:
        """Save them where only the owner can read them, so that `clean`, `tag` and `overlap` can apply them."""
        if patterns:
            (path := self.runs / f"{run_id}.ignore").touch(0o600)
            path.write_text(json.dumps(patterns))

    def ignore_patterns(self, run_id: str) -> tuple[str, ...]:
        try:
            return tuple(json.loads((self.runs / f"{run_id}.ignore").read_bytes()))
        except (OSError, ValueError):
            return ()

    def current_run_id(self) -> str | None:
        """The newest run, if nothing has written to its file, and `current.duckdb` is still that file or a copy."""
        for run_id in self.run_ids()[-1:]:
            with suppress(FileNotFoundError):
                database = self.database(run_id)
                is_untouched = _is_untouched(database, self.record(run_id))
                if is_untouched and (self.current.samefile(database) or filecmp.cmp(self.current, database)):
                    return run_id
        return None

    def new_run_id(self) -> str:
        """The time in UTC, or just after the newest run if the clock has gone back."""
        times = [datetime.now(UTC)]
        for run_id in self.run_ids()[-1:]:
            times.append(datetime.strptime(run_id, _RUN_ID_FORMAT).replace(tzinfo=UTC) + timedelta(milliseconds=1))
        return max(times).strftime(_RUN_ID_FORMAT)[:-3]

    def check_format(self) -> None:
        """Refuse a store that a later termchurn wrote."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            require_known_format(json.loads((self.path / MARKER).read_bytes())["format_version"], self.path)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the store if there is none, and hold it against other runs."""
        if "?" in str(self.path.resolve()):
            raise UsageError(f"DuckDB cannot write under a path with a '?', as {self.path} has. Give another --store.")
        marker = self.path / MARKER
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            names = {path.name for path in self.path.iterdir()} - {"lost+found", ".DS_Store", ".gitkeep"}
            if names and MARKER not in names:
                raise UsageError(f"{self.path} is not empty, and is not a termchurn store. Give --store a new folder.")
            self.check_format()
            lock = marker.open("a")
        except OSError as problem:
            raise UsageError(f"Cannot use {self.path} as a store: {problem.strerror}. Give another --store.") from None
        with lock, ExitStack() as held:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise TransientError(
                    f"Another run is using {self.path}. Wait for it, or use another --store."
                ) from None
            # Closing would not unlock it while a child that another thread has forked still has a copy.
            held.callback(fcntl.flock, lock, fcntl.LOCK_UN)
            if not lock.tell():
                self._mark_format()
            for folder in (self.shards, self.runs):
                folder.mkdir(exist_ok=True)
            private_folder(self.work)
            self.remove_work()
            yield

    def _mark_format(self) -> None:
        """Write the format in place, since the marker is also the lock. Earlier releases then refuse the store."""
        with (self.path / MARKER).open("r+") as marker:
            print(json.dumps({"format_version": FORMAT_VERSION}), file=marker)
            marker.truncate()

    @contextmanager
    def reading(self, run_id: str | None = None) -> Iterator[None]:
        """Hold a run, by default the newest, so that neither it nor a later one is deleted meanwhile."""
        with ExitStack() as held:
            # What cannot be held is still read, or refused for a better reason.
            with suppress(OSError):
                while run_ids := self.run_ids():
                    with suppress(FileNotFoundError):
                        path = self.record_path(run_id if run_id and run_id in run_ids else run_ids[-1])
                        fcntl.flock(held.enter_context(path.open("rb")), fcntl.LOCK_SH)
                        if path.exists():
                            break
            yield

    def publish(self, run_id: str, database: Path, record: dict[str, Any]) -> None:
        """Add a finished file, in the run's work folder, to the history, and make it current in one atomic step."""
        twin, note = database.with_name("current"), database.with_name("record")
        try:
            twin.hardlink_to(database)
        except OSError:
            # Some shared file systems have no links.
            shutil.copy2(database, twin)
        # It claims its space while a full disk can still stop the run.
        note.write_text(json.dumps(record | _stamps(database)))
        _sync(twin)
        self._mark_format()
        database.replace(self.database(run_id))
        # A client that wrote to the old file may have left its log, which DuckDB would apply to the new one.
        self.current.with_suffix(".duckdb.wal").unlink(missing_ok=True)
        twin.replace(self.current)
        # Renaming a file changes its ctime.
        with note.open("r+") as file:
            json.dump(record | _stamps(self.database(run_id)), file)
            file.truncate()
        _sync(note)
        note.replace(self.record_path(run_id))
        _sync(self.runs)
        _sync(self.path)

    def remove_work(self) -> None:
        for path in self.work.iterdir():
            if RUN_ID.fullmatch(path.name):
                shutil.rmtree(path, ignore_errors=True)


@contextmanager
def syncing(path: Path) -> Iterator[None]:
    """Keep the disk busy while a file is being written, so that publishing it has little to wait for."""
    is_written = threading.Event()

    def keep_syncing() -> None:
        # The writer's own sync reports any failure.
        with suppress(OSError):
            while not is_written.wait(SECONDS_BETWEEN_SYNCS):
                _sync(path)

    threading.Thread(target=keep_syncing, daemon=True).start()
    try:
        yield
    finally:
        is_written.set()


def _stamps(path: Path) -> dict[str, list[int]]:
    """What shows a change to the file. A copy has the same `stamp`. `inode` has the ctime, which cannot be faked."""
    status = path.stat()
    return {"stamp": [status.st_size, status.st_mtime_ns], "inode": [status.st_ino, status.st_ctime_ns]}


def _is_untouched(database: Path, record: dict[str, Any]) -> bool:
    stamps = _stamps(database)
    (inode, changed), (published_inode, published) = stamps["inode"], record.get("inode", stamps["inode"])
    return stamps["stamp"] == record.get("stamp") and (inode != published_inode or changed == published)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
