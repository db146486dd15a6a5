"""What every reader promises: each part of its input is accounted for.

A record, a page or a part of a message has exactly one of three outcomes.

- It is counted once, as a document or a part of one.
- It is `LeftOut`: sound, but with no text that can be read. It becomes a row of `rejects`, and the run goes on.
- It is a `Fault`: damaged, or over a limit. It stops the run, or with `--on-error skip` becomes a row of `rejects`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.settings import Settings

# A document's text, id and fields by name, as its file has them.
Record = dict[str, Any]


class Reader(Protocol):
    """The module that reads a format."""

    def cut(self, file: InputFile, settings: Settings, piece_bytes: int, limit: int, /) -> Iterator[Piece]:
        """Stream the file into pieces of whole records, none over `limit`. One process does this for all workers."""

    def parse(self, file: InputFile, piece: Piece, settings: Settings, rejects: Rejects, /) -> Documents:
        """Turn any one piece into documents, and tell `rejects` of all else that it holds."""


class LeftOut(Exception):
    """Why a sound part is not counted. The reason quotes none of the part, since `rejects` outlives `--where`."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


@dataclass(frozen=True)
class Prose:
    """All that a file of running text holds."""

    paragraphs: Sequence[str]
    fields: Mapping[str, object] = field(default_factory=dict)
    left_out: Sequence[LeftOut] = ()
