"""Finds the header among the first rows of a CSV file or a sheet, and the columns that a run needs."""

import statistics
from typing import Any

from termchurn.inputs.faults import Fault, listing, quoted
from termchurn.readers.field_paths import match_name, missing_field
from termchurn.readers.kept_fields import FieldKeeper
from termchurn.readers.suggestions import missing_text, word_count
from termchurn.readers.tables.columns import needed_columns
from termchurn.settings import Settings

MOST_TITLE_ROWS = 20

# A row that is not empty: the number of its last line, and its cells.
Row = tuple[int, list[str]]


class RowReader:
    """Takes the cells that a run needs. Columns of one name give a list, and an empty cell is null."""

    def __init__(self, names: tuple[str, ...], settings: Settings) -> None:
        places: dict[str, list[int]] = {}
        for place, name in enumerate(names):
            places.setdefault(name, []).append(place)
        wanted = [*needed_columns(places, settings), *FieldKeeper(settings).kept(places)]
        id_name = match_name(settings.id_field, places)
        self.places = {name: places[name][: 1 if name == id_name else None] for name in wanted}

    def record(self, cells: list[str]) -> dict[str, Any]:
        return {
            name: ([cells[place] for place in places if cells[place]] if places[1:] else cells[places[0]]) or None
            for name, places in self.places.items()
        }


def names_text(cells: list[str], settings: Settings) -> bool:
    return any(match_name(path, cells) is not None for path in settings.text_field)


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def find_header(rows: list[Row], settings: Settings) -> tuple[int, tuple[str, ...]]:
    """The last line and the names of the first row that names the text field. Rows above it are a title."""
    if names := settings.columns:
        needed_columns(dict.fromkeys(names), settings)
        if rows and (count := len(rows[0][1])) != len(names):
            raise Fault(f"the first row has {count} cell(s), but --columns names {len(names)}. Name every column.")
        return 0, names
    if (at := next((at for at, (_, cells) in enumerate(rows) if names_text(cells, settings)), None)) is None:
        raise _no_header(rows or [(1, [])], settings)
    line, cells = rows[at]
    if at and max(filled(above) for _, above in rows[:at]) >= filled(cells):
        raise Fault(f"{quoted(' '.join(rows[0][1]))} is a title or a row above the header. Delete it.", rows[0][0])
    if filled(cells) == 1 and any(filled(row) > 1 and names_text(row, settings) for _, row in rows[at + 1 : at + 2]):
        raise Fault("this may be the header, or a title above it. Delete the title, or rename the column.", line)
    try:
        needed_columns(dict.fromkeys(cells), settings)
    except Fault as fault:
        raise fault.at(line) from None
    return line, tuple(cells)


def likeliest(rows: list[Row]) -> Row:
    """The first row that has as many cells as most."""
    width = statistics.median_high([filled(cells) for _, cells in rows] or [0])
    return next((row for row in rows if filled(row[1]) >= width), (1, []))


def _no_header(rows: list[Row], settings: Settings) -> Fault:
    line, names = likeliest(rows)
    path, is_first = settings.text_field[0], line == rows[0][0]
    advice = (
        "If the file has no header row, give --columns." if is_first else f"Above them stands {listing(rows[0][1])}."
    )
    if is_first and any(name.strip().isdecimal() for name in names):
        # A number is seldom the name of a column.
        text = max(reversed(range(len(names))), key=lambda place: word_count(names[place]))
        columns = ",".join(path if place == text else f"column{place + 1}" for place in range(len(names)))
        return Fault(f"{missing_field(path, names, '--text-field')} {advice}", line, ("--columns", columns))
    records = [dict(zip(names, cells, strict=False)) for end, cells in rows if end > line]
    fault = missing_text(path, [dict.fromkeys(names, ""), *records], settings)
    return Fault(f"{fault} {advice}", line, fault.flags)
