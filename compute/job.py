"""What the MPI stage is asked to do, and what it reports. Both travel as files in the run's work folder."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic

from termchurn.bounds import Bounds
from termchurn.compute.encoded_corpus import EncodedCorpus, Encoding
from termchurn.compute.metrics import StageCost
from termchurn.compute.tasks import Result, Task
from termchurn.settings import Settings

if TYPE_CHECKING:
    from termchurn.readers import InputFile


@dataclass(frozen=True)
class Job:
    """Encode `files`, or take a `corpus` that is encoded already. Then the workers may be given a `Task`."""

    settings: Settings
    workers: int
    memory: int
    shard_folder: Path
    work_folder: Path
    scratch_folder: Path
    files: "list[InputFile]" = field(default_factory=list)
    # The files that were found and are not to be read, each with its reason.
    left_out: dict[str, str] = field(default_factory=dict)
    last_fingerprint: str | None = None
    corpus: EncodedCorpus | None = None
    stoplist_text: str = ""
    bounds: Bounds = field(default_factory=Bounds.from_environment)

    @property
    def output_folder(self) -> Path:
        return self.work_folder / "counts"

    @property
    def groups_path(self) -> Path:
        """With `--group-by`, a NumPy file with the number of each document's group, by doc_id."""
        return self.work_folder / "groups.npy"

    @property
    def encoding_path(self) -> Path:
        return self.work_folder / "encoding.pickle"

    @property
    def report_path(self) -> Path:
        return self.work_folder / "report.pickle"


@dataclass(frozen=True)
class Report(Generic[Result]):
    """`result` is what the task returned on the first worker. It is None if there was nothing to do."""

    encoding: Encoding | None
    result: Result | None
    costs: list[StageCost]


def save(message: tuple[Job, Task | None] | Encoding | Report, path: Path) -> None:
    path.write_bytes(pickle.dumps(message))


def load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
