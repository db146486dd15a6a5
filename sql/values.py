"""The one reading of values: what a column of text holds, settled from all of it. field_readings.sql has the forms."""

import logging
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from importlib import resources

import duckdb
from duckdb import ConstantExpression

from termchurn.errors import UsageError
from termchurn.settings.values import DECIMAL_MARKS

# Takes the SQL of a text, and gives the SQL of its value.
Reading = Callable[[str], str]

SAMPLE_VALUES = 200

_DATE_LIKE = re.compile(
    r"\d+[-/.年] ?\d+[-/.月] ?\d|\d{8}T\d|\b\d\d?\.?[-/ ][^\W\d]{3,9}\.?[-/ ,]+\d\d|^[^\W\d]{3,9}\.? \d\d?\w*,? \d{4}"
    r"|^(?=.*\d\d).*\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(r?uary|ch|il|e|y|ust|t|t?ember|ober)?\b",
    re.IGNORECASE,
)
_NUMBER_LIKE = re.compile(r"([A-Z]{3} )?\W{0,3}\d[\d.,．，'’\s]*([eE][-+]?\d+)?(\W{0,3}|(?<= )[^\W\d]{1,3})")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST_DATE = 80
_SKIPPING = "--on-error skip to leave out values that do not fit"

# How to read the three words of a date. Those that can be read in only one way may stand among those of any order.
_PLAIN = ["%d %b %y", "%d %b %Y", "%b %d %y", "%b %d %Y", "%Y %b %d", "%Y %m %d"]
_DAY_FIRST, _MONTH_FIRST, _SHORT_YEAR_FIRST = ["%d %m %y", "%d %m %Y"], ["%m %d %y", "%m %d %Y"], ["%y %m %d"]
# The microseconds of a tick, and the moment from which they are counted.
_TICKS = {"unix": (10**6, "1970-01-01"), "unix-ms": (1000, "1970-01-01"), "excel": (86_400 * 10**6, "1899-12-30")}
# The macros for dates that give no more than a unit needs.
_COARSE = {"year": ["as_leading_day", "as_month", "as_year"], "month": ["as_leading_day", "as_month"]}

log = logging.getLogger("termchurn")


class Unsettled(UsageError):
    """A column cannot be read as dates or as numbers. The message names it, a value and the flag."""


def define_readings(connection: duckdb.DuckDBPyConnection) -> None:
    try:
        connection.sql("SELECT offset_of('')")
    except duckdb.CatalogException:
        connection.execute((resources.files("termchurn.sql") / "field_readings.sql").read_text(encoding="utf-8"))


def label(value: str, kind: object) -> str:
    """The SQL of a value as a group, a bucket and `fields` name it. A whole number has no `.0`."""
    return rf"regexp_replace({value}::VARCHAR, '\.0$', '')" if str(kind) == "DOUBLE" else f"{value}::VARCHAR"


def _unless_missing(reading: Reading) -> Reading:
    return lambda text: f"CASE WHEN NOT is_missing({text}) THEN {reading(text)} END"


def _first_of(*readings: Reading) -> Reading:
    return lambda text: f"coalesce({', '.join(reading(text) for reading in readings)})"


def _macro(name: str) -> Reading:
    return lambda text: f"{name}({text})"


def _in_order(formats: Sequence[str] = ()) -> Reading:
    return lambda text: f"as_timestamp({text}, {[*formats, *_PLAIN]})"


def _in_format(format: str) -> Reading:
    if format in _TICKS:
        return lambda text: "from_ticks({}, {}, TIMESTAMP '{}')".format(text, *_TICKS[format])
    pattern = ConstantExpression(format)
    if "%z" not in format.lower():
        return lambda text: f"try_strptime({text}, {pattern})::TIMESTAMP"
    # DuckDB applies the zone, but the other readings give the time as it was written.
    return lambda text: f"(timezone('UTC', try_strptime({text}, {pattern})) + {_offset(text)})"


def _offset(text: str) -> str:
    return f"to_minutes(coalesce(offset_of(zone_of({text})), 0))"


def _digits(mark: str) -> Reading:
    return _macro(f"with_decimal_{mark}")


