"""A shard: some documents as word ids, with their own vocabulary. docs/store.md has the file format."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termchurn.corpus.kernels import spans
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards.stored import Stored
from termchurn.corpus.shards.strings import Strings

# So few are read one by one, which costs less than reading all the tokens.
FEW_DOCUMENTS = 16


@dataclass(frozen=True)
class Shard(Stored):
    """Every document has a token, and ends with a break. `words`, `tf` and `df` start with the break's own entry.

    `files` and `reject_files` number the files of the shard's split from 0, and `digests` hashes what was read of each.
    `totals` counts the bytes read, the oversized tokens, and the documents that seem to be HTML or decoded twice.
    `fields` has a flat JSON object or a null for each document. `long_fields` names those that had too long a value.
    """

    SUFFIX = ".shard"

    tokens: np.ndarray
    words: Strings
    tf: np.ndarray
    df: np.ndarray
    ends: np.ndarray
    lengths: np.ndarray
    files: np.ndarray
    lines: np.ndarray
    ids: Strings
    reject_files: np.ndarray
    reject_lines: np.ndarray
    reject_reasons: Strings
    digests: np.ndarray
    totals: np.ndarray
    # Shards of formats 1 and 2 lack these. Only the run that a shard is made for reads them.
    fields: Strings
    long_fields: Strings
    # It is empty, or says for each document what the shard's `Annotations` have of it.
    annotated: np.ndarray

    @property
    def identified(self) -> int:
        """How many documents have an id."""
        return len(self.ids) - int(self.ids.nulls.sum())

    def word_bytes(self) -> tuple[np.ndarray, np.ndarray]:
        """The vocabulary's text and offsets."""
        return self.words.text, self.words.offsets

    def only(self, kept: np.ndarray) -> Self:
        """The shard in which each document that the mask leaves out is one break, with the words that remain.

        It is for counting, and has no fields.
        """
        sizes = np.diff(self.ends, prepend=0)
        new_sizes = np.where(kept, sizes, 1)
        tokens, ends = np.full(new_sizes.sum(), BREAK, np.uint32), new_sizes.cumsum()
        if kept.sum() > FEW_DOCUMENTS:
            tokens[kept.repeat(new_sizes)] = self.tokens[kept.repeat(sizes)]
        else:
            for size, end, new_end in zip(sizes[kept], self.ends[kept], ends[kept], strict=True):
                tokens[new_end - size : new_end] = self.column("tokens")[end - size : end]
        remains, new_ids = np.zeros(len(self.words), bool), np.empty(len(self.words), np.uint32)
        remains[tokens] = True
        words = self.words.only(remains)
        new_ids[remains] = np.arange(len(words))
        tokens = new_ids[tokens]
        tf, df, lengths = count_words(tokens, ends, len(words))
        bare = replace(self, tokens=tokens, fields=Strings.of([]), long_fields=Strings.of([]))
        return replace(bare, words=words, tf=tf, df=df, ends=ends, lengths=lengths)


def count_words(tokens: np.ndarray, ends: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's tf and df, which are 0 for the break, and the number of words in each document."""
    counts, lengths = np.zeros((words, 3), np.uint32), np.empty(len(ends), np.int64)
    spans.count_tokens(tokens, ends, counts, lengths)
    counts[BREAK] = 0
    return counts[:, spans.TF], counts[:, spans.DF], lengths
