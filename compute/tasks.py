"""What the workers can be asked to do with an encoded corpus. It stays light, as every process of a run imports it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:
    from termchurn.native import I64

Result = TypeVar("Result", covariant=True)


@dataclass(frozen=True)
class Task(Generic[Result]):
    """Every worker calls `function` with its `Assignment` and the task's fields. The first one's result counts."""

    function: ClassVar[str]


class Choices(NamedTuple):
    """What `Count` returns: the values that it chose. No n-gram with a tf below `least_ranked_tf` can rank.

    `languages` are those that it recognised, if it was given none.
    """

    sub: int
    parts: int
    min_count: int
    least_ranked_tf: int
    languages: tuple[str, ...]


@dataclass(frozen=True)
class Count(Task[Choices]):
    function = "termchurn.compute.count.task:count"


@dataclass(frozen=True)
class FindClusters(Task[tuple["I64", "I64"]]):
    function = "termchurn.compute.duplicates.clusters:find_clusters"

    similarity: float


@dataclass(frozen=True)
class FindBoilerplate(Task["I64"]):
    function = "termchurn.compute.count.repeats:find_boilerplate"

    length: int
    min_df: int


@dataclass(frozen=True)
class WriteVectors(Task[None]):
    function = "termchurn.compute.count.contexts:write_vectors"

    folder: Path
