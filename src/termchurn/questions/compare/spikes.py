"""What significantly more documents hold in one period than in those before it."""

from dataclasses import replace
from itertools import islice
from typing import Annotated

import numpy as np
import pyarrow as pa

from termchurn.corpus.search.query import Query
from termchurn.errors import UsageError
from termchurn.questions.compare.buckets import Buckets, DateFormat
from termchurn.questions.compare.contrasts import Contrast, Fragments, Numbers, Ranking
from termchurn.questions.compare.runs import side_by_side
from termchurn.questions.compare.significance import critical_counts
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset, Option
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.slices import Slice

EXAMPLES = 3

_SCHEMA = pa.schema(
    {"ngram": pa.string(), "period": pa.string(), "count": pa.int64(), "expected": pa.float64()}
    | {"log_likelihood": pa.float64(), "baseline_count": pa.int64(), "examples": pa.list_(pa.string())}
    | {"example_doc_ids": pa.list_(pa.int64())}
)
_TESTED = "SELECT df, count(*) FROM ngram_counts WHERE NOT is_stop GROUP BY df ORDER BY df"


@question(
    {"ngram": str, "period": str, "count": int, "expected": float, "log_likelihood": float}
    | {"baseline_count": int, "examples": list[str], "example_doc_ids": list[int]},
    [{"by": "year:year"}, {"by": "created:week", "period": "2024-W11", "false_alarms": 0.01}],
    beside={"period": str | None, "documents": int, "baseline_documents": int},
)
def spikes(
    snapshot: Snapshot,
    by: Annotated[
        str,
        Option("What the periods are: FIELD:year|month|week|day of a date, a field or an expression.", "EXPR[:unit]"),
    ],
    period: Annotated[str | None, Option("As `trend` names it. By default, the latest up to today.", "PERIOD")] = None,
    baseline: Annotated[int, Option("The periods before it to compare it with.", least=1)] = 8,
    false_alarms: Annotated[float, Option("The chance of any row in a quiet period.", "P", most=1)] = 0.05,
    limit: Limit = 20,
    offset: Offset = 0,
    numbers: Numbers = False,
    fragments: Fragments = False,
    date_format: DateFormat = None,
) -> Rows:
    """Find what one period has far more of than those before.

    It counts documents, and compares their rates, so the period may be unfinished.
    """
    buckets = Buckets.of(snapshot, by, date_format, reach=baseline, needs_order=True)
    number = _number_of(period, buckets, by)
    first, period = max(0, number - baseline), buckets.names[number]
    own, span = (
        Slice(snapshot.whole, buckets.documents_of(start, number), snapshot.conditions) for start in (number, first)
    )
    contrast = Contrast(own.documents, span.documents - own.documents)
    if contrast.size and contrast.other_size:
        ranking = _ranking(own, span, contrast, false_alarms, numbers, fragments)
        expected = f"other_count * {contrast.size}::DOUBLE / {contrast.other_size} AS expected"
        found = ranking.page(f"ngram, count, {expected}, log_likelihood, other_count AS baseline_count", limit, offset)
        rows = [row | {"period": period} | _examples(own, row["ngram"]) for row in found.records()]
        note = (
            f"The {contrast.size:,} document(s) of {period}, against the {contrast.other_size:,} "
            f"of {buckets.names[first]} to {buckets.names[number - 1]}."
        )
        if (cut_off := max(own.cut_off, span.cut_off)) > 2:
            note += f" What occurs fewer than {cut_off:,} times may be missed: that is the cut-off. See --min-count."
    else:
        rows = []
        empty = f"the periods before {period}" if contrast.size else period
        note = f"There is nothing to compare: no document is in {empty}."
    sizes = {"period": period, "documents": contrast.size, "baseline_documents": contrast.other_size}
    return replace(snapshot.listing(pa.Table.from_pylist(rows, _SCHEMA), [note]), beside=sizes)


def _number_of(period: str | None, buckets: Buckets, by: str) -> int:
    if not (periods := buckets.periods):
        raise UsageError(f"No document has a value for --by {by}. `termchurn fields` shows those that have.")
    if period is not None and str(period) not in periods:
        raise UsageError(f"There is no period {period!r}. Those of --by {by} run from {periods[0]} to {periods[-1]}.")
    return len(buckets.periods_so_far()) - 1 if period is None else periods.index(str(period))


def _ranking(
    own: Slice, span: Slice, contrast: Contrast, false_alarms: float, numbers: bool, fragments: bool
) -> Ranking:
    """The n-grams to test are chosen from the whole span, so the choice does not depend on the period's counts."""
    tested = dict(span.cursor().execute(_TESTED).fetchall())
    critical = critical_counts(tested, own.documents, span.documents, false_alarms)
    columns = {"total": list(critical), "least": list(critical.values())}

    def candidates(most: int | None) -> pa.Table:
        with side_by_side(period=own, span=span) as both:
            both.register("critical", pa.table({name: np.array(each, np.int64) for name, each in columns.items()}))
            return contrast.strongest(both, both.sql(statement("compare/spikes_counts")), most)

    return Ranking(own, contrast, candidates, own.recorded.ngrams[1], numbers, fragments)


def _examples(own: Slice, ngram: str) -> dict[str, list]:
    """The first documents of the period that have the n-gram."""
    found = corpus_of(own).hits(Query.of_readings([ngram]))
    doc_ids = list(islice((doc_id for hits in found for doc_id in np.unique(hits.doc_ids).tolist()), EXAMPLES))
    named = "SELECT id FROM documents WHERE doc_id IN (SELECT unnest(?)) ORDER BY doc_id"
    ids = [name for (name,) in own.whole.cursor().execute(named, [doc_ids]).fetchall()]
    return {"examples": ids, "example_doc_ids": doc_ids}
