"""What the MPI stage is asked to do, and what it reports. Both travel as files in the run's work folder."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from termchurn.bounds import Bounds
from termchurn.settings import Settings

if TYPE_CHECKING:
    from termchurn.text.readers import InputFile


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
