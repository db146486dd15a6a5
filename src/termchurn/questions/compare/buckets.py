"""Documents by the value of a field, or by the period of a date, and a pattern's counts in each such bucket."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Annotated, Self

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.corpus.search.query import Query
from termchurn.errors import UsageError
from termchurn.inputs.faults import Fault
from termchurn.native import I64
from termchurn.questions.explore.fields import field_named, values_of
from termchurn.questions.parameters import Option
from termchurn.settings import Settings
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable
from termchurn.sql.periods import NO_GROUP, Grouping

MOST_PERIODS = 200_000

# A step that passes over no period.
_DAYS_A_STEP = {"year": 365, "month": 28, "week": 7, "day": 1}

ByField = Annotated[str, Option("A field, or FIELD:year|month|week|day of a date.", "FIELD[:unit]")]
DateFormat = Annotated[
    str | None,
    Option("How its dates are written, such as %d/%m/%Y, unix or excel. By default, as in the run.", "FORMAT"),
]

_GROUPS = "SELECT doc_id, tokens, group_name AS value FROM chosen_documents"
_VALUES = "SELECT value::VARCHAR AS text, value FROM valued GROUP BY value ORDER BY value"
_MEMBERS = """
SELECT DISTINCT doc_id::BIGINT AS doc_id, bucket, tokens
FROM valued JOIN named ON value::VARCHAR IS NOT DISTINCT FROM text
ORDER BY doc_id
"""


@dataclass(frozen=True)
class Buckets:
    """`names` are in order. The arrays have an entry for each document and bucket that it is in, by `doc_id`."""

    names: list[str]
    doc_ids: I64
    numbers: I64
    lengths: I64

    @classmethod
    def of(cls, snapshot: Snapshot, by: str, date_format: str | None = None, reach: int | None = None) -> Self:
        """They are named as --group-by names them.

        Periods with no document are among them: all, or with a `reach` at least so many before each that has some.
        """
        cursor, by = snapshot.masking_cursor(), encodable(by)
        if not by.strip():
            raise UsageError("--by needs a field. `termchurn fields` lists them.")
        grouping = Grouping(Settings(group_by=by, date_format=date_format or snapshot.recorded.date_format))
        if not field_named(cursor, field := grouping.field):
            if field_named(cursor, field.rpartition(":")[0]):
                raise UsageError(f"--by cannot be {by!r}: its unit is one of {', '.join(_DAYS_A_STEP)}.")
            # A store without fields still has its groups.
            if by == snapshot.recorded.group_by:
                return cls._of_values(cursor, cursor.sql(_GROUPS), by, grouping, reach)
        return cls._of_values(cursor, values_of(cursor, field), by, grouping, reach)

    @classmethod
    def _of_values(
        cls,
        cursor: duckdb.DuckDBPyConnection,
        valued: duckdb.DuckDBPyRelation,
        by: str,
        grouping: Grouping,
        reach: int | None = None,
    ) -> Self:
        unit = by[len(grouping.field) + 1 :]
        if unit and valued.types[-1].id.startswith("timestamp"):
            valued = valued.project("doc_id, tokens, value::DATE AS value")
        cursor.register("valued", valued)
        values = cursor.execute(_VALUES).fetchall()
        try:
            names = [_name(grouping, value if unit and isinstance(value, date) else text) for text, value in values]
        except Fault as fault:
            raise UsageError(f"Cannot use --by {by}: {str(fault).replace('--group-by', '--by')}") from None
        known = [name for name in dict.fromkeys(names) if name != NO_GROUP]
        listed = _periods(grouping, unit, sorted(known), reach) if unit and known else known
        listed += [NO_GROUP] * (NO_GROUP in names)
        number_of = {name: number for number, name in enumerate(listed)}
        texts = pa.array([text for text, _ in values], pa.string())
        cursor.register("named", pa.table({"text": texts, "bucket": [number_of[name] for name in names]}))
        members = cursor.execute(_MEMBERS).fetchnumpy()
        return cls(listed, members["doc_id"], members["bucket"], members["tokens"])

    def sums(self, weights: np.ndarray | None = None) -> I64:
        """For each bucket, over its entries. With no weights, its documents."""
        return np.bincount(self.numbers, weights, len(self.names)).astype(np.int64)

    def documents_of(self, first: int, last: int) -> I64:
        return np.unique(self.doc_ids[(first <= self.numbers) & (self.numbers <= last)])

    def counts(self, snapshot: Snapshot, query: Query) -> pa.Table:
        """The sizes of each bucket, and the counts of a query of one pattern in it."""
        in_document = np.zeros(self.doc_ids[-1] + 1, np.int64)
        for hits in corpus_of(snapshot).hits(query):
            doc_ids, tf = np.unique(hits.doc_ids, return_counts=True)
            in_document[doc_ids] = tf
        found, tokens = in_document[self.doc_ids], self.sums(self.lengths)
        sizes = {"bucket": pa.array(self.names, pa.string()), "documents": self.sums(), "tokens": tokens}
        rate = pa.array(1e6 * self.sums(found) / np.maximum(tokens, 1), mask=tokens == 0)
        return pa.table(sizes | {"tf": self.sums(found), "df": self.sums(found > 0), "per_million": rate})


def _name(grouping: Grouping, value: date | str | None) -> str:
    return NO_GROUP if value == NO_GROUP else grouping.name(value)


def _periods(grouping: Grouping, unit: str, known: list[str], reach: int | None) -> list[str]:
    """The known ones, in order, and empty ones between them."""
    step, gaps = _DAYS_A_STEP[unit], []
    for earlier, later in pairwise(_first_day(period).toordinal() for period in known):
        # No period is as long as two steps.
        gaps.append(range(earlier if reach is None else max(earlier, later - 2 * step * reach), later, step))
    if sum(map(len, gaps)) > MOST_PERIODS:
        raise UsageError(
            f"From {known[0]} to {known[-1]} are over {MOST_PERIODS:,} periods. Use a longer unit, or --where."
        )
    return sorted({*known, *(grouping.name(date.fromordinal(day)) for gap in gaps for day in gap)})


def _first_day(period: str) -> date:
    """Of 2024, 2024-03, 2024-W11 or 2024-03-15."""
    return date.fromisoformat(period if "W" in period else f"{period}-01-01"[:10])
