"""The files that a run read, found again, and known to be as they were."""

import os
import re
import tempfile
from pathlib import Path

from termchurn.bounds import Bounds
from termchurn.compute.budget import document_limit
from termchurn.corpus.shards.splits import piece_digest
from termchurn.errors import InputError, UsageError
from termchurn.inputs.gathering import gather
from termchurn.inputs.places import is_url, location
from termchurn.readers import InputFile, cut
from termchurn.snapshot.run import Snapshot

_AGAIN = "Run termchurn again, and then clean."


def changed(name: str) -> UsageError:
    return UsageError(f"{name} has changed since the run, or this termchurn reads it differently. {_AGAIN}")


class Sources:
    """`files` are in the run's order, each with its name below the folder that they all share."""

    def __init__(self, run: Snapshot) -> None:
        self.settings = run.recorded
        self.document_limit = document_limit(run.recorded.memory)
        rows = run.cursor().execute("SELECT path, bytes, digest FROM source_files ORDER BY source_id").fetchall()
        names = [name for name, *_ in rows]
        found = self._find(names)
        for name, size, digest in rows:
            if name not in found or found[name].size != size:
                raise changed(name)
            # In a slice, more follows the hash.
            if run.run.has_digests and not digest.startswith(self._digest(found[name])):
                raise changed(name)
        self.files = list(zip(map(found.__getitem__, names), _relative(names), strict=True))

    def _find(self, names: list[str]) -> dict[str, InputFile]:
        for name in names:
            if name.startswith(("<", "/dev/", "/proc/")):
                raise UsageError(
                    f"The run read {name}, which cannot be read again. Save it as a file, and run on that."
                )
            if not (is_url(name) or Path(name).is_file()):
                raise UsageError(f"{name} has gone since the run. Put it back, or run termchurn again.")
        with tempfile.TemporaryDirectory(prefix="termchurn-") as spool:
            return {file.name: file for file in gather([*map(location, names)], self.settings, Path(spool))}

    def _digest(self, file: InputFile) -> str:
        pieces = cut(file, self.settings, Bounds.from_environment().piece_bytes, self.document_limit)
        try:
            return f"{sum(piece_digest(file, piece) >> 64 for piece in pieces) % 2**64:016x}"
        except InputError as problem:
            raise UsageError(f"{problem} The run could read it. {_AGAIN}") from None


def _relative(names: list[str]) -> list[Path]:
    """A folder such as `year=2024` is a field of its files, so it is never left out."""
    paths = [Path(*(step for step in re.split("/|://", name) if step != "..")) for name in names]
    shared = Path(os.path.commonpath([path.parent for path in paths]))
    while "=" in shared.name[1:]:
        shared = shared.parent
    return [path.relative_to(shared) for path in paths]
