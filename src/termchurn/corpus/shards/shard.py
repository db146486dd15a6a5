"""A shard: some documents as word ids, with their own vocabulary. docs/store.md has the file format."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa

from termchurn.corpus.kernels import spans
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards.stored import Stored


@dataclass(frozen=True)
class Shard(Stored):
    """Every document has a token, and ends with a break. `words`, `tf` and `df` start with the break's own entry.

    `files` and `reject_files` number the files of the shard's split from 0, and `digests` hashes what was read of each.
    `totals` counts the bytes read, the oversized tokens, and the documents that seem to be HTML or decoded twice.
    `fields` has a flat JSON object or a null for each document. `long_fields` names those that had too long a value.
    """

    SUFFIX = ".shard"

    tokens: np.ndarray
    words: pa.Array
    tf: np.ndarray
    df: np.ndarray
    ends: np.ndarray
    lengths: np.ndarray
    files: np.ndarray
    lines: np.ndarray
    ids: pa.Array
    reject_files: np.ndarray
    reject_lines: np.ndarray
    reject_reasons: pa.Array
    digests: np.ndarray
    totals: np.ndarray
    # Shards of formats 1 and 2 lack these. Only the run that a shard is made for reads them.
    fields: pa.Array = field(default_factory=lambda: pa.nulls(0, pa.string()))
    long_fields: pa.Array = field(default_factory=lambda: pa.nulls(0, pa.string()))

    @property
    def identified(self) -> int:
        """How many documents have an id."""
        return len(self.ids) - self.ids.null_count

    def spelling(self) -> tuple[np.ndarray, np.ndarray]:
        """The vocabulary's text and offsets."""
        return spelling_of(self.words)

    def only(self, kept: np.ndarray) -> Self:
        """The shard in which each document that the mask leaves out is one break, with the words that remain."""
        sizes = np.diff(self.ends, prepend=0)
        is_left = kept.repeat(sizes)
        is_left[self.ends - 1] = True
        tokens, ends = self.tokens[is_left], np.where(kept, sizes, 1).cumsum()
        tf, df, lengths = count_words(tokens, ends, len(self.words))
        remains = tf > 0
        remains[BREAK] = True
        tokens = (remains.cumsum(dtype=np.uint32) - np.uint32(1))[tokens]
        words = self.words.filter(remains)
        return replace(self, tokens=tokens, words=words, tf=tf[remains], df=df[remains], ends=ends, lengths=lengths)


def count_words(tokens: np.ndarray, ends: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's tf and df, which are 0 for the break, and the number of words in each document."""
    counts, lengths = np.zeros((words, 3), np.uint32), np.empty(len(ends), np.int64)
    spans.count_tokens(tokens, ends, counts, lengths)
    counts[BREAK] = 0
    return counts[:, spans.TF], counts[:, spans.DF], lengths


def spelling_of(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The text and offsets of an Arrow array of large strings, without a copy."""
    _, offsets, text = words.buffers()
    return np.frombuffer(text or b"", np.uint8), np.frombuffer(offsets, np.int64, len(words) + 1, 8 * words.offset)


def strings(text: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """An Arrow array over words that lie end to end, without a copy."""
    kind = pa.large_string() if offsets.itemsize == 8 else pa.string()
    # Arrow would pad a file with whatever follows the last word.
    return pa.Array.from_buffers(
        kind, len(offsets) - 1, [None, pa.py_buffer(offsets), pa.py_buffer(text[: offsets[-1]])]
    )
