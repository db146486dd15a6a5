"""CSV and TSV. Arrow parses them, but accepts stray quotes and refuses ragged rows, so odd rows are checked first."""

import itertools
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import stringzilla

from termchurn.inputs.decoding import decoded, is_utf8, open_text
from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.pieces import cut_records, lines_at, record_offsets
from termchurn.readers.tables import header as headers
from termchurn.readers.tables.columns import empty_as_null, read_table
from termchurn.readers.tables.header import Row, filled, names_text
from termchurn.readers.tables.row_ends import RowEnds
from termchurn.settings import Settings

# The delimiter of a file with one column, whose commas are text. No text file holds this control character.
NO_DELIMITER = "\x1f"
ESCAPED_SPACES = {"n": "\n", "r": "\n", "t": "\t", "N": ""}

_DELIMITERS = {"csv": ",;\t|", "tsv": "\t,;|"}
_CONTENT = re.compile(rb'[^\s,;|"]')
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    delimiter: str


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    head, blocks = open_text(file, settings.encoding)
    if not _CONTENT.search(head) and not any(map(_CONTENT.search, blocks)):
        return
    delimiter, rows = _first_rows(head, file.format, settings)
    try:
        lines, names = headers.find_header(rows, settings)
    except Fault as fault:
        decoded(b"\n".join(head.split(b"\n", fault.line)[: fault.line]), 1, settings.encoding)
        raise
    header = Header(names, delimiter if names[1:] else NO_DELIMITER)
    blocks = itertools.chain([b"".join(next(blocks).split(b"\n", lines)[lines:])], blocks)
    scan, remedy = RowEnds(header.delimiter, settings.quoting), "Check its quotes and --quoting, or split it"
    yield from cut_records(blocks, scan, piece_bytes, limit, line=lines + 1, context=header, remedy=remedy)


def _first_rows(head: bytes, format: str, settings: Settings) -> tuple[str, list[Row]]:
    """The delimiter that gives the earliest and then the widest header, and the first rows as it divides them."""
    readings = []
    for delimiter in NO_DELIMITER if len(settings.columns) == 1 else _DELIMITERS[format]:
        first = list(itertools.islice(rows := _rows(head, delimiter, settings), 1))
        cells = first[0][1] if first else []
        if cells[1:] and (len(cells) == len(settings.columns) or names_text(cells, settings)):
            return delimiter, first
        first += itertools.islice(rows, headers.MOST_TITLE_ROWS)
        named = [(line, -filled(cells)) for line, cells in first if names_text(cells, settings)]
        line, cells = headers.likeliest(first)
        rank = (
            (0, named[0][0], min(width for _, width in named))
            if named
            else (1 + (filled(cells) < 2), line, -len(cells))
        )
        readings.append((rank, delimiter, first))
    return min(readings, key=lambda reading: reading[0])[1:]


def _rows(head: bytes, delimiter: str, settings: Settings) -> Iterator[Row]:
    offsets, line = record_offsets(head, RowEnds(delimiter, settings.quoting)(head)), 0
    for start, stop in itertools.pairwise(offsets):
        row = head[start:stop].decode(errors="replace").removesuffix("\n")
        line += 1 + row.count("\n")
        with suppress(pa.ArrowInvalid):
            columns = _table(f"{row}\n".encode(), delimiter, settings.quoting).columns if row else []
            if filled(cells := [column[0].as_py() or "" for column in columns]):
                yield line, cells


def _table(data: bytes, delimiter: str, quoting: str, width: int = 0, places: list[int] | None = None) -> pa.Table:
    return pyarrow.csv.read_csv(
        pa.py_buffer(data),
        pyarrow.csv.ReadOptions(
            use_threads=False,
            block_size=len(data) + 1,
            column_names=list(map(str, range(width))),
            autogenerate_column_names=not width,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            quote_char=quoting != "none" and '"',
            escape_char=quoting == "backslash" and "\\",
            newlines_in_values=True,
            ignore_empty_lines=False,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            strings_can_be_null=True,
            null_values=[""],
            include_columns=list(map(str, places or ())),
            default_column_type=pa.large_string(),
        ),
    )


