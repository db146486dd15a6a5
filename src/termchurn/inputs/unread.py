"""Formats that are known and not read as text. Any `--encoding` would turn their bytes into junk words."""

import functools
import re

from termchurn.formats import FORMATS
from termchurn.inputs.faults import Fault

_EXPORT = "Export its text, as .txt or .docx"
_KINDS = {
    rb"\{\\rtf\d": ("RTF", _EXPORT),
    rb"%!PS": ("PostScript", "Convert it to PDF"),
    rb"\xd0\xcf\x11\xe0": ("in an Office format from before 2007", "Save it as .docx, .xlsx or .eml"),
    rb"\[Script Info\]": ("SubStation Alpha subtitles", "Convert it to .srt"),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|(?:<\?xml[^>]*>\s*)?<svg\s": (
        "an image",
        "Get its text with OCR",
    ),
    rb"ID3[\x02-\x04]|OggS\0|fLaC[\0\x80]|RIFF....(?:WAVE|AVI )|\0...ftyp|\x1a\x45\xdf\xa3": (
        "sound or video",
        "Give its transcript or subtitles",
    ),
    rb"7z\xbc\xaf|Rar!\x1a|\x04\x22\x4d\x18": ("a 7z, RAR or LZ4 archive", "Unpack it"),
    rb"SQLite format 3\0|.{8}DUCK\x40\0|Obj\x01|ORC[\0\n\x11]": (
        "a database, Avro or ORC",
        "Export it as Parquet or CSV",
    ),
}


@functools.cache
def _signatures() -> tuple[re.Pattern[bytes], list[str]]:
    """One expression, since every text file is checked, and the reason for each of its groups."""
    reasons = {start: f"the file is {kind}, which is not read. {remedy}." for start, (kind, remedy) in _KINDS.items()}
    for format, declared in FORMATS.items():
        if declared.is_binary:
            reasons[declared.start] = (
                f"the file is not text, but {format}. Rename it, or read it with --format {format}."
            )
    return re.compile(b"|".join(b"(%b)" % start for start in reasons), re.DOTALL), list(reasons.values())


def check_is_text(start: bytes) -> None:
    signatures, reasons = _signatures()
    if found := signatures.match(start):
        raise Fault(reasons[int(found.lastindex or 0) - 1])
