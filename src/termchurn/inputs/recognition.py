"""Tells a file's format from its name or, where the name says nothing, from its first bytes."""

import functools
import re
from collections.abc import Callable
from contextlib import suppress

from termchurn.errors import InputError
from termchurn.formats import FORMATS
from termchurn.inputs.decoding import START_BYTES, open_text
from termchurn.inputs.faults import Fault
from termchurn.inputs.files import InputFile
from termchurn.inputs.streams import SUFFIXES, raw_blocks
from termchurn.settings import Settings


@functools.cache
def _extensions() -> dict[str, str]:
    return {f".{extension}": format for format, declared in FORMATS.items() for extension in declared.extensions}


@functools.cache
def _doubtful_names() -> list[tuple[str, re.Pattern[str]]]:
    return [(format, re.compile(declared.names)) for format, declared in FORMATS.items() if declared.names]


def _bare_name(path: str) -> str:
    name = path.rpartition("/")[2].lower()
    return name.rpartition(".")[0] if name.endswith(SUFFIXES) else name


def format_by_extension(path: str) -> str | None:
    return _extensions().get("".join(_bare_name(path).rpartition(".")[1:]))


def format_by_name(name: str, settings: Settings, read_start: Callable[[], bytes]) -> str:
    """The format that `--format` or the file's name gives, or none. For an archive, the flag is about its members."""
    by_extension = format_by_extension(name)
    if settings.format:
        return by_extension if by_extension and FORMATS[by_extension].holds == "files" else settings.format
    for format, names in _doubtful_names():
        # A file that cannot be opened is left for its reader to report.
        if names.fullmatch(_bare_name(name)) and (not (start := read_start()) or FORMATS[format].starts(start)):
            return format
    return by_extension or ""


def format_by_content(file: InputFile, settings: Settings) -> str:
    """Plain text, unless that would count field names or tags as words."""
    starts = [start := start_of(file)]
    with suppress(Fault):
        starts.append(start := open_text(file, settings.encoding)[0][:START_BYTES])
    if settings.record_pattern:
        return "text"
    for format, declared in FORMATS.items():
        if any(map(declared.starts, starts)):
            return format
    if settings.records and start.lstrip().startswith(b"<"):
        return "xml"
    cells = re.split(r'"?[,;\t]"?', start.decode(errors="replace").lower().partition("\n")[0].strip('"\r'))
    if len(starts) > 1 and (
        settings.text_field != ("text",) or settings.columns or (len(cells) > 1 and "text" in cells)
    ):
        raise InputError(f"The format of {file.name!r} is not clear. Name it with --format, such as csv or text.")
    return "text"


def start_of(file: InputFile) -> bytes:
    try:
        return next(raw_blocks(file), b"")[:START_BYTES].removeprefix(b"\xef\xbb\xbf")
    except Fault:
        return b""