def parse(file: InputFile, piece: Piece[Header], settings: Settings, rejects: Rejects) -> Documents:
    data, header, scan = piece.data, piece.context, RowEnds(piece.context.delimiter, settings.quoting)
    offsets = record_offsets(data, scan(data))
    scan(b"\n")
    lines, places = lines_at(piece, offsets[:-1]), headers.RowReader(header.names, settings).places
    layout = header.delimiter, settings.quoting, len(header.names), [*itertools.chain(*places.values())]
    has_long_rows = file.format == "tsv" and stringzilla.count(data, b"\n") > len(lines) - (data[-1:] != b"\n")
    has_odd_quotes = scan.in_quotes or scan.has_stray_quotes or has_long_rows or settings.quoting == "backslash"
    table = None
    if not has_odd_quotes and is_utf8(data) and not stringzilla.contains(data, BOM_UTF8):
        with suppress(pa.ArrowInvalid):
            table = _table(data, *layout)
    if table is None or len(table) != len(lines) or table.column(0).index(next(iter(places))).as_py() >= 0:
        rows = {}
        for line, start, stop in zip(lines.tolist(), offsets.tolist(), offsets[1:].tolist(), strict=False):
            try:
                row = decoded(data[start:stop], line, settings.encoding)
                rows[line] = _tidied(row, line, header, file.format, settings.quoting)
            except Fault as fault:
                rejects.add(line, fault)
        lines = np.fromiter(filter(rows.get, rows), np.int64)
        table = _table(b"".join([b"\n", *rows.values()]), *layout)[1:]
    columns = {name: _column([table[str(place)] for place in own]) for name, own in places.items()}
    if header.names[1:] and all(name.startswith(" ") for name in header.names[1:]):
        columns = {name.lstrip(): _without_padding(column) for name, column in columns.items()}
    return read_table(pa.table(columns), lines, settings, rejects)


def _column(columns: list[pa.ChunkedArray]) -> pa.Array | pa.ChunkedArray:
    """Columns of one name give a list."""
    if len(columns) == 1:
        return columns[0]
    rows = zip(*(column.to_pylist() for column in columns), strict=True)
    return pa.array([list(filter(None, cells)) or None for cells in rows], pa.list_(pa.large_string()))


def _without_padding(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Some files have a space after each delimiter."""
    return empty_as_null(pc.utf8_ltrim(column, " ")) if column.type == pa.large_string() else column


def _tidied(row: str, line: int, header: Header, format: str, quoting: str) -> bytes:
    """The row as Arrow takes it. An empty row gives nothing, and so does the header of a second file."""
    row, delimiter, width = row.removeprefix("\ufeff").removesuffix("\n"), header.delimiter, len(header.names)
    outline = _ESCAPE.sub("x", row) if quoting == "backslash" else row
    if has_quotes := quoting != "none" and '"' in outline:
        quoted_cell = rf'(?<![^{delimiter}])"((?:[^"]++|"")*+)"(?![^{delimiter}])'
        outline = re.sub(quoted_cell, lambda cell: "x" if cell[1].strip() else "", outline)
    cells, more_lines = outline.split(delimiter), row.count("\n")
    reach = f" (it runs to line {line + more_lines})" if more_lines else ""
    flags = ("--quoting", "backslash") if quoting == "double" and '\\"' in row else ()
    if has_quotes and any(cell.startswith('"') for cell in cells):
        if reach or delimiter not in ("\t", NO_DELIMITER):
            raise Fault(
                f"this row has a quote that is never closed, or text after a closing one{reach}. Double each quote "
                "inside a quoted cell. If this file puts a backslash before it, use --quoting backslash, and if "
                "quotes are just text, --quoting none.",
                flags=flags,
            )
        # Tab-separated files are often written with no quoting. A row on one line can be read that way with no doubt.
        cells = row.split(delimiter)
        row = delimiter.join('"' + cell.replace('"', '""') + '"' for cell in cells)
    elif reach and format == "tsv" and _could_be_rows(row, header):
        raise Fault(
            f"a quote joins lines that could each be a row{reach}. If quotes are just text, give --quoting none. "
            "If they do enclose a cell, give --format csv.",
            flags=("--quoting", "none"),
        )
    if not any(map(str.strip, cells)) or (width > 1 and row.replace('"', "") == delimiter.join(header.names)):
        return b""
    if len(cells) != width and filled([*cells[width:], *header.names[len(cells) :]]):
        raise Fault(
            f"this row has {len(cells)} cell(s){reach}, but the header has {width}. Put double quotes around each "
            f"cell that holds {delimiter!r} or a line end. If quotes are just text, give --quoting none.",
            flags=flags,
        )
    row = row.rsplit(delimiter, max(len(cells) - width, 0))[0] + delimiter * (width - len(cells))
    if quoting == "backslash":
        row = _ESCAPE.sub(lambda found: _for_arrow(found[1], delimiter), row)
    return f"{row}\n".encode()


def _could_be_rows(row: str, header: Header) -> bool:
    """Whether the lines of one row look like several, of which some may be ragged. A tab that indents is no sign."""
    lines, between = list(filter(None, row.split("\n"))), len(header.names) - 1
    if {line.count(header.delimiter) for line in lines} == {between}:
        return True
    enclosed = sum(line.lstrip("\t").count("\t") for line in lines) - between
    is_numbered = all(line.partition("\t")[0].isdecimal() for line in lines)
    least = 1 if is_numbered else between * max(1, (len(lines) - 1) / 2)
    return header.delimiter == "\t" and enclosed >= least


def _for_arrow(escaped: str, delimiter: str) -> str:
    """Arrow would read `\\n` as the letter, and drop the backslash of `C:\\dir`."""
    if escaped in ESCAPED_SPACES:
        return ESCAPED_SPACES[escaped] and "\\" + ESCAPED_SPACES[escaped]
    return ("\\" if escaped in f"\"'\\\n{delimiter}" else "\\\\") + escaped
