"""What all workers do together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from termchurn.compute.exchange.bins import Bins
from termchurn.compute.metrics import Metrics
from termchurn.native import Rows

Value = TypeVar("Value")


@dataclass(frozen=True)
class Chore:
    """Bin `index` of `bins`, which arrived in the shuffle as bin `number` of the worker `owner`."""

    bins: Bins
    index: int
    owner: int
    number: int


class Team:
    """The workers, numbered from 0. Each must make the same calls in the same order.

    This class is a team of one, which needs no MPI. `MpiTeam` is that of the ranks.
    """

    rank, size = 0, 1

    def __init__(self, metrics: Metrics, progress: Callable[[str, int, int], None]) -> None:
        self.metrics, self.progress = metrics, progress

    @property
    def is_root(self) -> bool:
        return self.rank == 0

    def reduce(self, value: Value, merge: Callable[[Value, Value], Value]) -> Value:
        """Merge every worker's value. Only the root's result is the whole."""
        return value

    def broadcast(self, value: Value | None) -> Value:
        """The root's value."""
        assert value is not None
        return value

    def combine(self, value: Value, merge: Callable[[Value, Value], Value]) -> Value:
        return self.broadcast(self.reduce(value, merge))

    def share(self, arrays: list[np.ndarray], scratch: Path) -> list[np.ndarray]:
        """The root's arrays, for reading only. Each host holds them once."""
        return arrays

    def any(self, *flags: bool) -> list[bool]:
        """For each flag, whether any worker raised it."""
        return list(flags)

    def swap(self, outgoing: np.ndarray, to: int, incoming: np.ndarray, source: int, may_wait: bool = False) -> None:
        """Send one contiguous array while another, of known size, arrives."""
        incoming[...] = outgoing

    def chores(self, own: Bins, buffer: Rows) -> Iterator[Chore]:
        """Each bin of every worker comes out on exactly one, and lasts until the next. `own` is used up.

        `buffer` is overwritten between chores. It, and the arena of `own`, must have the same size on every worker.
        """
        with own:
            yield from (Chore(own, index, self.rank, index) for index in range(len(own.sizes)))
