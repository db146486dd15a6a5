"""CSV and TSV. Arrow reads a tidy piece at once; the standard library reads any other row by row."""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.csv
import stringzilla

from termchurn.inputs.decoding import decoded, is_utf8, open_text
from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.pieces import cut_records, lines_at, record_offsets
from termchurn.readers.records import read_records
from termchurn.readers.tables.columns import read_table
from termchurn.readers.tables.delimited_layout import NO_DELIMITER, Header, RowEnds, RowReader, find_header, row_reader
from termchurn.settings import Settings

# Below this, setting up Arrow's reader costs more than it saves.
ARROW_FROM_BYTES = 1 << 14

_CONTENT = re.compile(rb'[^\s,;|"]')
_QUOTES_REMEDY = (
    "Double each quote inside a quoted cell. If this file puts a backslash before it, use --quoting backslash, "
    "and if quotes are just text, --quoting none."
)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    head, blocks = open_text(file, settings.encoding)
    if not _CONTENT.search(head) and not any(map(_CONTENT.search, blocks)):
        return
    header, lines = find_header(head, file.format, settings)
    scan = RowEnds(header.delimiter, settings.quoting)
    remedy = "Check that its quotes are closed, or split it"
    yield from cut_records(
        _after(lines, blocks), scan, piece_bytes, limit, line=lines + 1, context=header, remedy=remedy
    )


def _after(lines: int, blocks: Iterator[bytes]) -> Iterator[bytes]:
    yield b"".join(next(blocks).split(b"\n", lines)[lines:])
    yield from blocks


def parse(file: InputFile, piece: Piece[Header], settings: Settings, rejects: Rejects) -> Documents:
    header = piece.context
    scan = RowEnds(header.delimiter, settings.quoting)
    offsets = record_offsets(piece.data, scan(piece.data))
    scan(b"\n")
    lines = lines_at(piece, offsets[:-1])
    reader = RowReader(header.names, settings)
    is_plain = not (scan.in_quotes or scan.has_stray_quotes or reader.repeated or settings.quoting == "backslash")
    if is_plain and len(piece.data) >= ARROW_FROM_BYTES:
        table = _tidy_table(piece.data, header, reader.places, settings.quoting)
        if table is not None and len(table) == len(lines):
            return read_table(table, lines, settings, rejects)

    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for line, start, stop in zip(lines.tolist(), offsets.tolist(), offsets[1:].tolist(), strict=False):
            try:
                if cells := _cells(decoded(piece.data[start:stop], line, settings.encoding), line, header, settings):
                    yield line, reader.record(cells)
            except Fault as fault:
                rejects.add(line, fault)

    return read_records(records(), settings, rejects)


def _tidy_table(data: bytes, header: Header, places: dict[str, int], quoting: str) -> pa.Table | None:
    """The needed columns, unless some row is undecodable, ragged or a repeat of the header."""
    if not is_utf8(data) or data.startswith(BOM_UTF8) or stringzilla.contains(data, b"\n" + BOM_UTF8):
        return None
    columns = [str(place) for place in places.values()]
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=list(map(str, range(len(header.names))))
            ),
            pyarrow.csv.ParseOptions(
                delimiter=header.delimiter,
                quote_char=quoting != "none" and '"',
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                strings_can_be_null=True,
                null_values=[""],
                include_columns=columns,
                column_types=dict.fromkeys(columns, pa.large_string()),
            ),
        ).rename_columns(list(places))
    except pa.ArrowInvalid:
        return None
    name = table.column_names[0]
    return None if table[name].index(name).as_py() >= 0 else table


def _cells(row: str, line: int, header: Header, settings: Settings) -> list[str] | None:
    """A row's cells. An empty row has none, and neither has the header of a second file joined to the first."""
    row = row.removeprefix("\ufeff").removesuffix("\n")
    try:
        cells = row.split(header.delimiter)
        if '"' in row or (settings.quoting == "backslash" and "\\" in row):
            cells = next(row_reader([row], header.delimiter, settings.quoting, strict=True))
    except csv.Error as problem:
        # Tab-separated files are often written with no quoting. A row on one line can be read that way with no doubt.
        if "\n" in row or header.delimiter not in ("\t", NO_DELIMITER):
            cause = "a quote that is never closed" if "end of data" in str(problem) else "text after a closing quote"
            raise Fault(
                f"this row has {cause}{_reach(row, line)}. {_QUOTES_REMEDY}", flags=_flags(row, settings)
            ) from None
    width = len(header.names)
    if not any(map(str.strip, cells)) or (width > 1 and tuple(cells) == header.names):
        return None
    if len(cells) != width and any(map(str.strip, (*cells[width:], *header.names[len(cells) :]))):
        count = f"{len(cells)} {'cell' if len(cells) == 1 else 'cells'}{_reach(row, line)}"
        raise Fault(
            f"this row has {count}, but the header has {width}. "
            f"Put double quotes around each cell that holds {header.delimiter!r} or a line end.",
            flags=_flags(row, settings),
        )
    return cells


def _flags(row: str, settings: Settings) -> tuple[str, ...]:
    return ("--quoting", "backslash") if settings.quoting == "double" and '\\"' in row else ()


def _reach(row: str, line: int) -> str:
    more = row.count("\n")
    return f" (it runs to line {line + more})" if more else ""
