"""How `--memory` is shared out on one host. docs/scale.md explains the figures."""

import math
from dataclasses import dataclass, replace

from termchurn.corpus.kernels.constants import CELL_BYTES
from termchurn.errors import UsageError

MB = 1_000_000

# The launching process, mpiexec and the manager.
HOST_BYTES = 200 * MB
# A worker's interpreter and libraries, and its small buffers.
WORKER_BYTES = 90 * MB
# The least that a worker can read and count in. A small dictionary fits in it too, since reading needs more.
LEAST_WORKSPACE_BYTES = 60 * MB
SMALL_DICTIONARY_BYTES = 25 * MB
# For each word, and for each of its bytes: a worker's hash table while it is sorted, and a sorted list.
TABLE_BYTES, LIST_BYTES = (130, 3), (28, 1)
# A worker's own arrays over word ids, in the passes.
PASS_BYTES_PER_WORD = 48

LARGEST_DOCUMENT_BYTES = 256 * MB


class TooLittleMemory(UsageError):
    """`workers_that_fit` is how many a host has room for under the same cap, which may be none."""

    def __init__(self, message: str, workers_that_fit: int) -> None:
        super().__init__(message)
        self.workers_that_fit = workers_that_fit


def document_limit(memory: int) -> int:
    return min(LARGEST_DOCUMENT_BYTES, memory // 8)


@dataclass(frozen=True)
class DictionarySize:
    """`share` is the most of the words that one worker's shards have."""

    words: int = 0
    word_bytes: int = 0
    share: float = 1.0

    def while_counting(self, workers: int) -> int:
        """The bytes on a host, which holds the dictionary and its cells once."""
        return self._bytes(*LIST_BYTES) + (CELL_BYTES + workers * PASS_BYTES_PER_WORD) * self.words

    def at_its_peak(self, workers: int) -> int:
        """Each worker gathers its own words, and then the root merges two lists into a third."""
        gathering = workers * self.share * self._bytes(*TABLE_BYTES)
        merging = (3 + (workers - 1) * self.share) * self._bytes(*LIST_BYTES)
        return int(max(gathering, merging, self.while_counting(workers)))

    def _bytes(self, per_word: int, per_byte: int) -> int:
        return per_word * self.words + per_byte * self.word_bytes


NO_WORDS = DictionarySize()


def _least_memory(workers: int, dictionary: DictionarySize) -> int:
    beyond_small = max(0, dictionary.at_its_peak(workers) - workers * SMALL_DICTIONARY_BYTES)
    return HOST_BYTES + workers * (WORKER_BYTES + LEAST_WORKSPACE_BYTES) + beyond_small


@dataclass(frozen=True)
class Budget:
    """A cap, and the number of workers on the host that share it."""

    memory: int
    workers: int

    def fits(self, dictionary: DictionarySize) -> bool:
        return _least_memory(self.workers, dictionary) <= self.memory

    def workers_that_fit(self, dictionary: DictionarySize = NO_WORDS) -> int:
        """Up to `workers`. The fewer they are, the more of the words each has."""
        for workers in range(self.workers, 0, -1):
            share = min(1.0, dictionary.share * self.workers / workers)
            if _least_memory(workers, replace(dictionary, share=share)) <= self.memory:
                return workers
        return 0

    def workspace(self, held: int) -> int:
        """The bytes that are left to each worker for records, where the host holds so many for other things."""
        left = (self.memory - HOST_BYTES - held) // self.workers - WORKER_BYTES
        return max(left, LEAST_WORKSPACE_BYTES - SMALL_DICTIONARY_BYTES)

    def require(self, dictionary: DictionarySize = NO_WORDS) -> None:
        """Refuse a cap that has no room for the workers and a dictionary of this size."""
        if self.fits(dictionary):
            return
        enough, fitting = _least_memory(self.workers, dictionary), self.workers_that_fit(dictionary)
        holding = f", with a dictionary of about {dictionary.words:,} words" if dictionary.words else ""
        fewer = f", or --workers {fitting} a host" if fitting else ""
        raise TooLittleMemory(
            f"A memory cap of {self.memory / MB:g}MB is too small for {self.workers} worker(s) on a host{holding}. "
            f"Use --memory {math.ceil(enough / (10 * MB)) * 10}MB{fewer}.",
            fitting,
        )
