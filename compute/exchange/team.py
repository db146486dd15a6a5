"""What all workers do together. The binomial tree is that of SamudraManthan (Bhirud, Kulkarni and Kolhatkar)."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from mpi4py import MPI

from termchurn.compute.exchange.channel import Channel, wait_until

Value = TypeVar("Value")


def children(rank: int, size: int) -> list[int]:
    """Who reports to `rank` in a binomial tree of any size, nearest first: rank + 1, + 2, + 4 and so on."""
    # The largest power of two that divides the rank.
    lowest_bit = rank & -rank or size
    return [rank + (1 << step) for step in range(size.bit_length()) if 1 << step < min(lowest_bit, size - rank)]


def parent(rank: int) -> int:
    """The rank, less the largest power of two that divides it."""
    return rank & (rank - 1)


class Team(Channel):
    """The workers, numbered from 0. Each must make the same calls in the same order."""

    @property
    def is_root(self) -> bool:
        return self.rank == 0

    def reduce(self, value: Value, merge: Callable[[Value, Value], Value]) -> Value:
        """Merge every worker's value up the tree. Only the root's result is the whole."""
        for child in children(self.rank, self.size):
            value = merge(value, self.receive(child))
        if not self.is_root:
            self.send(value, parent(self.rank))
        return value

    def broadcast(self, value: Value | None) -> Value:
        """The root's value, passed down the tree."""
        shared: Value = value if self.is_root and value is not None else self.receive(parent(self.rank))
        for child in reversed(children(self.rank, self.size)):
            self.send(shared, child)
        return shared

    def combine(self, value: Value, merge: Callable[[Value, Value], Value]) -> Value:
        return self.broadcast(self.reduce(value, merge))

    def any(self, *flags: bool) -> list[bool]:
        """For each flag, whether any worker raised it."""
        raised = np.array(flags, np.uint8)
        wait_until(self.comm.Iallreduce(MPI.IN_PLACE, raised, MPI.MAX).Test)
        return [bool(flag) for flag in raised]
