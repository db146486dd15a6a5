"""Parses and tokenises a batch, and numbers its words."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from termchurn.bounds import Bounds
from termchurn.corpus.kernels import recent_words, spans
from termchurn.corpus.shards.index import Index
from termchurn.corpus.shards.original_text import OriginalText
from termchurn.corpus.shards.shard import Shard, count_words
from termchurn.corpus.shards.splits import Batch, size_of
from termchurn.corpus.shards.stored import Stored
from termchurn.corpus.shards.strings import Strings
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.native import I64, U8, U32
from termchurn.readers import Documents, parse
from termchurn.settings import Settings
from termchurn.tokens import tokenize
from termchurn.tokens.mojibake import count_decoded_twice
from termchurn.tokens.texts import Texts

if TYPE_CHECKING:
    from termchurn.corpus.shards.annotator import Annotator
    from termchurn.tokens.annotated_text import AnnotatedText


class ShardMaker:
    def __init__(self, settings: Settings, bounds: Bounds, document_limit: int, folder: Path | None = None) -> None:
        """Only the shards for a store's `folder` get annotations."""
        self._folder = folder
        self._settings, self._bounds, self._document_limit = settings, bounds, document_limit
        self._vocabulary = Vocabulary()
        self._starts, self._ends = np.empty((2, bounds.span_block), np.int64)
        self._missed = np.empty(bounds.span_block, np.uint32)
        self._recent = np.zeros(recent_words.CACHE_NUMBERS, np.int64)

    def make_files(self, batch: Batch, digests: Sequence[int]) -> Iterator[Stored]:
        """All that a store keeps of a batch. Each is made once the last is let go, as a document may be huge."""
        shard, texts, kept, annotated = self._make(batch, digests)
        if self._folder and len(kept) and (annotated or self._settings.annotate):
            own = [annotated.get(number) for number in kept.tolist()]
            shard, annotations = self._annotator.annotate(shard, [texts[number] for number in kept.tolist()], own)
            yield annotations
        if not self._settings.lean:
            yield OriginalText.of(texts, kept, self._bounds.text_block_bytes)
            del texts
            yield Index.of(shard, self._bounds.index_section)
        yield shard

    @cached_property
    def _annotator(self) -> "Annotator":
        from termchurn.corpus.shards.annotator import Annotator

        assert self._folder
        return Annotator(self._settings, self._folder)

    def _make(self, batch: Batch, digests: Sequence[int]) -> tuple[Shard, Texts, I64, dict[int, "AnnotatedText"]]:
        """The shard, the texts that were parsed, which of those have a token, and the annotations that any brought."""
        parsed = [parse(portion.file, portion.piece, self._settings, self._document_limit) for portion in batch]
        texts = _joined([found.texts for found in parsed])
        tokens, ends, oversized = self._to_ids(tokenize(texts, self._settings))
        tf, df, lengths = count_words(tokens, ends, len(self._vocabulary))
        kept = np.flatnonzero(lengths)
        numbers = np.array([portion.number for portion in batch], np.uint32)
        rejects = [reject for found in parsed for reject in found.rejects]
        shard = Shard(
            tokens=tokens[: ends[kept].max(initial=0)],
            words=self._vocabulary.strings(),
            tf=tf,
            df=df,
            ends=ends[kept],
            lengths=lengths[kept],
            files=numbers.repeat([len(found.texts) for found in parsed])[kept],
            lines=np.concatenate([found.lines for found in parsed])[kept],
            ids=_labels(parsed, "ids", lengths),
            fields=_labels(parsed, "fields", lengths),
            long_fields=Strings.of(sorted({name for found in parsed for name in found.long_fields})),
            annotated=np.empty(0, np.uint8),
            reject_files=numbers.repeat([len(found.rejects) for found in parsed]),
            reject_lines=np.array([line for line, _ in rejects], np.int64),
            reject_reasons=Strings.of([reason for _, reason in rejects]),
            digests=np.array(digests, np.uint64),
            totals=np.array(
                [size_of(batch), oversized, sum(found.tagged for found in parsed), count_decoded_twice(texts)], np.int64
            ),
        )
        firsts = accumulate((len(found.texts) for found in parsed), initial=0)
        numbered = (enumerate(found.annotated or (), first) for found, first in zip(parsed, firsts, strict=False))
        return shard, texts, kept, dict(chain.from_iterable(numbered))

    def _to_ids(self, texts: Texts) -> tuple[U32, I64, int]:
        """The ids of tokenised text, where each document ends among them, and the number of oversized tokens."""
        self._vocabulary.clear()
        self._recent[:] = 0
        # Room for a token a byte. Memory that is never written costs nothing.
        tokens = np.empty(len(texts.data) + len(texts), np.uint32)
        document_ends = np.empty(len(texts), np.int64)
        state = np.zeros(4, np.int64)
        state[spans.AT] = texts.offsets[0]
        while state[spans.DOCUMENT] < len(texts):
            done = state[spans.SPANS]
            count = spans.find_spans(texts.data, texts.offsets, state, self._starts, self._ends, document_ends)
            self._intern(texts.data, count, tokens[done : done + count])
        return tokens, document_ends, int(state[spans.OVERSIZED])

    def _intern(self, data: U8, count: int, ids: U32) -> None:
        starts, ends, cache = self._starts[:count], self._ends[:count], self._recent
        missed = recent_words.recall(data, starts, ends, cache, ids, self._missed)
        found = self._vocabulary.intern(data, starts[:missed], ends[:missed])
        recent_words.remember(data, starts, ends, self._missed, found, cache, ids)


def _joined(batches: list[Texts]) -> Texts:
    if len(batches) == 1:
        return batches[0]
    data = np.concatenate([texts.data[texts.offsets[0] : texts.offsets[-1]] for texts in batches])
    sizes = [texts.offsets[1:] - texts.offsets[:-1] for texts in batches]
    return Texts(data, np.concatenate([[0], *sizes]).cumsum())


def _labels(parsed: list[Documents], kind: str, lengths: I64) -> Strings:
    """The ids or fields of the documents that have a token."""
    columns = [(getattr(found, kind), len(found.texts)) for found in parsed]
    labels = [Strings.missing(size) if column is None else Strings.of(column) for column, size in columns]
    return Strings.joined(labels).only(lengths > 0)
