"""What the MPI stage is asked to do, and what it reports. Both travel as files in the run's work folder."""

import json
import os
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from termchurn.settings import Settings

if TYPE_CHECKING:
    from termchurn.compute.readers import InputFile


@dataclass(frozen=True)
class Bounds:
    """Upper bounds on buffers, messages and counters. Tests lower them, through TERMCHURN_BOUNDS, to cross them all."""

    piece_bytes: int = 4 << 20
    small_file_bytes: int = 1_000_000
    span_block: int = 1 << 17
    message_bytes: int = 64 << 20
    block_bytes: int = 8 << 20
    arena_bytes: int = 1 << 62
    sort_rows: int = 1 << 23
    batch_rows: int = 1 << 16
    pair_count: int = (1 << 31) - 1
    narrow_count: int = (1 << 31) - 1

    @classmethod
    def from_environment(cls) -> Self:
        return cls(**json.loads(os.environ.get("TERMCHURN_BOUNDS", "{}")))


@dataclass(frozen=True)
class Job:
    settings: Settings
    files: "list[InputFile]"
    stoplist_text: str
    workers: int
    memory: int
    shard_folder: Path
    work_folder: Path
    scratch_folder: Path
    last_fingerprint: str | None
    bounds: Bounds = field(default_factory=Bounds.from_environment)

    @property
    def output_folder(self) -> Path:
        return self.work_folder / "counts"

    @property
    def report_path(self) -> Path:
        return self.work_folder / "report.pickle"


@dataclass(frozen=True)
class Report:
    """`is_unchanged` says that the fingerprint was the last run's, and so nothing was counted."""

    fingerprint: str
    is_unchanged: bool
    totals: dict[str, int]
    chosen: dict[str, int]
    sources: list[dict[str, Any]]
    shards: list[dict[str, Any]]
    ranks: list[dict[str, Any]]


def save(message: Job | Report, path: Path) -> None:
    path.write_bytes(pickle.dumps(message))


def load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
