"""What each stage costs a rank: the rows of `run_ranks`."""

import logging
import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

log = logging.getLogger("termchurn")


class StageCost(NamedTuple):
    rank: int
    host: str
    stage: str
    seconds: float
    cpu_seconds: float
    bytes_exchanged: int
    bytes_spilled: int
    peak_memory: int


class Metrics:
    """Whoever sends or spills adds the bytes here."""

    def __init__(self, rank: int) -> None:
        self.rank = rank
        self.bytes_exchanged = 0
        self.bytes_spilled = 0
        self._costs: dict[str, StageCost] = {}

    @property
    def costs(self) -> list[StageCost]:
        return list(self._costs.values())

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """A stage that comes again, in another round, adds to its row."""
        self.bytes_exchanged = self.bytes_spilled = 0
        # Linux can forget the peak so far. Elsewhere a stage's peak includes the stages before it.
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")
        started, cpu_started = time.perf_counter(), time.process_time()
        yield
        times = time.perf_counter() - started, time.process_time() - cpu_started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1024 if sys.platform == "linux" else 1)
        amounts = [*times, self.bytes_exchanged, self.bytes_spilled]
        if earlier := self._costs.get(name):
            amounts = [now + before for now, before in zip(amounts, earlier[3:-1], strict=True)]
            peak = max(peak, earlier.peak_memory)
        cost = self._costs[name] = StageCost._make([self.rank, os.uname().nodename, name, *amounts, peak])
        log.debug(
            f"rank {cost.rank} on {cost.host}: {name} has taken {cost.seconds:.2f} s, "
            f"sent {cost.bytes_exchanged} bytes, spilled {cost.bytes_spilled}"
        )
