"""A run's fields, as the slice picker offers them and as a trend can follow them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal

from termchurn.errors import UsageError
from termchurn.sql.periods import NO_GROUP, PERIOD_FORMATS, present_period
from termchurn.store import Store

OFFERED_VALUES = 60
OFFERED_PERIODS = 1000
# A field with more values names documents, and does not group them.
MOST_BUCKETS = 5000
# A trend takes the longest unit that gives it about a dozen periods.
_LEAST_DAYS = {"year": 8 * 365, "month": 240, "week": 70, "day": 0}
# The period that `spikes` looks at, and those that it compares it with.
_SPIKE_PERIODS = 9
# Of several dates, the one that says when a document was written comes first.
_WRITTEN = re.compile(r"creat|open|submit|receiv|sent|publish|post|writ|^(date|time|timestamp)$", re.IGNORECASE)
_LATER = re.compile(r"clos|due|solv|updat|modif|edit|expir|deadline|complet|last|(?<![a-z])end", re.IGNORECASE)


@dataclass(frozen=True)
class Field:
    """`counts` has the commonest values of a category, and `(none)` of any field, with the documents of each."""

    name: str
    kind: Literal["date", "number", "category"]
    distinct: int
    least: str
    greatest: str
    counts: dict[str, int]

    @property
    def is_time(self) -> bool:
        return self.kind == "date" or (self.kind == "number" and "year" in self.name.lower())

    @property
    def precedence(self) -> tuple[bool | int, ...]:
        """Time comes first, and then the categories with the fewest values."""
        if self.kind != "date":
            return True, not self.is_time, self.distinct
        return False, bool(_LATER.search(self.name)), not _WRITTEN.search(self.name), self.counts.get(NO_GROUP, 0)

    @property
    def axes(self) -> list[str]:
        """What a trend's `by` may be, the most fitting first."""
        if self.kind != "date":
            return [self.name] if self.name != "tokens" and self.distinct <= MOST_BUCKETS else []
        try:
            days = (date.fromisoformat(self.greatest[:10]) - date.fromisoformat(self.least[:10])).days
        except ValueError:
            # Years before 1, or after 9999.
            days = _LEAST_DAYS["year"]
        fitting = next(unit for unit, least in _LEAST_DAYS.items() if days >= least)
        return [f"{self.name}:{unit}" for unit in sorted(PERIOD_FORMATS, key=lambda unit: unit != fitting)]


@dataclass(frozen=True)
class Fields:
    """`types` has the SQL type of every field. Those that are `offered` tell some documents from others."""

    types: dict[str, str]
    offered: list[Field]


def fields_of(store: Store, group_by: str | None) -> Fields:
    summaries = {row["field"]: row for row in store.fields(commonest=OFFERED_VALUES).to_dicts()}
    documents = store.document_count()
    left_out = {"id", "line"} | ({"path"} if "file" in summaries else set())
    if group_by in summaries:
        left_out.add("group_name")
    found = []
    for name, row in summaries.items():
        if name in left_out or not row["distinct"] or (row["distinct"] == 1 and row["documents"] == documents):
            continue
        kind = _kind(row["type"].removesuffix("[]"))
        counts = dict(zip(row["commonest"], row["counts"], strict=True)) if kind == "category" else {}
        if missing := documents - row["documents"]:
            counts[NO_GROUP] = missing
        found.append(Field(name, kind, row["distinct"], row["least"], row["greatest"], counts))
    return Fields({name: row["type"] for name, row in summaries.items()}, found)


def periods_of(store: Store, by: str) -> list[str]:
    """The latest that have documents, newest first."""
    return [period for period, documents in reversed(_sizes(store, by)) if documents][:OFFERED_PERIODS]


def unit_for_spikes(store: Store, field: str) -> str:
    """The shortest of week, month and year in which most recent periods have documents. A young corpus gets days."""
    for unit in ("week", "month", "year"):
        with suppress(UsageError):
            sizes = [
                documents for period, documents in _sizes(store, f"{field}:{unit}") if period <= present_period(unit)
            ]
            while sizes and not sizes[-1]:
                sizes.pop()
            if sum(map(bool, sizes[-_SPIKE_PERIODS:])) > _SPIKE_PERIODS / 2:
                return unit
    return "day"


def axes_of(fields: list[Field]) -> dict[str, Field]:
    """Every `by` of a trend, the most fitting first."""
    return {axis: field for field in sorted(fields, key=lambda field: field.precedence) for axis in field.axes}


def _sizes(store: Store, by: str) -> list[tuple[str, int]]:
    """Each period with its documents, which a trend gives whatever it counts."""
    return [row for row in store.trend("a", by=by, literal=True)["bucket", "documents"].rows() if row[0] != NO_GROUP]


def _kind(sql_type: str) -> Literal["date", "number", "category"]:
    if sql_type in ("DATE", "TIMESTAMP"):
        return "date"
    return "number" if sql_type in ("BIGINT", "DOUBLE") else "category"
