"""Remembers the shards of files that have not changed, so that those need not even be read.

It is only a short cut: a shard is named after its content, so reading a file again finds its shards too.
"""

import json
import os
from contextlib import suppress

from termchurn.cache import files_digest, key, read_intact, write_checked
from termchurn.compute.budget import document_limit
from termchurn.compute.job import Job
from termchurn.corpus.shards.splits import Split, shard_recipe
from termchurn.inputs.places import version_of

FILE_NAME = "catalog"

# The name, format and version of each file.
Signature = list[tuple[str, str, str | None]]


def signature_of(split: Split) -> Signature:
    """Take it before the files are read."""
    return [(file.name, file.format, version_of(file)) for file in split]


def change_times(split: Split) -> set[tuple[str, int]]:
    """The name and ctime of each local file that is still there."""
    times = set()
    for file in split:
        with suppress(OSError):
            times.add((file.name, os.stat(file.path).st_ctime_ns))  # noqa: PTH116 (pathlib is slow over many files)
    return times


class Catalog:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._shards: dict[str, list[str]] = json.loads(read_intact(job.shard_folder / FILE_NAME) or "{}")
        # Which documents are skipped as too large depends on the memory cap.
        limit = document_limit(job.memory) if job.settings.on_error == "skip" else None
        # After a change to this code, files are read again, and find their shards if they still give the same bytes.
        reading = files_digest("inputs/**/*.py", "readers/**/*.py")
        self._recipe = shard_recipe(job.settings), reading, limit, job.bounds.piece_bytes

    def _key(self, signature: Signature) -> str:
        return key(self._recipe, signature)

    def shards_of(self, signature: Signature) -> list[str] | None:
        return self._shards.get(self._key(signature))

    def remember(self, signature: Signature, shards: list[str]) -> None:
        if all(version for *_, version in signature):
            self._shards[self._key(signature)] = shards

    def save(self) -> None:
        present = {path.name for path in self._job.shard_folder.iterdir()}
        usable = {split: names for split, names in self._shards.items() if present.issuperset(names)}
        content = json.dumps(usable).encode()
        write_checked(self._job.shard_folder / FILE_NAME, content, self._job.work_folder / FILE_NAME)