class Column:
    """The values of a field. `texts` is a query whose column `value` has them as text.

    The connection must have had `define_readings`.
    With `skips`, values that do not fit a kind that was asked for are NULL. Otherwise they are an error.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, name: str, texts: str, skips: bool = False) -> None:
        self.name, self._connection, self._skips = name, connection, skips
        self._texts = f"SELECT value FROM ({texts}) WHERE NOT is_missing(value)"

    @cached_property
    def _sample(self) -> list[str]:
        return [value for (value,) in self._connection.execute(f"{self._texts} LIMIT {SAMPLE_VALUES}").fetchall()]

    def _is_mostly(self, has_the_form: Callable[[str], object]) -> bool:
        having = sum(len(value) <= _LONGEST_DATE and bool(has_the_form(value)) for value in self._sample)
        return 2 * having >= len(self._sample) > 0

    @property
    def looks_like_dates(self) -> bool:
        return self._is_mostly(_DATE_LIKE.search)

    @property
    def looks_like_numbers(self) -> bool:
        return self._is_mostly(_NUMBER_LIKE.fullmatch)

    @property
    def starts_with_iso_dates(self) -> bool:
        return self._is_mostly(_ISO_DAY.match)

    def _example(self, test: str) -> str | None:
        """A value that passes the test. A wrong reading is usually ruled out by the first rows."""
        found = self._connection.execute(f"FROM ({self._texts}) WHERE {test} LIMIT 1").fetchall()
        return found[0][0] if found else None

    def _misfit(self, reading: Reading) -> str | None:
        return self._example(f"({reading('value')}) IS NULL")

    def _skip_misfits(self, reading: Reading, kind: str) -> None:
        fits = f"({reading('value')}) IS NOT NULL"
        if self._skips and self._example(fits) and (misfit := self._misfit(reading)):
            log.warning(
                f"In the field {self.name!r}, values that are not {kind}, such as {misfit!r}, count as missing."
            )
            self._texts += f" AND {fits}"

    def _unsettled(self, cause: str, remedy: str) -> Unsettled:
        return Unsettled(f"The field {self.name!r} is text, since {cause}. {remedy}.")

    def typed(self, mark: str | None = None, were_numbers: Callable[[], bool] = bool) -> Reading | None:
        """The reading of a column that nobody has described, or None for words.

        `were_numbers` says whether the input itself had typed the values, so that their marks are beyond doubt.
        """
        if self._sample and self._sample[0].lower() in ("true", "false") and not self._misfit(_macro("as_boolean")):
            return _macro("as_boolean")
        if self.looks_like_numbers:
            try:
                return self.numbers(mark, were_numbers, is_asked=False)
            except Unsettled:
                if not self.looks_like_dates:
                    raise
        return self.dates() if self.looks_like_dates else None

    def in_order(self) -> Reading | None:
        """What puts the values in order, or None if their order as text is right."""
        if self.looks_like_numbers and not self._example(
            f"NOT regexp_full_match(value, '\\d{{{len(self._sample[0])}}}')"
        ):
            return None
        if self.looks_like_dates:
            return self.dates(unit="month")
        return self.numbers() if self.looks_like_numbers else None

    def numbers(
        self, mark: str | None = None, were_numbers: Callable[[], bool] = bool, is_asked: bool = True
    ) -> Reading:
        """The reading as numbers. If `mark` was given for this field by name, `4.1` and `4.10` may be equal."""
        if not self._example("try_cast(value AS BIGINT)::VARCHAR IS DISTINCT FROM value"):
            return _unless_missing(lambda text: f"try_cast({text} AS BIGINT)")
        remedy = f"If it holds numbers, run termchurn with --decimal-mark {self.name}=point or {self.name}=comma"
        if mark and is_asked:
            self._skip_misfits(_digits(mark), "numbers")
        misfits = {each: self._misfit(_digits(each)) for each in ([mark] if mark and is_asked else DECIMAL_MARKS)}
        if not (fitting := [each for each, misfit in misfits.items() if misfit is None]):
            either = _first_of(*map(_digits, misfits))
            misfit = self._misfit(either) or next(iter(misfits.values()))
            raise self._unsettled(f"{misfit!r} cannot be read as a number", f"{remedy}, and {_SKIPPING}")
        if len(fitting) > 1:
            unclear = self._example("with_decimal_point(value) <> with_decimal_comma(value)")
            if unclear and were_numbers():
                mark = "point"
            elif unclear and not mark:
                raise self._unsettled(f"numbers such as {unclear!r} can be read in two ways", remedy)
        digits = _digits(mark if mark in fitting else fitting[0])
        has_fractions = self._example(f"regexp_matches({digits('value')}, '[.eEf]')")

        def reading(text: str) -> str:
            return f"try_cast({digits(text)} AS {'DOUBLE' if has_fractions else 'BIGINT'})"

        if not (mark and is_asked) and (cause := self._loss(digits)) and not were_numbers():
            raise self._unsettled(cause, remedy)
        return reading

    def _loss(self, digits: Reading) -> str | None:
        """What reading the values as numbers would lose. Their grouping is no loss."""
        signed = self._example("prefix(value, '+') OR prefix(value, '(') OR suffix(value, '-')")
        if signed and not self._example(
            f"prefix(value, '-') OR prefix(value, '−') OR contains({digits('value')}, '.')"
        ):
            return f"{signed!r} may be a code, such as a telephone number"
        twins = self._connection.execute(
            f"SELECT min(written), max(written) FROM (SELECT {digits('value')} AS written FROM ({self._texts})) "
            "GROUP BY written::DOUBLE HAVING min(written) <> max(written) LIMIT 1"
        ).fetchall()
        return "{!r} and {!r} would be one number".format(*twins[0]) if twins else None

    def fits(self, format: str) -> bool:
        """Whether a format that names no field is for this one."""
        stated = self._checked(format)
        return not self._misfit(_first_of(stated, _in_order())) and bool(self._example(f"{stated('value')} NOT NULL"))

    def _checked(self, format: str) -> Reading:
        try:
            self._connection.sql(f"SELECT {_in_format(format)('NULL::VARCHAR')}")
        except duckdb.Error as problem:
            cause = str(problem).partition("\n")[0].rpartition(": ")[2]
            raise UsageError(f"--date-format cannot be {format!r}: DuckDB's strptime refuses it ({cause}).") from None
        return _in_format(format)

    def dates(self, format: str | None = None, unit: str | None = None) -> Reading:
        """With a `unit`, a value need not give more than that: `2024` and `March 2024` have a year."""
        if format is None:
            written = self._settled_order(unit)
        else:
            written = _first_of(self._checked(format), _in_order())
            self._skip_misfits(written, "dates")
            if misfit := self._misfit(written):
                raise self._unsettled(
                    f"{misfit!r} does not fit --date-format {format!r}", f"Correct one of them, or add {_SKIPPING}"
                )
        if self._has_several_offsets():
            return _unless_missing(lambda text: f"{written(text)} - {_offset(text)}")
        if self._example(f"({written('value')})::TIME <> '0:00'"):
            return _unless_missing(written)
        return _unless_missing(lambda text: f"({written(text)})::DATE")

    def _settled_order(self, unit: str | None) -> Reading:
        """Find the order of day and month. One `15/03/2024` shows day-first. A short year is never read as first."""
        coarse = [] if unit is None else list(map(_macro, _COARSE.get(unit, ["as_leading_day"])))
        plain, *orders = (
            _first_of(_in_order(formats), *coarse) for formats in ([], _DAY_FIRST, _MONTH_FIRST, _SHORT_YEAR_FIRST)
        )
        self._skip_misfits(_first_of(*orders), "dates")
        if not self._misfit(plain):
            return plain
        flag = f"--date-format {self.name}="
        fitting = [order for order in orders if not self._misfit(order)]
        if fitting in ([], orders[2:]):
            misfit = self._misfit(_first_of(*orders[:2])) or self._misfit(orders[0])
            formats = "such as %d/%m/%Y, unix, unix-ms or excel"
            raise self._unsettled(
                f"{misfit!r} cannot be read as a date" + f" that gives a {unit}" * bool(unit),
                f"Say how its dates are written with {flag}FORMAT, {formats}",
            )
        for other in fitting[1:]:
            if unclear := self._example(f"{fitting[0]('value')} <> {other('value')}"):
                raise self._unsettled(
                    f"dates such as {unclear!r} can be read in two ways",
                    f"Say how they are written, as with {flag}%d/%m/%Y or {flag}%m/%d/%y",
                )
        return fitting[0]

    def _has_several_offsets(self) -> bool:
        zones = f"SELECT zone_of(value) AS zone, min(value) AS value FROM ({self._texts}) GROUP BY zone"
        found = self._connection.execute(f"SELECT offset_of(zone), value FROM ({zones}) WHERE zone NOT NULL").fetchall()
        if len(found) > 1 and (unknown := [value for offset, value in found if offset is None]):
            raise self._unsettled(
                f"its times are in several zones, and that of {unknown[0]!r} is not known",
                "Export them with offsets or in one zone, as --date-format cannot name zones",
            )
        return len({offset for offset, _ in found}) > 1
