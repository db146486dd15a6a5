"""Documents by the value of an expression, or by the period of a date, and a pattern's counts in each such bucket."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from typing import Annotated, Self

import numpy as np
import pyarrow as pa

from termchurn.corpus.search.query import Query
from termchurn.errors import UsageError
from termchurn.native import I64
from termchurn.questions.parameters import Option
from termchurn.settings import checked
from termchurn.settings.values import UNITS, by_field, date_formats, field_and_unit
from termchurn.snapshot.content import tf_by_document
from termchurn.snapshot.expressions import evaluator_of
from termchurn.snapshot.rows import statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable
from termchurn.sql.expressions import Evaluator
from termchurn.sql.names import field_named, items_of
from termchurn.sql.periods import NO_GROUP, column_of, first_day, format_for, group_name, period_of, present_period
from termchurn.sql.values import Unsettled

MOST_PERIODS = 200_000

# A step that passes over no period.
_DAYS_A_STEP = {"year": 365, "month": 28, "week": 7, "day": 1}
_DATE = re.compile(r"(19|2\d)\d\d(-W?\d\d|$)")

DateFormat = Annotated[
    str | None,
    Option("How its dates are written, if it is still text or numbers: %d/%m/%Y, unix, excel and so on.", "FORMAT"),
]


@dataclass(frozen=True)
class Buckets:
    """`names` are in order. The arrays have an entry for each document and bucket that it is in, by `doc_id`."""

    names: list[str]
    doc_ids: I64
    numbers: I64
    lengths: I64
    unit: str | None = None

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        by: str,
        date_format: str | None = None,
        reach: int | None = None,
        needs_order: bool = False,
    ) -> Self:
        """The buckets, named as --group-by names groups. With `needs_order`, values of unclear order are refused.

        Empty periods are included: all of them, or at least `reach` of them before each period that has documents.
        """
        evaluator, (text, unit) = evaluator_of(snapshot), field_and_unit(by := encodable(by))
        if not field_named(evaluator.documents, text):
            if field_named(evaluator.documents, text.rpartition(":")[0]):
                raise UsageError(f"--by cannot be {by!r}: its unit is one of {', '.join(UNITS)}.")
            # A store without fields still has its groups.
            if by == snapshot.recorded.group_by:
                return cls._of_values(evaluator, "group_name", None, None, needs_order)._with_periods(unit, reach)
        given = by_field(checked("date_format", date_format or (), date_formats))
        formats = given.get(text.lower()) or given.get(""), snapshot.recorded.date_format
        return cls._of_values(evaluator, text, unit, formats, needs_order)._with_periods(unit, reach)

    @classmethod
    def _of_values(
        cls,
        evaluator: Evaluator,
        text: str,
        unit: str | None,
        formats: tuple[str | None, tuple[str, ...]] | None,
        needs_order: bool,
    ) -> Self:
        """`formats` are the question's own, and the run's."""
        cursor = evaluator.connection
        values = cursor.from_arrow(evaluator.values(evaluator.parse(text)))
        cursor.register("valued", values.project(f"doc_id, {items_of('value', values.types[1])} AS value"))
        cursor.execute("CREATE TEMPORARY TABLE distinct_values AS SELECT DISTINCT value FROM valued")
        kind, order = cursor.table("distinct_values").types[0].id, "value"
        format = formats and unit and (formats[0] or format_for(cursor, "distinct_values", text, formats[1]))
        name = group_name(cursor, "distinct_values", text, unit, format or None)
        if kind == "varchar" and not unit:
            with suppress(*() if needs_order else [Unsettled]):
                order = (column_of(cursor, "distinct_values", text).in_order() or str)("value")
        cursor.execute(
            f"CREATE TEMPORARY TABLE named AS SELECT value, {name} AS name, {order} AS place FROM distinct_values"
        )
        cursor.execute(f"CREATE TEMPORARY TABLE buckets AS {statement('compare/buckets')}", {"none": NO_GROUP})
        names = [name for (name,) in cursor.sql("SELECT name FROM buckets ORDER BY bucket").fetchall()]
        members = cursor.sql(statement("compare/bucket_members")).fetchnumpy()
        return cls(names, members["doc_id"], members["bucket"], members["tokens"])

    def _with_periods(self, unit: str | None, reach: int | None) -> Self:
        if unit is None:
            return self
        known = sorted(name for name in self.names if name != NO_GROUP)
        listed = _periods(unit, known, reach) + [NO_GROUP] * (NO_GROUP in self.names)
        number_of = {name: number for number, name in enumerate(listed)}
        numbers = np.array([number_of[name] for name in self.names], np.int64)[self.numbers]
        return replace(self, names=listed, numbers=numbers, unit=unit)

    @property
    def periods(self) -> list[str]:
        return [name for name in self.names if name != NO_GROUP]

    def periods_so_far(self) -> list[str]:
        """The periods up to the last that has begun and has a document, so that a future date is ignored."""
        periods, sizes = self.periods, self.sums()
        present = present_period(self.unit or ("week" if any("-W" in name for name in periods) else "day"))
        begun = [at for at, name in enumerate(periods) if sizes[at] and name[: len(present)] <= present]
        are_dates = self.unit or all(map(_DATE.match, periods))
        return periods[: begun[-1] + 1] if are_dates and begun else periods

    def sums(self, weights: np.ndarray | None = None) -> I64:
        """The sum of the weights in each bucket or, with no weights, the number of its documents."""
        return np.bincount(self.numbers, weights, len(self.names)).astype(np.int64)

    def documents_of(self, first: int, last: int) -> I64:
        return np.unique(self.doc_ids[(first <= self.numbers) & (self.numbers <= last)])

    def crossed(self, other: Self, most: int) -> tuple[Self, list[str]]:
        """The pairs of buckets, and the second name of each. Empty ones are listed if either kind is a period."""
        if len(self.names) * len(other.names) > most and (self.unit or other.unit):
            raise UsageError(f"That is over {most:,} rows. Give a --by with fewer values.")
        starts, stops = (other.doc_ids.searchsorted(self.doc_ids, side) for side in ("left", "right"))
        own = np.arange(len(starts)).repeat(stops - starts)
        theirs = starts[own] + np.arange(len(own)) - own.searchsorted(own)
        numbers, width = self.numbers[own] * len(other.names) + other.numbers[theirs], len(other.names)
        pairs = np.arange(len(self.names) * width) if self.unit or other.unit else np.unique(numbers)
        names = [self.names[number] for number in pairs // width]
        crossed = type(self)(names, self.doc_ids[own], pairs.searchsorted(numbers), self.lengths[own])
        return crossed, [other.names[number] for number in pairs % width]

    def counts(self, snapshot: Snapshot, query: Query) -> pa.Table:
        """The sizes of each bucket, and the counts of a query of one pattern in it."""
        doc_ids, entries = np.unique(self.doc_ids, return_inverse=True)
        found, tokens = tf_by_document(snapshot, query, doc_ids)[entries], self.sums(self.lengths)
        sizes = {"bucket": pa.array(self.names, pa.string()), "documents": self.sums(), "tokens": tokens}
        rate = pa.array(1e6 * self.sums(found) / np.maximum(tokens, 1), mask=tokens == 0)
        return pa.table(sizes | {"tf": self.sums(found), "df": self.sums(found > 0), "per_million": rate})


def _periods(unit: str, known: list[str], reach: int | None) -> list[str]:
    """The known periods in order, with the empty ones between them."""
    step, gaps = _DAYS_A_STEP[unit], []
    for earlier, later in pairwise(first_day(period).toordinal() for period in known):
        # No period is as long as two steps.
        gaps.append(range(earlier if reach is None else max(earlier, later - 2 * step * reach), later, step))
    if sum(map(len, gaps)) > MOST_PERIODS:
        raise UsageError(
            f"There are over {MOST_PERIODS:,} periods from {known[0]} to {known[-1]}. Use a longer unit, or --where."
        )
    return sorted({*known, *(period_of(date.fromordinal(day), unit) for gap in gaps for day in gap)})
