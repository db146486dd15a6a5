"""The words that keep a pattern company."""

from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from termchurn.corpus.search.hits import Corpus
from termchurn.corpus.search.tally import Tally
from termchurn.questions.arguments import page
from termchurn.questions.declaration import question
from termchurn.questions.parameters import AcrossBreaks, IsLiteral, Limit, Offset, Option, PatternText
from termchurn.snapshot.hits import across_breaks_note, corpus_of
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
) -> Rows:
    """Rank the words that stand near a pattern's hits."""
    query, corpus = one_pattern(snapshot, pattern, literal, across_breaks), corpus_of(snapshot)
    near, total_hits = Tally("word", "count"), 0
    for hits in corpus.hits(query):
        counts = hits.windows(left, right, across_breaks)
        words = np.flatnonzero(counts)
        near.add("count", near.rows_of(hits.part.shard.words.take(words)), counts[words])
        total_hits += len(hits)

    cursor, table = snapshot.whole.cursor(), near.table()
    cursor.register("near", table)
    cursor.register("frequencies", cursor.table("words") if snapshot.doc_ids is None else _frequencies(corpus))
    sizes = {"hits": total_hits, "window": table["count"].to_numpy().sum(), "tokens": snapshot.tokens}
    parameters = {name: float(size) for name, size in sizes.items()} | {"by": by, "min_count": min_count}
    notes = [] if total_hits else across_breaks_note(snapshot, query, [pattern])
    return Rows(
        cursor, [cursor.sql(statement("search/collocates"), params=parameters | page(limit, offset))], snapshot, notes
    )


def _frequencies(corpus: Corpus) -> pa.Table:
    """Each word's tf in a slice, which is far less work than to count the slice."""
    tally = Tally("word", "tf")
    for part, mask in corpus.masked_parts:
        shard = part.shard.only(mask.view(bool)) if len(mask) else part.shard
        tally.add("tf", tally.rows_of(shard.words.arrow), shard.tf.astype(np.int64))
        part.release()
    return tally.table()
