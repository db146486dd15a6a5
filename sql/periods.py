"""The values of `--group-by`: a field as it is, or the year, month, week or day of a date."""

import contextlib
import datetime
import functools
import re
import warnings
from typing import Any

from termchurn.inputs.faults import Fault, quoted
from termchurn.readers.field_paths import spelling
from termchurn.settings import Settings

NO_GROUP = "(none)"

# How many of year, month and day a date must give.
_PARTS_NEEDED = {"year": 1, "month": 2, "week": 3, "day": 3}
_TICKS_A_SECOND = {"unix": 1, "unix-ms": 1000}
_SPREADSHEET_DAY_ZERO = datetime.date(1899, 12, 30)
_YEAR_FIRST = re.compile(
    r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T _.Z+-].*)?)?)?|((?:1[5-9]|20)\d\d)(\d\d)(\d\d)(?:[T _.].*)?"
)
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_FULL_YEAR = re.compile(r"(?<![\d+])(?<! -)[12]\d{3}(?!\d)")


class Grouping:
    def __init__(self, settings: Settings) -> None:
        self.field, _, self._unit = str(settings.group_by).rpartition(":")
        if not self.field or self._unit not in _PARTS_NEEDED:
            self.field, self._unit = str(settings.group_by), ""
        self._date_format = settings.date_format

    def name(self, value: Any) -> str:
        """The group of a record whose field has this value."""
        if self._unit and isinstance(value, datetime.date):
            return _period(value, self._unit)
        if not (text := (spelling(value) or "").strip()):
            return NO_GROUP
        return _period_of_text(text, self._unit, self._date_format) if self._unit else text


def _period(date: datetime.date, unit: str) -> str:
    if unit == "week":
        year, week, _ = date.isocalendar()
        return f"{year:04}-W{week:02}"
    return date.isoformat()[: 1 + 3 * _PARTS_NEEDED[unit]]


@functools.lru_cache(maxsize=1 << 14)
def _period_of_text(text: str, unit: str, date_format: str | None) -> str:
    if date_format:
        with contextlib.suppress(ValueError, OverflowError, OSError, re.error):
            return _period(_formatted(text, date_format), unit)
    with contextlib.suppress(ValueError, OverflowError):
        if parts := _plain_parts(text):
            if len(parts) < _PARTS_NEEDED[unit]:
                raise Fault(f"the date {quoted(text)} gives no {unit}. Use a longer period in --group-by.")
            return _period(datetime.date(*[*parts, 1, 1][:3]), unit)
    if date_format:
        raise Fault(f"the date {quoted(text)} does not fit --date-format {quoted(date_format)}. Mend one of them.")
    raise Fault(
        f"{quoted(text)} is no date, or an ambiguous one. Say how dates are written with --date-format, "
        "such as %d/%m/%Y, %m/%d/%Y, unix, unix-ms or excel."
    )


def _formatted(text: str, date_format: str) -> datetime.date:
    if date_format in _TICKS_A_SECOND:
        return datetime.datetime.fromtimestamp(float(text) / _TICKS_A_SECOND[date_format], datetime.UTC)
    if date_format == "excel":
        return _SPREADSHEET_DAY_ZERO + datetime.timedelta(days=float(text))
    return datetime.datetime.strptime(text, date_format)


def _plain_parts(text: str) -> list[int]:
    """The year, month and day, as far as they are given, of a date that can be read in only one way."""
    if found := _YEAR_FIRST.fullmatch(text):
        return [int(part) for part in found.groups() if part]
    if len(text) > 80 or not (_MONTH_NAME.search(text) and _FULL_YEAR.search(text)):
        return []
    from dateutil import parser

    # A part that the text leaves out comes from the default, so it differs between the two readings.
    with warnings.catch_warnings(action="ignore"):
        one, other = (parser.parse(text, default=datetime.datetime(2000 + 4 * n, n, n), ignoretz=True) for n in (1, 3))
    known = [one.year == other.year, one.month == other.month, one.day == other.day, False].index(False)
    return [one.year, one.month, one.day][:known]
