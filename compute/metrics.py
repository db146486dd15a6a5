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
        self.costs: list[StageCost] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.bytes_exchanged = self.bytes_spilled = 0
        # Linux can forget the peak so far. Elsewhere a stage's peak includes the stages before it.
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")
        started, cpu_started = time.perf_counter(), time.process_time()
        yield
        times = time.perf_counter() - started, time.process_time() - cpu_started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1024 if sys.platform == "linux" else 1)
        cost = StageCost(self.rank, os.uname().nodename, name, *times, self.bytes_exchanged, self.bytes_spilled, peak)
        self.costs.append(cost)
        log.debug(
            f"rank {cost.rank} on {cost.host}: {name} took {cost.seconds:.2f} s, sent {cost.bytes_exchanged} bytes, "
            f"spilled {cost.bytes_spilled}"
        )
