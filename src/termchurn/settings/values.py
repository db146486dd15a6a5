"""The settings that say what the values of fields mean. They apply after reading, so shards do not depend on them."""

from dataclasses import dataclass

from termchurn.settings import parsing
from termchurn.settings.declaring import setting

UNITS = ("year", "month", "week", "day")


def field_and_unit(by: str) -> tuple[str, str | None]:
    """The parts of `FIELD` or `FIELD:unit`."""
    field, _, unit = by.rpartition(":")
    return (field, unit) if field and unit in UNITS else (by, None)


@dataclass(frozen=True)
class Values:
    group_by: str | None = setting(
        None, "FIELD", parsing.text, "Also count by this field, or by FIELD:year|month|week|day of a date."
    )
    date_format: str | None = setting(
        None, "FORMAT", parsing.text, "How the dates of fields and of --group-by are written, such as %d/%m/%Y."
    )
