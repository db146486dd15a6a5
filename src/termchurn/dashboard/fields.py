"""A run's fields, as the slice picker offers them and as a trend can follow them."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from termchurn.dashboard.filters import PERIOD_FORMATS
from termchurn.questions.explore import fields as field_values
from termchurn.snapshot.run import Snapshot, remembered

OFFERED_VALUES = 60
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


@remembered
def fields_of(run: Snapshot) -> list[Field]:
    """Those that tell some documents from others."""
    summaries = {row["field"]: row for row in field_values.fields(run).records()}
    left_out = {"id", "line"} | ({"path"} if "file" in summaries else set())
    if run.recorded.group_by in summaries:
        left_out.add("group_name")
    found = []
    for name, row in summaries.items():
        if name in left_out or not row["distinct"] or (row["distinct"] == 1 and row["documents"] == run.documents):
            continue
        kind = _kind(row["type"].removesuffix("[]"))
        commonest = field_values.fields(run, name, OFFERED_VALUES).records() if kind == "category" else []
        counts = {each["value"]: each["documents"] for each in commonest}
        found.append(Field(name, kind, row["distinct"], row["least"], row["greatest"], counts))
    return found


@remembered
def types_of(run: Snapshot) -> dict[str, str]:
    documents = field_values.described_documents(run.cursor())
    return dict(zip(documents.columns, map(str, documents.types), strict=True))


def axes_of(fields: list[Field]) -> dict[str, Field]:
    """Every `by` of a trend: time first, and then the categories with the fewest values."""
    ordered = sorted(fields, key=lambda field: (field.kind != "date", not field.is_time, field.distinct))
    return {axis: field for field in ordered for axis in field.axes}


def _kind(sql_type: str) -> Literal["date", "number", "category"]:
    if sql_type in ("DATE", "TIMESTAMP"):
        return "date"
    return "number" if sql_type in ("BIGINT", "DOUBLE") else "category"
