"""How `--memory` is shared out on one host. docs/scale.md explains the figures."""

import math
from dataclasses import dataclass

from termchurn.errors import UsageError

MB = 1_000_000

# The launching process, mpiexec and the manager.
HOST_BYTES = 200 * MB
# A worker's interpreter and libraries, and its small buffers.
WORKER_BYTES = 90 * MB
# The least that a worker can read and count in. A small dictionary fits in it too, since reading needs more.
LEAST_WORKSPACE_BYTES = 60 * MB
SMALL_DICTIONARY_BYTES = 25 * MB
# The dictionary at its peak, and the arrays over word ids that come later: by the word, and by its length.
BYTES_PER_WORD = 130
BYTES_PER_WORD_BYTE = 3

LARGEST_DOCUMENT_BYTES = 256 * MB


class TooLittleMemory(UsageError):
    """`workers_that_fit` is how many a host has room for under the same cap, which may be none."""

    def __init__(self, message: str, workers_that_fit: int) -> None:
        super().__init__(message)
        self.workers_that_fit = workers_that_fit


def document_limit(memory: int) -> int:
    return min(LARGEST_DOCUMENT_BYTES, memory // 8)


def dictionary_bytes(words: int, word_bytes: int) -> int:
    return words * BYTES_PER_WORD + word_bytes * BYTES_PER_WORD_BYTE


def _least_for_worker(dictionary: int) -> int:
    return WORKER_BYTES + LEAST_WORKSPACE_BYTES + max(0, dictionary - SMALL_DICTIONARY_BYTES)


@dataclass(frozen=True)
class Budget:
    """A cap, and the number of workers on the host that share it."""

    memory: int
    workers: int

    def workers_that_fit(self, dictionary: int = 0) -> int:
        return max(0, (self.memory - HOST_BYTES) // _least_for_worker(dictionary))

    def workspace(self, dictionary: int) -> int:
        """The bytes that are left to each worker for records."""
        return (
            max((self.memory - HOST_BYTES) // self.workers, _least_for_worker(dictionary)) - WORKER_BYTES - dictionary
        )

    def require(self, words: int = 0, word_bytes: int = 0) -> None:
        """Refuse a cap that has no room for the workers, each with a dictionary of this size."""
        dictionary = dictionary_bytes(words, word_bytes)
        fitting = self.workers_that_fit(dictionary)
        if fitting >= self.workers:
            return
        enough = HOST_BYTES + self.workers * _least_for_worker(dictionary)
        holding = f", each with a dictionary of about {words:,} words" if words else ""
        fewer = f", or --workers {fitting} a host" if fitting else ""
        raise TooLittleMemory(
            f"A memory cap of {self.memory / MB:g}MB is too small for {self.workers} worker(s) on a host{holding}. "
            f"Use --memory {math.ceil(enough / (10 * MB)) * 10}MB{fewer}.",
            fitting,
        )
