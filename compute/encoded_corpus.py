"""The encoded corpus: its shards in order, with its documents and files numbered throughout."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from termchurn.errors import InputError

# A suffix carries its document in 32 bits.
MOST_DOCUMENTS = (1 << 32) - 1


class Totals(NamedTuple):
    """What reading met, in one shard or in all."""

    text_bytes: int = 0
    oversized_tokens: int = 0
    html_documents: int = 0
    decoded_twice: int = 0
    rejected: int = 0
    documents_with_id: int = 0


@dataclass(frozen=True)
class ShardSummary:
    """What the manager knows of a shard. The three lists have an entry for each file of the split, up to its last.

    `is_cut_short` says that a file could not be read to its end just now, which next time it may be.
    """

    name: str
    is_new: bool
    is_cut_short: bool
    totals: Totals
    documents: list[int]
    tokens: list[int]
    digests: list[int]


@dataclass(frozen=True)
class PlacedShard:
    """In a slice, `documents` and `tokens` count only those that are `kept`: a bit each, from `np.packbits`."""

    name: str
    first_document: int
    documents: int
    tokens: int
    first_source: int = 0
    kept: bytes | None = None


@dataclass(frozen=True)
class EncodedCorpus:
    shards: list[PlacedShard]
    documents: int
    tokens: int

    def is_small(self, most_tokens: int) -> bool:
        """A document that a slice leaves out of a shard still takes about as much memory as a token."""
        return self.tokens + 8 * sum(len(shard.kept or b"") for shard in self.shards) <= most_tokens

    @classmethod
    def of(cls, files_of_split: list[int], summaries: list[list[ShardSummary]]) -> Self:
        shards = []
        documents = tokens = sources = 0
        for files, its_summaries in zip(files_of_split, summaries, strict=True):
            for summary in its_summaries:
                shards.append(
                    PlacedShard(summary.name, documents, sum(summary.documents), sum(summary.tokens), sources)
                )
                documents += shards[-1].documents
                tokens += shards[-1].tokens
            sources += files
        if documents > MOST_DOCUMENTS:
            raise InputError(f"The corpus has over {MOST_DOCUMENTS:,} documents, which is the limit. See --docs.")
        return cls(shards, documents, tokens)


class Source(NamedTuple):
    """An input file: a row of `source_files`."""

    path: str
    bytes: int
    documents: int
    tokens: int
    cached: bool
    digest: str


@dataclass(frozen=True)
class Encoding:
    """`fingerprint` is a hash of everything that a run's result depends on."""

    corpus: EncodedCorpus
    sources: list[Source]
    totals: Totals
    fingerprint: str
    left_out: dict[str, str]
