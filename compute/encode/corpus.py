"""The encoded corpus: its shards in order, with its documents and files numbered throughout."""

from dataclasses import dataclass
from typing import Self

from termchurn.corpus.splits import ShardSummary, Split
from termchurn.errors import InputError

# A suffix carries its document in 32 bits.
MOST_DOCUMENTS = (1 << 32) - 1


@dataclass(frozen=True)
class PlacedShard:
    name: str
    first_document: int
    first_source: int
    documents: int
    positions: int
    words: int
    letters: int


@dataclass(frozen=True)
class Corpus:
    shards: list[PlacedShard]
    documents: int
    tokens: int

    @classmethod
    def of(cls, splits: list[Split], summaries: list[list[ShardSummary]]) -> Self:
        shards = []
        documents = tokens = sources = 0
        for split, its_summaries in zip(splits, summaries, strict=True):
            for summary in its_summaries:
                sizes = sum(summary.documents), summary.positions, summary.words, summary.letters
                shards.append(PlacedShard(summary.name, documents, sources, *sizes))
                documents += sum(summary.documents)
                tokens += sum(summary.tokens)
            sources += len(split)
        if documents > MOST_DOCUMENTS:
            raise InputError(f"The corpus has over {MOST_DOCUMENTS:,} documents, which is the limit. See --docs.")
        return cls(shards, documents, tokens)
