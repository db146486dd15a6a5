"""Tells which files are data, and their formats. A folder and an archive go by the same rules."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress

from termchurn.formats import FORMATS
from termchurn.inputs.decoding import START_BYTES, marked_encoding, why_not_text
from termchurn.inputs.faults import Fault
from termchurn.inputs.files import InputFile
from termchurn.inputs.streams import SUFFIXES, raw_blocks
from termchurn.settings import Settings

UNKNOWN = "its format is not known. To read it, name it, or give --format."
# Files that the Finder, Office and Hadoop leave behind. They hold no data.
LITTER = re.compile(r"(?:^|/)(?:\._|~\$|__MACOSX(?:/|$)|\.DS_Store$|\.[^/]*\.crc$|_SUCCESS$)")

_EXTENSIONS = {extension: format for format, declared in FORMATS.items() for extension in declared.extensions}
_DOUBTFUL_NAMES = {format: re.compile(declared.names) for format, declared in FORMATS.items() if declared.names}
_HIDDEN = re.compile(r"(?:^|/)\.(?!\./)")
_BESIDE_RECORDS = re.compile(
    r"(?:^|/)(?:_temporary/.*|cache-\w+\.arrow|(?:readme|licen[cs]e|copying|citation|changelog)(?:\.(?:md|txt|rst))?"
    r"|(?:dataset_infos?|dataset_dict|state|dataset-metadata|datapackage|croissant)\.json)$",
    re.IGNORECASE,
)
# The data files of these tables also hold rows that were deleted or replaced.
_TABLE_LOGS = {
    "Delta": r"(?:^|/)_delta_log/",
    "Iceberg": r"metadata/[^/]+\.metadata\.json$",
    "Hudi": r"(?:^|/)\.hoodie",
}


def _bare_name(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[0] if name.endswith(SUFFIXES) else name


def _extension(path: str) -> str:
    """The extension, without a compression suffix or the number of a rotated log."""
    if (name := _bare_name(path))[-1:].isdigit():
        name = re.sub(r"(^[^.]*|\.log)(?:\.[\d-]+)+$", r"\1", name)
    return name.rpartition(".")[2] if "." in name else ""


def format_by_extension(path: str) -> str | None:
    return _EXTENSIONS.get(_extension(path))


def format_of(name: str, settings: Settings, read_start: Callable[[], bytes], is_named: bool) -> str:
    """The format, from `--format`, or else the name, or else the first bytes. It is empty if none of them tells.

    For an archive, `--format` applies to the members. A file that the user named is text by default.
    """
    by_extension = format_by_extension(name) or ""
    if settings.format:
        return by_extension if by_extension and FORMATS[by_extension].holds == "files" else settings.format
    for format, names in _DOUBTFUL_NAMES.items():
        if names.fullmatch(_bare_name(name)) and FORMATS[format].starts(read_start()):
            return format
    if by_extension or (_extension(name) and not is_named):
        return by_extension
    start = read_start()[:START_BYTES]
    text = start.decode(marked_encoding(start, settings.encoding), "replace").removeprefix("\ufeff")
    text = re.sub("\r\n?", "\n", text)
    for format, declared in FORMATS.items():
        if declared.starts(start if declared.is_binary else text.encode()) and not settings.record_pattern:
            return format
    if settings.records and text.lstrip().startswith("<"):
        return "xml"
    if "\0" in text or why_not_text(start):
        return "text" if is_named else ""
    # As text, a table's names and values would count as words.
    has_header = re.match(r'(?i)(?=.*[,;\t])(?:.*[,;\t])?"?text"?[,;\t\n]', text)
    return "" if (has_header or settings.text_field != ("text",)) and not settings.record_pattern else "text"


def start_of(file: InputFile) -> bytes:
    """A file that cannot be opened is left for its reader to report."""
    with suppress(Fault):
        return next(raw_blocks(file), b"").removeprefix(b"\xef\xbb\xbf")
    return b""


def refuse_tables(paths: Collection[str]) -> None:
    for kind, log in _TABLE_LOGS.items():
        if any(map(re.compile(log).search, paths)):
            raise Fault(f"it holds a table in the {kind} format, with any deleted rows. Export the table as Parquet.")


def beside_the_data(paths: Collection[str], settings: Settings) -> dict[str, str]:
    """The files of a folder that are not data, each with the reason. Paths are relative to what the user named."""
    refuse_tables(paths)
    reasons = dict.fromkeys(filter(_HIDDEN.search, paths), "it is hidden. To read it, name it.")
    formats = {path: format_by_extension(path) or settings.format for path in paths if path not in reasons}
    holds = {path: FORMATS[format].holds for path, format in formats.items() if format}
    own = set(filter(_BESIDE_RECORDS.search, formats))
    if "parquet" in formats.values():
        # Arrow and Spark pass over such names. Prose in a folder such as `_posts` is still read.
        own |= {path for path in formats if "/_" in f"/{path}" and holds.get(path) != "prose"}
    if not any(kind == "records" for path, kind in holds.items() if path not in own):
        own -= holds.keys()
    return reasons | dict.fromkeys(own, "it belongs to a data set, but is not its data. To read it, name it.")
