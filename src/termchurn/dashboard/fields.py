"""A run's fields, as the slice picker offers them and as a trend can follow them."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from termchurn.dashboard.filters import PERIOD_FORMATS
from termchurn.sql.periods import NO_GROUP
from termchurn.store import Store

OFFERED_VALUES = 60
OFFERED_PERIODS = 1000
# A field with more values names documents, and does not group them.
MOST_BUCKETS = 5000
# A trend takes the longest unit that gives it about a dozen periods.
_LEAST_DAYS = {"year": 8 * 365, "month": 240, "week": 70, "day": 0}


@dataclass(frozen=True)
class Field:
    """`counts` has the commonest values of a category, with the documents that have each."""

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
    summaries = {row["field"]: row for row in store.fields().to_dicts()}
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
        if 0 < len(counts) < row["distinct"]:
            counts = dict(store.fields(name, limit=OFFERED_VALUES).select("value", "documents").rows())
        found.append(Field(name, kind, row["distinct"], row["least"], row["greatest"], counts))
    return Fields({name: row["type"] for name, row in summaries.items()}, found)


def periods_of(store: Store, by: str) -> list[str]:
    """The latest that have documents, newest first. A trend has a row for each, whatever it counts."""
    rows = store.trend("a", by=by, literal=True).rows(named=True)
    return [row["bucket"] for row in reversed(rows) if row["documents"] and row["bucket"] != NO_GROUP][:OFFERED_PERIODS]


def axes_of(fields: list[Field]) -> dict[str, Field]:
    """Every `by` of a trend: time first, and then the categories with the fewest values."""
    ordered = sorted(fields, key=lambda field: (field.kind != "date", not field.is_time, field.distinct))
    return {axis: field for field in ordered for axis in field.axes}


def _kind(sql_type: str) -> Literal["date", "number", "category"]:
    if sql_type in ("DATE", "TIMESTAMP"):
        return "date"
    return "number" if sql_type in ("BIGINT", "DOUBLE") else "category"
