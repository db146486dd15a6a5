"""What a writer is told about the records of a file."""

from dataclasses import dataclass

from termchurn.readers import Documents, Piece
from termchurn.writers.cuts import Cuts

KEEP = Cuts(b"", ())


@dataclass(frozen=True)
class Judged:
    """A piece, what was parsed of it, and for each of those records its cuts, or None if it is left out.

    The records that could not be parsed are left out too.
    """

    piece: Piece
    documents: Documents
    verdicts: list[Cuts | None]
