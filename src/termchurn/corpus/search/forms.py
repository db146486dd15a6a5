"""Counts the distinct forms of a pattern's hits. It keeps a hash and one hit for each, and writes out only a page."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from termchurn.corpus.kernels.form_hashes import hash_forms
from termchurn.corpus.search.hits import Hits
from termchurn.corpus.search.ordering import HITS_AT_ONCE, Ordering, picked
from termchurn.corpus.search.units import Unit, column_of
from termchurn.corpus.shards.strings import bytes_and_offsets
from termchurn.corpus.shards.vocabulary import Vocabulary, grown
from termchurn.errors import UsageError

MOST_FORMS, MOST_FORM_TOKENS = 3_000_000, 1_000_000_000
DIGEST_BYTES = 16
TOKENS_AT_ONCE = 1_000_000


class Forms:
    def __init__(self, found: Iterable[Hits], unit: Unit, with_breaks: bool) -> None:
        self._unit, self._with_breaks = unit, with_breaks
        self._examples: list[Hits] = []
        # By form, from 1. A document's number here is its `doc_id` and 1.
        self._tf, self._df, self._last_document = np.zeros(1, np.int64), np.zeros(1, np.uint32), np.zeros(1, np.uint32)
        digests, tokens = Vocabulary(), 0
        for hits in found:
            column = column_of(hits.part, unit)
            ids, text = column.ids.astype(np.uint32, copy=False), bytes_and_offsets(column.values)
            for at in range(0, len(hits), HITS_AT_ONCE):
                some = hits[at : at + HITS_AT_ONCE]
                tokens += int((some.ends - some.starts).sum())
                if len(digests) > MOST_FORMS or tokens > MOST_FORM_TOKENS:
                    raise UsageError(
                        f"The pattern is too costly: it has over {MOST_FORMS:,} forms, or {MOST_FORM_TOKENS:,} tokens "
                        "in its hits. Add a word to it, or see `termchurn top` for the commonest n-grams."
                    )
                hashes, known = np.empty(2 * len(some), np.uint64), len(digests)
                hash_forms(ids, *text, some.rows, with_breaks, hashes)
                forms = digests.intern_all(hashes.view(np.uint8), DIGEST_BYTES * np.arange(len(some) + 1))
                self._add(some, forms, known, len(digests))
        self._tf, self._df = self._tf[1 : len(digests)], self._df[1 : len(digests)]

    def __len__(self) -> int:
        return len(self._tf)

    def _add(self, hits: Hits, forms: np.ndarray, known: int, size: int) -> None:
        """Forms are numbered in order of arrival, and those from `known` on are new."""
        self._tf, self._df, self._last_document = (
            grown(each, size) for each in (self._tf, self._df, self._last_document)
        )
        np.add.at(self._tf, forms, 1)
        pairs = np.unique(hits.doc_ids.astype(np.uint64) + 1 << 32 | forms)
        documents, own_forms = (pairs >> 32).astype(np.uint32), pairs.astype(np.uint32)
        np.add.at(self._df, own_forms[documents > self._last_document[own_forms]], np.uint32(1))
        np.maximum.at(self._last_document, own_forms, documents)
        if size > known:
            self._examples.append(hits[np.maximum.accumulate(forms).searchsorted(np.arange(known, size))])

    def page(self, limit: int, offset: int) -> pa.Table:
        """`form`, `tf` and `df`: the commonest first, and then in the order of their bytes."""
        import pyarrow.compute as pc

        ordering = Ordering(
            "match", lambda words: pc.rank(words, tiebreaker="dense").to_numpy(), self._unit, self._with_breaks
        )
        by_tf = np.sort(-self._tf).searchsorted(-self._tf)
        numbers = ordering.best(self._examples, offset + limit if limit else len(self), by_tf)[offset:]
        examples, places = picked(self._examples, numbers)
        texts = [pa.array([], pa.large_string())]
        for hits in examples:
            column = column_of(hits.part, self._unit)
            at_once = 1 + TOKENS_AT_ONCE // int((hits.ends - hits.starts).max())
            for some in (hits[at : at + at_once] for at in range(0, len(hits), at_once)):
                texts.append(hits.part.token_text(some.starts, some.ends, self._with_breaks, column))
        forms = pa.concat_arrays(texts).take(places.argsort())
        return pa.table({"form": forms, "tf": self._tf[numbers], "df": self._df[numbers].astype(np.int64)})
