"""Processes that answer for someone who may only read a store, within limits of time and memory.

DuckDB's memory limit leaves out what some functions allocate, and neither it nor a kernel can always be interrupted.
A process can be ended whatever it is doing, and its crash harms no other. `pool.call` runs a function in one.
This module is what that function can know of its sandbox, and costs nothing elsewhere.
"""

import math
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from termchurn.errors import TransientError, UsageError

# On an overloaded machine the clock runs slower, by up to this factor, so that plain requests are still answered.
MOST_SLOWING = 4


class Step(NamedTuple):
    """How far a build has come."""

    name: str
    done: int
    total: int


@dataclass
class Limits:
    """Those of the call that this process is answering. `tell` sends a build's step to the pool, or None at its end."""

    seconds: float
    memory: int
    may_build: bool
    tell: Callable[[Step | None], None]
    needs_to_build: bool = False
    is_building: bool = False

    def set_alarm(self) -> None:
        """It ends a call whose pool has been killed. A pool that lives acts first."""
        signal.alarm(math.ceil(self.seconds * MOST_SLOWING) + 2)


# None, unless this process is a sandbox.
limits: Limits | None = None


def out_of_memory(most_bytes: int) -> UsageError:
    return UsageError(f"The query was stopped at the limit of {most_bytes // 10**6:,} MB of memory. Ask for less.")


@contextmanager
def building(name: str) -> Iterator[None]:
    """Lift the limits for work whose size the store sets, and whose result is kept, such as the count of a slice.

    Such work takes turns, keeps to the run's own memory cap, and still ends when nobody wants it.
    """
    if not limits or limits.is_building:
        yield
        return
    if not limits.may_build:
        limits.needs_to_build = True
        raise TransientError("The call must wait for its turn to build.")
    signal.alarm(0)
    limits.is_building = True
    report(name, 0, 1)
    try:
        yield
    finally:
        limits.is_building = False
        limits.set_alarm()
        limits.tell(None)


def report(name: str, done: int, total: int) -> None:
    if limits and limits.is_building:
        limits.tell(Step(name, done, total))
