"""Word ids as Arrow strings."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from termchurn.compute.count.state import WorkerState
from termchurn.corpus.kernels.token_text import write_token_text
from termchurn.corpus.shards.strings import strings
from termchurn.native import I64, U32, Rows

# Which of the texts asked for these are, the texts, and whether each is all stop words.
TextBatch = tuple[slice, pa.Array, np.ndarray]


class TextBuilder:
    """Builds as many texts at a time as fit its buffer. Each batch lasts until the next."""

    def __init__(self, worker: WorkerState) -> None:
        self._dictionary, self._is_stop = worker.dictionary, worker.is_stop
        self._buffer = worker.workspace.block(1).ravel().view(np.uint8)

    def ngrams(self, words: Rows) -> Iterator[TextBatch]:
        edges = np.arange(0, words.size + 1, words.shape[1])
        return self.passages(words.ravel(), edges[:-1], edges[1:])

    def passages(self, tokens: U32, starts: I64, stops: I64) -> Iterator[TextBatch]:
        lookup = self._dictionary.text, self._dictionary.offsets, self._is_stop
        ends, all_stop = np.empty(len(starts) + 1, np.uint32), np.empty(len(starts), np.uint8)
        done = 0
        while done < len(starts):
            count = write_token_text(tokens, starts[done:], stops[done:], *lookup, self._buffer, ends, all_stop)
            if count:
                yield slice(done, done + count), strings(self._buffer, ends[: count + 1]), all_stop[:count].view(bool)
            else:
                self._buffer = np.empty(2 * len(self._buffer), np.uint8)
            done += count
