"""Which documents of the clusters stay, judged by their words and by the signs between those."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import xxhash

from termchurn.compute.duplicates.keeping import choose_kept
from termchurn.compute.duplicates.signatures import ranges
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.native import F64, I64
from termchurn.questions.audit.signs import Words, batches
from termchurn.settings import Settings

# Clusters are judged in batches of about this many words. A larger cluster is never split.
WORDS_AT_ONCE = 1 << 20


def find_keepers(
    texts: Iterable[bytes], clusters: I64, ranks: I64, settings: Settings, similarity: float, scratch: Path
) -> tuple[I64, F64]:
    """For each text, the number of the one that stays in its place, or its own, and how similar the two are.

    Within a cluster, a text of lower rank is preferred. Exact copies are judged as one.
    """
    kind_of: list[int] = []
    vocabulary, sizes = Vocabulary(), []
    with scratch.open("wb") as file:
        for batch in batches(_distinct(texts, kind_of)):
            words = Words.of(batch, settings, vocabulary)
            file.write(words.ids.data)
            sizes.append(np.diff(words.edges))
    if not sizes:
        return np.empty(0, np.int64), np.empty(0)
    ids, lengths, kinds = np.memmap(scratch, np.uint32, "r"), np.concatenate(sizes), np.array(kind_of)
    ends = lengths.cumsum()

    # Of identical texts, only the one of lowest rank is compared.
    order = np.lexsort((ranks, clusters))
    best = order[np.sort(np.unique(kinds[order], return_index=True)[1])]
    cluster_starts = np.flatnonzero(np.diff(clusters[best], prepend=-1))
    passed = (lengths[kinds[best]].cumsum() - lengths[kinds[best]])[cluster_starts]
    kept, similarities = np.empty(len(lengths), np.int64), np.empty(len(lengths))
    for some in np.split(best, cluster_starts[1:][np.diff(passed // WORDS_AT_ONCE) > 0]):
        own = kinds[some]
        own_words = np.asarray(ids[ranges(ends[own] - lengths[own], ends[own])])
        chosen, similarities[own] = choose_kept(own_words, lengths[own], clusters[some], similarity)
        kept[own] = some[chosen]
    return kept[kinds], similarities[kinds]


def _distinct(texts: Iterable[bytes], kind_of: list[int]) -> Iterator[bytes]:
    """Yield the first copy of each text. For every text, append to `kind_of` the number of its first copy."""
    kinds: dict[int, int] = {}
    for text in texts:
        known = len(kinds)
        kind_of.append(kinds.setdefault(xxhash.xxh3_128_intdigest(text), known))
        if len(kinds) > known:
            yield text
