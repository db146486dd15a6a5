"""Work stealing: a worker that has finished its bins takes over half of what a slower one has left.

Equal rows are not equal time, since cores differ, hosts are shared, and some parts hold more n-grams than others.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from mpi4py import MPI

from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.channel import ANSWER_TAG, PLEA_TAG, wait_until
from termchurn.compute.exchange.team import Team
from termchurn.native import Rows

NOTHING = np.empty(0, np.uint8)


@dataclass(frozen=True)
class Task:
    """Bin `index` of `bins`, which arrived in the shuffle as bin `number` of the worker `owner`."""

    bins: Bins
    index: int
    owner: int
    number: int


@dataclass
class _Lot:
    """Consecutive bins of one owner, from its bin `first`. Those from `start` to `stop` are still to do here."""

    bins: Bins
    owner: int
    first: int
    stop: int
    start: int = 0


def share_bins(team: Team, own: Bins, buffer: Rows) -> Iterator[Task]:
    """Each bin of every worker comes out on exactly one, and lasts until the next. `own` is used up.

    `buffer` is overwritten between tasks. It, and the arena of `own`, must have the same size on every worker.
    """
    yield from _work_through(team, _Lot(own, team.rank, 0, len(own.sizes)), buffer)
    # Asking all would take the square of their number. Work still spreads, since what is stolen can be stolen again.
    for step in range((team.size - 1).bit_length()):
        donor = (team.rank + (1 << step)) % team.size
        while lot := _ask(team, donor, own, len(buffer)):
            yield from _work_through(team, lot, buffer)
    _refuse_until(team, team.comm.Ibarrier())


def _work_through(team: Team, lot: _Lot, buffer: Rows) -> Iterator[Task]:
    with lot.bins:
        while lot.start < lot.stop:
            for thief in _pleas(team):
                _give(team, thief, lot, buffer)
            yield Task(lot.bins, lot.start, lot.owner, lot.first + lot.start)
            lot.start += 1


def _pleas(team: Team) -> Iterator[int]:
    status = MPI.Status()
    while team.comm.Iprobe(MPI.ANY_SOURCE, PLEA_TAG, status):
        team.comm.Recv(NOTHING, status.source, PLEA_TAG)
        yield status.source


def _answer(team: Team, thief: int, owner: int = 0, first: int = 0, count: int = 0) -> None:
    """The thief is already receiving, so two workers that refuse each other cannot block."""
    team.comm.Send(np.array([owner, first, count], np.int64), thief, ANSWER_TAG)


def _refuse_until(team: Team, *requests: MPI.Request) -> None:
    def is_done() -> bool:
        for thief in _pleas(team):
            _answer(team, thief)
        return MPI.Request.Testall(requests)

    wait_until(is_done)


def _give(team: Team, thief: int, lot: _Lot, buffer: Rows) -> None:
    """Hand over the last bins, up to half of the rows, and no more than the thief can hold without spilling."""
    from_the_end = lot.bins.sizes[lot.start : lot.stop][::-1].cumsum()
    count = int(from_the_end.searchsorted(min(from_the_end[-1] // 2, lot.bins.capacity), side="right"))
    if not from_the_end[:count].any():
        _answer(team, thief)
        return
    lot.stop -= count
    _answer(team, thief, lot.owner, lot.first + lot.stop, count)
    team.swap(lot.bins.sizes[lot.stop : lot.stop + count], thief, NOTHING, thief)
    for index in range(lot.stop, lot.stop + count):
        for rows in lot.bins.read(index, buffer):
            team.swap(rows, thief, NOTHING, thief)


def _ask(team: Team, donor: int, finished: Bins, block_rows: int) -> _Lot | None:
    """What the donor can spare, in the arena of the `finished` bins."""
    answer = np.empty(3, np.int64)
    _refuse_until(team, team.comm.Irecv(answer, donor, ANSWER_TAG), team.comm.Isend(NOTHING, donor, PLEA_TAG))
    owner, first, count = answer.tolist()
    if not count:
        return None
    sizes = np.empty(count, np.int64)
    team.swap(NOTHING, donor, sizes, donor)
    bins = finished.anew(count)
    for rows in np.split(bins.room(sizes), sizes.cumsum()[:-1]):
        for start in range(0, len(rows), block_rows):
            team.swap(NOTHING, donor, rows[start : start + block_rows], donor)
    return _Lot(bins, owner, first, count)
