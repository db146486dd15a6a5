"""The words that keep a pattern company."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from termchurn.corpus.search.hits import Corpus
from termchurn.corpus.search.open_shard import Column, Part
from termchurn.corpus.search.tally import Tally
from termchurn.corpus.search.units import Unit, column_of
from termchurn.corpus.shards.annotations import POS_TAGS, Annotations
from termchurn.errors import UsageError
from termchurn.questions.arguments import page
from termchurn.questions.declaration import question
from termchurn.questions.parameters import AcrossBreaks, IsLiteral, Limit, Offset, Option, PatternText
from termchurn.snapshot.hits import corpus_of, no_hit_notes, require_unit
from termchurn.snapshot.patterns import one_pattern
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot

WIDEST_WINDOW = 50

Association = Literal["logdice", "mi", "t", "log_likelihood", "count"]


@question(
    {"word": str, "count": int, "tf": int} | dict.fromkeys(("expected", "logdice", "mi", "t", "log_likelihood"), float),
    [{"pattern": "tariff"}, {"pattern": "civil", "left": 0, "right": 1, "by": "mi"}],
)
def collocates(
    snapshot: Snapshot,
    pattern: PatternText,
    left: Annotated[int, Option("Tokens before each hit.", most=WIDEST_WINDOW)] = 5,
    right: Annotated[int, Option("Tokens after each hit.", most=WIDEST_WINDOW)] = 5,
    by: Annotated[Association, Option("What to rank by.")] = "logdice",
    min_count: Annotated[int, Option("Fewest times that a word is near a hit.", "K", least=1)] = 3,
    literal: IsLiteral = False,
    across_breaks: AcrossBreaks = False,
    limit: Limit = 20,
    offset: Offset = 0,
    unit: Annotated[Unit, Option("Count the neighbours as words, lemmas or parts of speech.")] = "word",
    pos: Annotated[str | None, Option("Keep only neighbours with this part of speech, such as ADJ.", "TAG")] = None,
) -> Rows:
    """Rank the words that stand near a pattern's hits."""
    query, corpus = one_pattern(snapshot, pattern, literal, across_breaks), corpus_of(snapshot)
    require_unit(snapshot, unit)
    require_unit(snapshot, "word" if pos is None else "pos")
    neighbours = _Neighbours(unit, None if pos is None else _tag_numbers(pos))
    near, total_hits, window = Tally(), 0, 0
    for hits in corpus.hits(query):
        column = neighbours.column(hits.part)
        counts = hits.windows(column, left, right, across_breaks)
        neighbours.add(near, hits.part, column, counts)
        total_hits, window = total_hits + len(hits), window + int(counts.sum())

    cursor, is_in_words = snapshot.whole.cursor(), snapshot.doc_ids is None and unit == "word" and pos is None
    cursor.register("near", near.table("count"))
    cursor.register("frequencies", cursor.table("words") if is_in_words else neighbours.frequencies(corpus))
    sizes = {"hits": total_hits, "window": window, "tokens": snapshot.tokens}
    parameters = {name: float(size) for name, size in sizes.items()} | {"by": by, "min_count": min_count}
    notes = list(query.notes) if total_hits else no_hit_notes(snapshot, query, [pattern])
    return Rows(
        cursor, [cursor.sql(statement("search/collocates"), params=parameters | page(limit, offset))], snapshot, notes
    )


def _tag_numbers(pos: str) -> list[int]:
    """Several tags may be joined by |."""
    if unknown := [tag for tag in pos.split("|") if tag.upper() not in POS_TAGS]:
        raise UsageError(f"--pos cannot be {unknown[0]!r}. The tags are {', '.join(POS_TAGS)}.")
    return [1 + POS_TAGS.index(tag.upper()) for tag in pos.split("|")]


@dataclass(frozen=True)
class _Neighbours:
    """What is counted: the tokens that have one of `tags`, or else all, as units."""

    unit: Unit
    tags: list[int] | None

    def column(self, part: Part) -> Column:
        return column_of(part, self.unit, by_variant=self.tags is not None)

    def add(self, tally: Tally, part: Part, column: Column, counts: np.ndarray) -> None:
        """`counts` has a number for each id of the part's column."""
        ids = np.flatnonzero(counts)
        if self.tags:
            ids = ids[np.isin(part.file(Annotations).tags[ids], self.tags)]
        tally.add(column.values.take(ids), counts[ids])

    def frequencies(self, corpus: Corpus) -> pa.Table:
        """Each one's tf, which is far less work than to count a slice."""
        tally = Tally()
        for part, mask in corpus.masked_parts:
            column = self.column(part)
            ids = column.ids[mask.view(bool).repeat(np.diff(part.shard.ends, prepend=0))] if len(mask) else column.ids
            self.add(tally, part, column, np.bincount(ids, minlength=len(column.values)))
            part.release()
        return tally.table("tf")
