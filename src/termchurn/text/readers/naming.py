"""Tells a file's format from its name or, where the name says nothing, from its first bytes."""

import re
from contextlib import suppress

from termchurn.errors import InputError
from termchurn.settings import Settings
from termchurn.text.readers.archives import SUFFIXES, raw_blocks
from termchurn.text.readers.decoding import open_text
from termchurn.text.readers.faults import Fault
from termchurn.text.readers.model import InputFile

_EXTENSIONS = {
    **dict.fromkeys(("txt", "text", "md", "html", "htm"), "text"),
    **dict.fromkeys(("jsonl", "ndjson"), "jsonl"),
    **dict.fromkeys(("tsv", "tab"), "tsv"),
    **dict.fromkeys(("parquet", "pq"), "parquet"),
    "json": "json",
    "csv": "csv",
}
_START_BYTES = 4096
_GIGAWORD_NAME = re.compile(r"[a-z]{3}(?:_[a-z]{3}_)?\d{6}|.*\.sgml?")
_STARTS = {
    "gigaword": re.compile(rb"\s*<DOC[\s>]"),
    "parquet": re.compile(rb"PAR1\x15"),
    "json": re.compile(rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:'),
}


def format_by_name(path: str) -> str | None:
    name = path.rpartition("/")[2].lower()
    if name.endswith(SUFFIXES):
        name = name.rpartition(".")[0]
    if _GIGAWORD_NAME.fullmatch(name):
        # Logs have such names too. A file that cannot be opened is left for its reader to report.
        start = _start(InputFile(path, path, "", 0))
        return "gigaword" if not start or _STARTS["gigaword"].match(start) else None
    return _EXTENSIONS.get(name.rpartition(".")[2]) if "." in name else None


def format_by_content(file: InputFile, settings: Settings) -> str:
    """Plain text, unless that would count field names or tags as words."""
    start = _start(file)
    if not _STARTS["parquet"].match(start):
        with suppress(Fault):
            start = open_text(file, settings.encoding)[0][:_START_BYTES]
    for name, pattern in _STARTS.items():
        if pattern.match(start):
            return name
    cells = re.split(r'"?[,;\t]"?', start.decode(errors="replace").lower().partition("\n")[0].strip('"\r'))
    if settings.text_field != ("text",) or (len(cells) > 1 and "text" in cells):
        raise InputError(f"The format of {file.name!r} is not clear. Name it with --format, such as csv or text.")
    return "text"


def _start(file: InputFile) -> bytes:
    try:
        return next(raw_blocks(file), b"")[:_START_BYTES].removeprefix(b"\xef\xbb\xbf")
    except Fault:
        return b""
