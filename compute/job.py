"""What the MPI stage is asked to do, and what it reports. Both travel as files in the run's work folder."""

import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from termchurn.bounds import Bounds
from termchurn.compute.encode.corpus import EncodedCorpus, Encoding
from termchurn.compute.metrics import StageCost
from termchurn.settings import Settings

if TYPE_CHECKING:
    from termchurn.readers import InputFile

COUNT = "termchurn.compute.count.task:count"


@dataclass(frozen=True)
class Job:
    """Encode `files`, or take a `corpus` that is encoded already. Then have every worker do `task`, if there is one.

    A task is a function of an `Assignment`, given as "module:name", since importing it would start MPI.
    It finds `argument` in the assignment's job.
    """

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
    task: str | None = COUNT
    argument: Any = None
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


class Choices(NamedTuple):
    """What `COUNT` returns: the values that it chose. No n-gram with a tf below `least_ranked_tf` can rank.

    `languages` are those that it recognised, if it was given none.
    """

    sub: int
    parts: int
    min_count: int
    least_ranked_tf: int
    languages: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    """`result` is what the task returned on the first worker. It is None too where nothing has changed."""

    encoding: Encoding | None
    result: Any
    costs: list[StageCost]


def save(message: Job | Encoding | Report, path: Path) -> None:
    path.write_bytes(pickle.dumps(message))


def load(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
