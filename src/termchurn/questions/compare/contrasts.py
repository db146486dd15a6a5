"""Ranks n-grams by the evidence that their rates in two corpora differ. `keyness`, `diff` and `spikes` share this.

Each pairs the counts in SQL of its own: `ngram`, `n`, the two counts to score as `scored` and `other_scored`, and
`totals`, a hash of the tfs, which is equal for n-grams that never occur apart.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.questions.choices import Unit
from termchurn.questions.compare import folding
from termchurn.questions.parameters import Option
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot

FIRST_CANDIDATES = 3000
WIDENING = 8

SCORES = {"log_likelihood": float, "log_ratio": float, "g2": float}
# A rate of documents is in percent, so that `per_million` is of tokens in every question.
RATES = {"df": "percent", "tf": "per_million"}

By = Annotated[Unit, Option("What to count: the documents that hold an n-gram, or its occurrences.")]
Numbers = Annotated[bool, Option("Do not hide bare numbers and dates.")]
Fragments = Annotated[bool, Option("Do not fold fragments into longer phrases.")]

_STRONGEST_FIRST = [("strength", "descending"), ("ngram", "ascending")]
_LONGEST_FIRST = [("strength", "descending"), ("n", "descending"), ("ngram", "ascending")]


def size_of(snapshot: Snapshot, by: Unit) -> int:
    return snapshot.documents if by == "df" else snapshot.tokens


@dataclass(frozen=True)
class Contrast:
    size: int
    other_size: int
    direction: str = "rising"

    @property
    def sizes(self) -> dict[str, float]:
        return {"size": float(self.size), "other_size": float(self.other_size)}

    def strongest(
        self, cursor: duckdb.DuckDBPyConnection, counts: duckdb.DuckDBPyRelation, most: int | None = None
    ) -> pa.Table:
        """The `most` strongest, in order, and all that tie with the last of them."""
        cursor.register("counts", counts)
        scored = cursor.sql(statement("compare/contrast"), params=self.sizes | {"direction": self.direction})
        batches = scored.to_arrow_reader(1 << 17)
        kept, floor = batches.schema.empty_table(), 0.0
        for batch in batches:
            kept = pa.concat_tables([kept, pa.table(batch.filter(pc.greater_equal(batch["strength"], floor)))])
            if most and len(kept) > most:
                floor = np.partition(kept["strength"].to_numpy(), -most)[-most]
                kept = kept.filter(pc.greater_equal(kept["strength"], floor))
        return kept.sort_by(_STRONGEST_FIRST)


@dataclass(frozen=True)
class Ranking:
    """`candidates` calls `Contrast.strongest`. `settled` gives exact scores to the rows that had only a bound."""

    snapshot: Snapshot
    contrast: Contrast
    candidates: Callable[[int | None], pa.Table]
    longest: int
    numbers: bool
    fragments: bool
    settled: Callable[[pa.Table], pa.Table] = lambda table: table

    def page(self, columns: str, limit: int, offset: int) -> Rows:
        """`columns` selects from the pairs, and from what contrast_listing.sql adds to them."""
        found = self._first(offset + limit) if limit else self._thinned(self._joined(self.candidates(None)))
        cursor = self.snapshot.whole.cursor()
        cursor.register("findings", found.slice(offset, limit or None).combine_chunks())
        listing = cursor.sql(statement("compare/contrast_listing"), params=self.contrast.sizes)
        return Rows(cursor, [listing.project(columns)], self.snapshot)

    def _first(self, wanted: int) -> pa.Table:
        """Thin more candidates, until those that were not seen could not change the page, or are too many."""
        first = most = max(FIRST_CANDIDATES, 30 * wanted)
        fetched = 0
        while True:
            if most > fetched:
                # This is the slow part, so it is done for the next round too.
                pool = self.candidates(fetched := WIDENING * most)
            strengths = pool["strength"].to_numpy()
            floor = strengths[most - 1] if len(pool) > most else 0
            seen = self._joined(pool.slice(0, np.count_nonzero(strengths >= floor)))
            # Every n-gram of a copied book ties with the others. The longest passages stand for them.
            if is_crowded := len(seen) > WIDENING * most:
                seen = (seen if self.fragments else seen.sort_by(_LONGEST_FIRST)).slice(0, most)
            found = self._thinned(seen, _LONGEST_FIRST if is_crowded and not self.fragments else _STRONGEST_FIRST)
            is_full = len(found) >= wanted
            is_sure = is_full and floor < folding.REACH * found["strength"][wanted - 1].as_py()
            if not floor or is_sure or (is_full and (is_crowded or most > first)):
                return found
            most *= WIDENING

    def _joined(self, table: pa.Table) -> pa.Table:
        if not self.numbers:
            table = folding.without_numbers(table, self.snapshot.stop_words)
        return table if self.fragments else folding.chained(table, self.longest, self.snapshot.whole.cursor())

    def _thinned(self, table: pa.Table, order: list[tuple[str, str]] = _STRONGEST_FIRST) -> pa.Table:
        table = self.settled(table).sort_by(order)
        return table if self.fragments else folding.folded(table, self.longest, self.snapshot.stop_words)
