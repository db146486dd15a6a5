"""Work stealing: a worker that has finished its bins takes over half of what a slower one has left.

Equal rows are not equal time, since cores differ, hosts are shared, and some parts hold more n-grams than others.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from mpi4py import MPI

from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.channel import STEAL_REPLY_TAG, STEAL_REQUEST_TAG, Channel, wait_until
from termchurn.compute.exchange.team import Chore
from termchurn.native import Rows

NOTHING = np.empty(0, np.uint8)


@dataclass
class _Queue:
    """Consecutive bins of one owner, from its bin `first`. Those from `start` to `stop` are still to do here."""

    bins: Bins
    owner: int
    first: int
    stop: int
    start: int = 0


def with_stealing(team: Channel, own: Bins, buffer: Rows) -> Iterator[Chore]:
    """See `Team.chores`."""
    yield from _work_through(team, _Queue(own, team.rank, 0, len(own.sizes)), buffer)
    # Asking all would take the square of their number. Work still spreads, since what is stolen can be stolen again.
    for step in range((team.size - 1).bit_length()):
        victim = (team.rank + 2**step) % team.size
        while queue := _steal(team, victim, own, len(buffer)):
            yield from _work_through(team, queue, buffer)
    _refuse_until(team, team.comm.Ibarrier())


def _work_through(team: Channel, queue: _Queue, buffer: Rows) -> Iterator[Chore]:
    with queue.bins:
        while queue.start < queue.stop:
            for thief in _steal_requests(team):
                _give(team, thief, queue, buffer)
            yield Chore(queue.bins, queue.start, queue.owner, queue.first + queue.start)
            queue.start += 1


def _steal_requests(team: Channel) -> Iterator[int]:
    status = MPI.Status()
    while team.comm.Iprobe(MPI.ANY_SOURCE, STEAL_REQUEST_TAG, status):
        team.comm.Recv(NOTHING, status.source, STEAL_REQUEST_TAG)
        yield status.source


def _reply(team: Channel, thief: int, owner: int = 0, first: int = 0, count: int = 0) -> None:
    """The thief is already receiving, so two workers that refuse each other cannot block."""
    team.comm.Send(np.array([owner, first, count], np.int64), thief, STEAL_REPLY_TAG)


def _refuse_until(team: Channel, *requests: MPI.Request) -> None:
    def is_done() -> bool:
        for thief in _steal_requests(team):
            _reply(team, thief)
        return MPI.Request.Testall(requests)

    wait_until(is_done)


def _give(team: Channel, thief: int, queue: _Queue, buffer: Rows) -> None:
    """Hand over the last bins, up to half of the rows, and no more than the thief can hold without spilling."""
    from_the_end = queue.bins.sizes[queue.start : queue.stop][::-1].cumsum()
    count = int(from_the_end.searchsorted(min(from_the_end[-1] // 2, queue.bins.capacity), side="right"))
    if not from_the_end[:count].any():
        _reply(team, thief)
        return
    queue.stop -= count
    _reply(team, thief, queue.owner, queue.first + queue.stop, count)
    team.swap(queue.bins.sizes[queue.stop : queue.stop + count], thief, NOTHING, thief)
    for index in range(queue.stop, queue.stop + count):
        for rows in queue.bins.read(index, buffer):
            team.swap(rows, thief, NOTHING, thief)


def _steal(team: Channel, victim: int, finished: Bins, block_rows: int) -> _Queue | None:
    """What the victim can spare, in the arena of the `finished` bins."""
    reply = np.empty(3, np.int64)
    _refuse_until(
        team, team.comm.Irecv(reply, victim, STEAL_REPLY_TAG), team.comm.Isend(NOTHING, victim, STEAL_REQUEST_TAG)
    )
    owner, first, count = reply.tolist()
    if not count:
        return None
    sizes = np.empty(count, np.int64)
    team.swap(NOTHING, victim, sizes, victim)
    bins = finished.anew(count)
    for rows in np.split(bins.room(sizes), sizes.cumsum()[:-1]):
        for start in range(0, len(rows), block_rows):
            team.swap(NOTHING, victim, rows[start : start + block_rows], victim)
    return _Queue(bins, owner, first, count)
