"""SamudraManthan's ready / work / stop handshake, by which the manager hands out the encoding."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from termchurn.compute.encoded_corpus import EncodedCorpus, ShardSummary
from termchurn.compute.exchange.channel import FIRST_WORKER, Channel
from termchurn.corpus.shards.splits import Batch, Split

ATTENTIVE_NAP_SECONDS = 0.0005

# The shards that some work made or found. None says that one to be checked is missing or damaged.
Result = list[ShardSummary] | None


@dataclass(frozen=True)
class Work:
    """One of: the name of a shard to `check`, files to `read`, or a batch to `encode` that the manager has read.

    `split` is the number of the split that it belongs to. `text_bytes` is given only for huge documents.
    """

    split: int
    text_bytes: int = 0
    check: str | None = None
    read: Split | None = None
    encode: Batch | None = None


@dataclass(frozen=True)
class Stop:
    """Encoding is over. There is no corpus where nothing needs counting."""

    corpus: EncodedCorpus | None


class Dispatcher:
    """A worker says that it is ready by sending the result of its last work, which at first is None."""

    def __init__(self, world: Channel, most_text_bytes: int) -> None:
        self._world, self._most_text_bytes = world, most_text_bytes
        self._starting = set(range(FIRST_WORKER, world.size))
        self._ready: deque[int] = deque()
        self._busy: dict[int, tuple[int, int]] = {}
        self._results: dict[int, Result] = {}

    def run(self, works: Iterator[Work]) -> list[tuple[int, Result]]:
        """Have all the work done, and return each split's number and result, in the order given."""
        splits: list[int] = []
        for work in works:
            while not self._ready or self._is_too_much(work):
                self._hear()
            worker = self._ready.popleft()
            self._busy[worker] = len(splits), work.text_bytes
            splits.append(work.split)
            self._world.send(work, worker)
            del work
        while self._busy:
            self._hear()
        return [(split, self._results.pop(number)) for number, split in enumerate(splits)]

    def stop(self, corpus: EncodedCorpus | None) -> None:
        while self._starting:
            self._hear()
        for worker in self._ready:
            self._world.send(Stop(corpus), worker)

    def _is_too_much(self, work: Work) -> bool:
        """Huge documents take turns, since each costs its worker several times its size."""
        under_way = sum(text_bytes for _, text_bytes in self._busy.values())
        return bool(under_way and work.text_bytes) and under_way + work.text_bytes > self._most_text_bytes

    def _hear(self) -> None:
        worker = self._world.next_sender(longest_nap=ATTENTIVE_NAP_SECONDS)
        result = self._world.receive(worker)
        if worker in self._starting:
            self._starting.remove(worker)
        else:
            self._results[self._busy.pop(worker)[0]] = result
        self._ready.append(worker)
