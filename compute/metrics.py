"""What each stage costs a rank: the rows of `run_ranks`."""

import logging
import resource
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

log = logging.getLogger("termchurn")


class Metrics:
    """Whoever sends or spills adds the bytes here."""

    def __init__(self, rank: int) -> None:
        self.rank = rank
        self.bytes_exchanged = 0
        self.bytes_spilled = 0
        self.rows: list[dict[str, Any]] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.bytes_exchanged = self.bytes_spilled = 0
        # Linux can forget the peak so far. Elsewhere a stage's peak includes the stages before it.
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")
        started, cpu_started = time.perf_counter(), time.process_time()
        yield
        row = {
            "rank": self.rank,
            "host": socket.gethostname(),
            "stage": name,
            "seconds": time.perf_counter() - started,
            "cpu_seconds": time.process_time() - cpu_started,
            "bytes_exchanged": self.bytes_exchanged,
            "bytes_spilled": self.bytes_spilled,
            "peak_memory": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            * (1024 if sys.platform == "linux" else 1),
        }
        self.rows.append(row)
        log.debug(
            "rank %(rank)d on %(host)s: %(stage)s took %(seconds).2f s, sent %(bytes_exchanged)d bytes, "
            "spilled %(bytes_spilled)d",
            row,
        )
