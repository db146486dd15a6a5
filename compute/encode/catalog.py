"""Remembers the shards of files that have not changed, so that those need not even be read.

It is only a short cut: a shard is named after its content, so reading a file again finds its shards too.
"""

import json
import os
import time
from contextlib import suppress

from termchurn.cache import key, read_intact, sealed
from termchurn.compute.budget import document_limit
from termchurn.compute.job import Job
from termchurn.corpus.splits import Split, shard_recipe

FILE_NAME = "catalog"

# Some file systems keep times to two seconds. A file so new could change again with no sign of it.
SETTLING_NANOSECONDS = 2_000_000_000

Signature = list[tuple[str, str, int, int, int, int]]


def signature_of(split: Split) -> Signature:
    """The name, format, size, inode, mtime and ctime of each file that is still there."""
    signature = []
    for file in split:
        with suppress(OSError):
            status = os.stat(file.path)  # noqa: PTH116 (pathlib takes a second over 100,000 files)
            times = status.st_mtime_ns, status.st_ctime_ns
            signature.append((file.name, file.format, status.st_size, status.st_ino, *times))
    return signature


class Catalog:
    """Open it before any file is read."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._settled_before = time.time_ns() - SETTLING_NANOSECONDS
        self._shards: dict[str, list[str]] = json.loads(read_intact(job.shard_folder / FILE_NAME) or "{}")
        # Which documents are skipped as too large depends on the memory cap.
        limit = document_limit(job.memory) if job.settings.on_error == "skip" else None
        self._recipe = shard_recipe(job.settings), limit, job.bounds.piece_bytes

    def _key(self, signature: Signature) -> str:
        return key(self._recipe, signature)

    def shards_of(self, signature: Signature) -> list[str] | None:
        return self._shards.get(self._key(signature))

    def remember(self, signature: Signature, shards: list[str]) -> None:
        if all(ctime < self._settled_before for *_, ctime in signature):
            self._shards[self._key(signature)] = shards

    def save(self) -> None:
        present = {path.name for path in self._job.shard_folder.iterdir()}
        usable = {split: names for split, names in self._shards.items() if present.issuperset(names)}
        with sealed(self._job.shard_folder / FILE_NAME, self._job.work_folder / FILE_NAME) as file:
            file.write(json.dumps(usable).encode())
