"""Deletes the runs that a store is not to keep, and all that was made for them or from them."""

import fcntl
import logging
import os
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from termchurn.folder import RUN_ID, StoreFolder

# How long a run waits for a question that is still reading an older one.
SECONDS_FOR_READERS = 30.0

_RUN_SUFFIXES = (".json", ".duckdb", ".ignore")
_SHARD_FILE = re.compile(r"([0-9a-f]{32}(?:-3)?)\.[a-z]+")
_TOKENIZER_FILE = re.compile(r"[0-9a-f]{32}")

log = logging.getLogger("termchurn")


def prune(folder: StoreFolder, keep: int) -> list[str]:
    """Return the ids of the runs that were deleted. Files that termchurn did not name stay."""
    deleted = []
    # A question may go on to a newer run than the one that it holds, so the oldest goes first.
    for run_id in folder.run_ids()[:-keep]:
        if not _removed_record(folder.record_path(run_id)):
            log.warning(f"Run {run_id} is not deleted yet, since a question is still reading it. Run termchurn again.")
            break
        deleted.append(run_id)
    kept = folder.run_ids()
    for path in folder.runs.iterdir():
        if path.suffix in _RUN_SUFFIXES and RUN_ID.fullmatch(path.stem) and path.stem not in kept:
            path.unlink()
    prune_shards(folder)
    _prune_tokenizers(folder)
    _prune_slices(folder, kept, deleted)
    return deleted


def _removed_record(path: Path) -> bool:
    """Once no question holds it: see `StoreFolder.reading`."""
    deadline = time.monotonic() + SECONDS_FOR_READERS
    # NFS locks a file only if it is open for writing.
    with path.open("r+b" if os.access(path, os.W_OK) else "rb") as record:
        while not _is_locked_now(record.fileno()):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        path.unlink()
    return True


def _is_locked_now(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def prune_shards(folder: StoreFolder) -> None:
    """Delete those that no kept run needs."""
    records = [folder.record(run_id) for run_id in folder.run_ids()]
    if all("shards" in record for record in records):
        needed = {name for record in records for name in record["shards"]}
        for path in folder.shards.iterdir():
            if (name := _SHARD_FILE.fullmatch(path.name)) and f"{name[1]}.shard" not in needed:
                path.unlink()


def _prune_tokenizers(folder: StoreFolder) -> None:
    """The records of earlier formats do not say which they need."""
    records = [folder.record(run_id) for run_id in folder.run_ids()]
    if all("tokenizer" in record for record in records):
        needed = {record["tokenizer"].rpartition("@")[2] for record in records}
        for path in folder.path.glob("tokenizers/*"):
            if _TOKENIZER_FILE.fullmatch(path.name) and path.name not in needed:
                path.unlink()


def _prune_slices(folder: StoreFolder, kept: list[str], deleted: list[str]) -> None:
    """The user's cache has the slices of other stores too. See `snapshot.slice_cache` for the names."""
    in_store, in_cache = folder.slice_folders()
    for slices in (in_store, in_cache):
        for path in slices.glob("*-*"):
            if (run_id := RUN_ID.match(path.name)) and run_id[0] not in kept:
                is_of_another_store = "@" in path.name and f"@{folder.mark}" not in path.name
                if slices == in_store or run_id[0] in deleted or not is_of_another_store:
                    # Another user's question may have left it.
                    with suppress(OSError):
                        path.unlink()
        # A question that was killed has left what it was working on.
        for work in slices.glob("work.*"):
            with suppress(OSError), (slices / f"lock{work.suffix}").open("a") as lock:
                if _is_locked_now(lock.fileno()):
                    shutil.rmtree(work)
