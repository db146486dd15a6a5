"""The names of groups and buckets: a value as it is, or the year, month, week or day of a date."""

from datetime import date, timedelta

import duckdb

from termchurn.settings.values import by_field
from termchurn.sql.values import Column, define_readings, label

NO_GROUP = "(none)"
PERIOD_FORMATS = {"year": "%Y", "month": "%Y-%m", "week": "%G-W%V", "day": "%Y-%m-%d"}


def period_of(day: date, unit: str) -> str:
    if unit == "week":
        year, week, _ = day.isocalendar()
        return f"{year:04}-W{week:02}"
    return day.isoformat()[: {"year": 4, "month": 7, "day": 10}[unit]]


def first_day(period: str) -> date:
    """The first day of a period such as 2024, 2024-03, 2024-W11 or 2024-03-15."""
    return date.fromisoformat(period if "W" in period else f"{period}-01-01"[:10])


def present_period(unit: str) -> str:
    """The latest period that has begun anywhere. In some time zones it is tomorrow already."""
    return period_of(date.today() + timedelta(days=1), unit)


def column_of(connection: duckdb.DuckDBPyConnection, table: str, field: str, skips: bool = False) -> Column:
    """The column `value` of a table, as text."""
    define_readings(connection)
    kind = connection.sql(f"SELECT value FROM {table}").types[0]
    return Column(connection, field, f"SELECT {label('value', kind)} AS value FROM {table}", skips)


def group_name(
    connection: duckdb.DuckDBPyConnection,
    table: str,
    field: str,
    unit: str | None,
    date_format: str | None = None,
    skips: bool = False,
) -> str:
    """The SQL that names the group of a row of the table, by its column `value`, which came from the field."""
    kind = connection.sql(f"SELECT value FROM {table}").types[0]
    if unit is None:
        name = label("value", kind)
    elif kind.id.startswith(("date", "timestamp")):
        name = f"strftime(value, '{PERIOD_FORMATS[unit]}')"
    else:
        reading = column_of(connection, table, field, skips).dates(date_format, unit)
        name = f"strftime({reading(label('value', kind))}, '{PERIOD_FORMATS[unit]}')"
    return f"coalesce({name}, '{NO_GROUP}')"


def format_for(
    connection: duckdb.DuckDBPyConnection, table: str, field: str, date_formats: tuple[str, ...]
) -> str | None:
    """The run's `--date-format` that names no field, if it fits this one."""
    format = by_field(date_formats).get("")
    return format if format and column_of(connection, table, field).fits(format) else None
