"""The types that pass between finding, cutting and parsing. Every run imports this, so its imports are light."""

from dataclasses import dataclass, field
from io import BufferedReader
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from termchurn.native import I64
    from termchurn.tokens.annotated_text import AnnotatedText
    from termchurn.tokens.texts import Texts

Context = TypeVar("Context", covariant=True)


@dataclass
class Allowance:
    """How many more bytes an archive, with all that is in it, may expand to."""

    left: int


@dataclass(frozen=True)
class Entry:
    """The content of a file that lies inside `depth` archives. It can be read once, and only while they are open."""

    stream: BufferedReader
    allowance: Allowance
    depth: int


@dataclass(frozen=True)
class InputFile:
    """A file to read. `format` is a key of `FORMATS`, and `version` is a server's, such as an ETag."""

    path: str
    name: str
    format: str
    size: int
    version: str | None = None
    entry: Entry | None = None
    # Whether a server can send a part of it.
    has_ranges: bool = False
    # The whole address, encrypted, if that has a login or a query.
    secret_address: bytes | None = field(default=None, compare=False, repr=False)
    # The names of the archive's members that equal a loose file of the same run.
    copies: tuple[str, ...] = ()


@dataclass(frozen=True)
class Inputs:
    """The files to read, sorted by name, and the name of each other file with why it is left out."""

    files: list[InputFile]
    left_out: dict[str, str] = field(default_factory=dict)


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

    If `is_fault` is false, as for a picture in an archive, it is listed in `rejects` and never stops a run.
    """

    reason: str
    ends_file: bool = False
    is_fault: bool = True
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Documents:
    """The documents of a piece. `ids` are None, lists of strings or Arrow string arrays.

    `fields` has the same forms, or is a list of bytes. It holds one flat JSON object for each document.
    `long_fields` names the fields that had a value too long to keep. `annotated` is for a format that has lemmas.
    """

    texts: "Texts"
    lines: "I64"
    ids: Any = None
    rejects: list[tuple[int, str]] = field(default_factory=list)
    tagged: int = 0
    fields: Any = None
    long_fields: set[str] = field(default_factory=set)
    annotated: "list[AnnotatedText] | None" = None


def listed(labels: Any, count: int) -> list[Any]:
    """The ids or fields of some `Documents` as a list, whichever form they have."""
    return [None] * count if labels is None else labels if isinstance(labels, list) else labels.to_pylist()
