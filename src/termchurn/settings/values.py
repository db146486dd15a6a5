"""The settings that say what the values of fields mean. They apply after reading, so shards do not depend on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from termchurn.settings import parsing
from termchurn.settings.declaring import setting

UNITS = ("year", "month", "week", "day")
COUNTED_DATES = ("unix", "unix-ms", "excel")
DECIMAL_MARKS = ("point", "comma")


def field_and_unit(by: str) -> tuple[str, str | None]:
    """The parts of `FIELD` or `FIELD:unit`."""
    field, _, unit = by.rpartition(":")
    return (field, unit) if field and unit in UNITS else (by, None)


def by_field(given: tuple[str, ...]) -> dict[str, str]:
    """What each `FIELD=VALUE` says, by the field's name in lower case. A value that names no field is under ``."""
    return {field.strip().lower(): value for field, _, value in (text.rpartition("=") for text in given)}


def _for_fields(is_valid: Callable[[str], bool], advice: str) -> Callable[[object], tuple[str, ...]]:
    def parse(value: object) -> tuple[str, ...]:
        given = parsing.texts([f"{k}={v}" for k, v in value.items()] if isinstance(value, Mapping) else value)
        if len(by_field(given)) < len(given):
            raise ValueError("give one for each field, as FIELD=…")
        if not all(map(is_valid, by_field(given).values())):
            raise ValueError(advice)
        return given

    return parse


date_formats = _for_fields(
    lambda format: "%" in format or format in COUNTED_DATES,
    "give a strptime pattern such as %d/%m/%Y, or unix, unix-ms or excel",
)


@dataclass(frozen=True)
class Values:
    group_by: str | None = setting(
        None, "FIELD", parsing.text, "Also count by this field, or by FIELD:year|month|week|day of a date."
    )
    date_format: tuple[str, ...] = setting(
        (),
        "[FIELD=]FORMAT",
        date_formats,
        "How a field's dates are written, such as created=%d/%m/%Y, or unix, unix-ms or excel. Repeatable.",
    )
    decimal_mark: tuple[str, ...] = setting(
        (),
        "[FIELD=]point|comma",
        _for_fields(DECIMAL_MARKS.__contains__, "give point or comma"),
        "Read a field as numbers with this decimal mark. Repeatable.",
    )
