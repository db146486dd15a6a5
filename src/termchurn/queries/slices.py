"""A run's documents that meet a condition, as if they were a store of their own."""

from termchurn.errors import UsageError
from termchurn.queries.snapshot import Snapshot


def sliced(snapshot: Snapshot, condition: str | None, confined: bool = False) -> Snapshot:
    """A `confined` condition has no more power than the console."""
    if condition is None:
        return snapshot
    raise UsageError("This store has no fields to take a slice by.")
