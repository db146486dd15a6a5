"""Tags a shard's documents: describes their candidates, scores those, and picks the best that do not repeat."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.corpus.shards.original_text import OriginalText
from termchurn.corpus.shards.shard import Shard
from termchurn.keyphrases.blocks import Block, blocks
from termchurn.keyphrases.candidates import Candidates
from termchurn.keyphrases.features import Features, described_candidates
from termchurn.keyphrases.lexicon import Lexicon, Words
from termchurn.keyphrases.network import Network
from termchurn.native import F64
from termchurn.tokens import plain_text, stems

TAGS = pa.schema({"document": pa.int64(), "rank": pa.int32(), "tag": pa.string(), "score": pa.float64()})

# Sums differ in their last bits with the number of workers, which must not reorder tags.
STRENGTH_DECIMALS = 6


class Tagger:
    def __init__(self, lexicon: Lexicon, network: Network) -> None:
        self._lexicon, self._network = lexicon, network

    def tags(
        self, cursor: duckdb.DuckDBPyConnection, shard: Shard, original_text: OriginalText | None, most: int | None
    ) -> Iterator[pa.RecordBatch]:
        """Rows of `TAGS` in order, up to `most` for each document. A document's tags do not depend on the others."""
        settings = self._lexicon.settings
        words = self._lexicon.describe(cursor, shard.words.to_pylist())

        @functools.cache
        def meaning(token: int) -> list[str]:
            parts = [part for part in words.texts[token].split("-") if part]
            return stems(parts, settings) if words.is_content[token] else []

        def as_text(tokens: list[int]) -> str:
            return plain_text(" ".join(words.texts[token] for token in tokens), settings).strip()

        for block in blocks(shard, original_text, settings):
            rows = [
                (document, rank, as_text(tokens), score)
                for document, ranked in self._ranked(block, words)
                for rank, (tokens, score) in enumerate(islice(_without_repeats(ranked, meaning), most), 1)
            ]
            if rows:
                yield pa.record_batch(list(zip(*rows, strict=True)), TAGS)

    def _ranked(self, block: Block, words: Words) -> Iterator[tuple[int, Iterator[tuple[list[int], float]]]]:
        """Each document with its candidates' tokens and scores, best first. Its scores add up to 1."""
        scored = [
            (found.shown, found.shown + found.n, self._strengths(found, features, block, words))
            for found, features in described_candidates(block, words)
        ]
        if not scored:
            return
        starts, stops, strengths = map(np.concatenate, zip(*scored, strict=True))
        order = np.lexsort((starts, -strengths, block.documents[starts]))
        starts, stops, weights = starts[order], stops[order], np.exp(strengths[order])
        documents, edges = np.unique(block.documents[starts], return_index=True)
        tokens = block.tokens.tolist()
        for document, (first, last) in zip(documents.tolist(), pairwise([*edges, len(starts)]), strict=True):
            scores = weights[first:last] / weights[first:last].sum()
            spans = zip(starts[first:last], stops[first:last], scores, strict=True)
            yield document, ((tokens[start:stop], score) for start, stop, score in spans)

    def _strengths(self, found: Candidates, features: Features, block: Block, words: Words) -> F64:
        """What every document says tells none apart. Labellers see one document at a time, so this is not learnt."""
        absence = words.absence[found.tokens(block)].max(axis=1)
        return (self._network.strengths(features) + np.log(absence)).round(STRENGTH_DECIMALS)


def _without_repeats(
    ranked: Iterable[tuple[list[int], float]], meaning: Callable[[int], list[str]]
) -> Iterator[tuple[list[int], float]]:
    """A tag repeats a better one if either has all the other's stems: taft, taft's and taft group are one tag."""
    taken_with: dict[str, list[set[str]]] = defaultdict(list)
    for tokens, score in ranked:
        own = {stem for token in tokens for stem in meaning(token)}
        if not any(own <= other or other <= own for stem in own for other in taken_with[stem]):
            for stem in own:
                taken_with[stem].append(own)
            yield tokens, score
