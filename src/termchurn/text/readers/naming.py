"""Tells a file's format from its name or, where the name says nothing, from its first bytes."""

import re
from contextlib import suppress

from termchurn.errors import InputError
from termchurn.settings import Settings
from termchurn.text.readers.archives import SUFFIXES, raw_blocks
from termchurn.text.readers.decoding import open_text
from termchurn.text.readers.faults import Fault
from termchurn.text.readers.formats import declarations
from termchurn.text.readers.model import InputFile

_START_BYTES = 4096


def format_by_name(path: str) -> str | None:
    name = path.rpartition("/")[2].lower()
    if name.endswith(SUFFIXES):
        name = name.rpartition(".")[0]
    for format, declared in declarations().items():
        if re.fullmatch(declared.names, name):
            # A file that cannot be opened is left for its reader to report.
            start = _start(InputFile(path, path, "", 0))
            if not start or re.match(declared.start, start):
                return format
    extension = name.rpartition(".")[2] if "." in name else ""
    return next((format for format, declared in declarations().items() if extension in declared.extensions), None)


def format_by_content(file: InputFile, settings: Settings) -> str:
    """Plain text, unless that would count field names or tags as words."""
    start = _start(file)
    starts = [start]
    with suppress(Fault):
        starts.append(start := open_text(file, settings.encoding)[0][:_START_BYTES])
    for format, declared in declarations().items():
        if any(re.match(declared.start, start) for start in starts):
            return format
    cells = re.split(r'"?[,;\t]"?', start.decode(errors="replace").lower().partition("\n")[0].strip('"\r'))
    if settings.text_field != ("text",) or (len(cells) > 1 and "text" in cells):
        raise InputError(f"The format of {file.name!r} is not clear. Name it with --format, such as csv or text.")
    return "text"


def _start(file: InputFile) -> bytes:
    try:
        return next(raw_blocks(file), b"")[:_START_BYTES].removeprefix(b"\xef\xbb\xbf")
    except Fault:
        return b""
