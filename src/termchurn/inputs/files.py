"""What passes between the halves of reading. The parent process imports this, so it stays light."""

from dataclasses import dataclass, field
from io import BufferedReader
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

if TYPE_CHECKING:
    from termchurn.native import I64
    from termchurn.tokens.texts import Texts

Context = TypeVar("Context", covariant=True)


class Allowance(Protocol):
    """How many more bytes an archive, with all that is in it, may expand to."""

    left: int

    def spend(self, size: int) -> None: ...


@dataclass(frozen=True)
class Entry:
    """The content of a file that lies inside `depth` archives. It can be read once, and only while they are open."""

    stream: BufferedReader
    allowance: Allowance
    depth: int


@dataclass(frozen=True)
class InputFile:
    """A file to read. `format` names a module of `formats`.

    A URL in `path` may hold a secret, so only `name` is shown or stored. `version` is the service's, such as an ETag.
    """

    path: str = field(repr=False)
    name: str
    format: str
    size: int
    version: str | None = None
    entry: Entry | None = None


@dataclass(frozen=True)
class Piece(Generic[Context]):
    """Whole records of one file, the first of them on `line`. `context` is what else its format needs to read them.

    A shard is named after its pieces, so a context's `repr` is the same in every process and holds no path.
    """

    data: bytes
    line: int
    context: Context

    @property
    def ends_file_early(self) -> bool:
        return isinstance(self.context, Unreadable) and self.context.ends_file


@dataclass(frozen=True)
class Unreadable:
    """The context of an empty piece that stands for a record, or the rest of a file, which could not be read.

    What is no fault, such as a picture in an archive, is listed with the rejects and never stops a run.
    """

    reason: str
    ends_file: bool = False
    is_fault: bool = True
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Documents:
    """The documents of a piece. `ids` are None, lists of strings or Arrow string arrays.

    So are `fields`, which hold one flat JSON object for each document, and may also be a list of bytes.
    `long_fields` names those of which a value was too long to keep.
    """

    texts: "Texts"
    lines: "I64"
    ids: Any = None
    rejects: list[tuple[int, str]] = field(default_factory=list)
    tagged: int = 0
    fields: Any = None
    long_fields: set[str] = field(default_factory=set)


def listed(labels: Any, count: int) -> list[Any]:
    """The ids or fields of some `Documents`."""
    return [None] * count if labels is None else labels if isinstance(labels, list) else labels.to_pylist()
