"""Why the ranks ended early, when none of them lived to say. It reports what is known, and guesses at nothing."""

import re
import signal
from collections import deque

from termchurn.errors import TransientError
from termchurn.pipeline import resources
from termchurn.pipeline.environment import without_secrets

# Some launchers give the cause first, and some last.
FIRST_LINES, LAST_LINES = 14, 8

# The lines of mpiexec's report of a dead rank that say nothing about it.
BANNER = re.compile("CLEANING UP|YOU CAN IGNORE|This typically refers|Please see the FAQ")
# How the local launcher reports each rank. It ends the survivors with SIGINT and SIGQUIT, and itself exits with 0.
ENDING = re.compile(r"\[\d+\](\d+):Return code = (\d+)(?:, signaled with (.*))?")
SENT_BY_LAUNCHER = {signal.strsignal(signal.SIGINT), signal.strsignal(signal.SIGQUIT)}
SIGNAL_NAMES = {signal.strsignal(number): number.name for number in signal.Signals}


class PostMortem:
    """Made before the launch, and then shown each line of output that is not an event."""

    def __init__(self, ranks: int) -> None:
        self._ranks = ranks
        self._memory_kills = resources.out_of_memory_kills()
        self._deaths: list[str] = []
        self._first: list[str] = []
        self._last: deque[str] = deque(maxlen=LAST_LINES)

    def note(self, line: str) -> None:
        line = without_secrets(line).strip("=- \n")
        if ending := ENDING.fullmatch(line):
            rank, status, cause = ending.groups()
            if cause is None:
                self._deaths.append(f"A rank exited with status {status} (rank {rank}).")
            elif cause not in SENT_BY_LAUNCHER:
                self._deaths.append(f"A rank was killed by {SIGNAL_NAMES.get(cause, cause)} (rank {rank}).")
        elif line and not BANNER.search(line) and line not in (*self._first, *self._last):
            (self._first if len(self._first) < FIRST_LINES else self._last).append(line)

    def error(self, launcher: str, status: int) -> TransientError:
        if self._deaths:
            what = self._deaths[0]
        elif status < 0:
            what = f"{launcher} was killed by {SIGNAL_NAMES.get(signal.strsignal(-status), -status)}."
        else:
            what = f"{launcher} ended before the ranks had finished{f', with exit status {status}' if status else ''}."
        output = "".join(f"\n  {line}" for line in (*self._first, *self._last))
        sentences = [what, *self._causes(what + output), "The store is unchanged."]
        return TransientError(" ".join(sentences) + output)

    def _causes(self, report: str) -> list[str]:
        causes = []
        if re.search("SIGKILL|Killed|Out Of Memory", report) and resources.out_of_memory_kills() > self._memory_kills:
            causes.append("The kernel has killed a process on this host for lack of memory. Give a lower --memory.")
        if re.search("SIGBUS|Bus error|/dev/shm", report) and (
            shortage := resources.shared_memory_shortage(self._ranks * resources.UCX_SHARED_BYTES_PER_RANK)
        ):
            causes.append(shortage)
        return causes
