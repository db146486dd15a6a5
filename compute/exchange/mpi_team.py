"""The team of the ranks. The binomial tree is that of SamudraManthan (Bhirud, Kulkarni and Kolhatkar)."""

import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from mpi4py import MPI

from termchurn.compute import events
from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.channel import Channel, wait_until
from termchurn.compute.exchange.stealing import with_stealing
from termchurn.compute.exchange.team import Chore, Team, Value
from termchurn.compute.metrics import Metrics
from termchurn.native import Rows


def children(rank: int, size: int) -> list[int]:
    """Who reports to `rank` in a binomial tree of any size, nearest first: rank + 1, + 2, + 4 and so on."""
    # The largest power of two that divides the rank.
    lowest_bit = rank & -rank or size
    return [rank + (1 << step) for step in range(size.bit_length()) if 1 << step < min(lowest_bit, size - rank)]


def parent(rank: int) -> int:
    """The rank, less the largest power of two that divides it."""
    return rank & (rank - 1)


class MpiTeam(Channel, Team):
    comm: MPI.Intracomm

    def __init__(self, comm: MPI.Intracomm, metrics: Metrics, message_bytes: int) -> None:
        Channel.__init__(self, comm, metrics, message_bytes)
        Team.__init__(self, metrics, events.progress)

    @cached_property
    def host(self) -> Self:
        """The workers on this one's host. All must ask for it together."""
        return self._among(self.comm.Split_type(MPI.COMM_TYPE_SHARED, self.rank))

    def _among(self, comm: MPI.Comm) -> Self:
        return type(self)(MPI.Intracomm(comm), self.metrics, self.message_bytes)

    def reduce(self, value: Value, merge: Callable[[Value, Value], Value]) -> Value:
        for child in children(self.rank, self.size):
            value = merge(value, self.receive(child))
        if not self.is_root:
            self.send(value, parent(self.rank))
        return value

    def broadcast(self, value: Value | None) -> Value:
        shared: Value = value if self.is_root and value is not None else self.receive(parent(self.rank))
        for child in reversed(children(self.rank, self.size)):
            self.send(shared, child)
        return shared

    def share(self, arrays: list[np.ndarray], scratch: Path) -> list[np.ndarray]:
        """The first worker of each host gets them down the tree, and writes them to a file that all there map."""
        # A split spins, so all must have arrived first.
        self.any(False)
        peers = self._among(self.comm.Split(self.host.rank, self.rank))
        if self.host.is_root:
            arrays = peers.broadcast(arrays)
        if self.host.size == 1:
            return arrays
        if not self.host.is_root:
            arrays = _mapped(*self.host.broadcast(None))
            self.host.any(False)
            return arrays
        with tempfile.NamedTemporaryFile(dir=scratch) as file:
            places = []
            for array in arrays:
                places.append((file.seek(-file.tell() % 64, 1), array.dtype, len(array)))
                file.write(array.data)
            file.flush()
            arrays = _mapped(*self.host.broadcast((file.name, places)))
            # Once all have it open, it needs no name.
            self.host.any(False)
        return arrays

    def any(self, *flags: bool) -> list[bool]:
        raised = np.array(flags, np.uint8)
        wait_until(self.comm.Iallreduce(MPI.IN_PLACE, raised, MPI.MAX).Test)
        return [bool(flag) for flag in raised]

    def chores(self, own: Bins, buffer: Rows) -> Iterator[Chore]:
        return with_stealing(self, own, buffer)


def _mapped(path: str, places: list[tuple[int, np.dtype, int]]) -> list[np.ndarray]:
    content = np.memmap(path, mode="r")
    return [np.frombuffer(content, kind, size, start) for start, kind, size in places]
