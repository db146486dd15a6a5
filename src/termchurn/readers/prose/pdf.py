"""The text layer of a PDF, as PDFium extracts it."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2

from termchurn.inputs.faults import Fault, Rejects, damaged
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.inputs.streams import raw_blocks
from termchurn.readers.prose.division import Prose, cut_whole, read_prose
from termchurn.settings import Settings

# PDFium puts one of these in place of a hyphen and the line end after it.
_BROKEN_WORD = re.compile("[\x02\ufffe](?:\r\n)?")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return cut_whole(file, raw_blocks(file), settings, limit)


def parse(file: InputFile, piece: Piece[str | None], settings: Settings, rejects: Rejects) -> Documents:
    def prose(data: bytes) -> Prose:
        pages, about = _read(data)
        if not (written := sum(bool(page.strip()) for page in pages)):
            raise Fault("the PDF has no text layer, so it is probably scanned. Add one with OCR, such as OCRmyPDF's.")
        if written <= len(pages) // 2:
            rejects.note(1, f"{len(pages) - written} of the PDF's {len(pages)} pages have no text layer, and need OCR.")
        date = _DATE.match(about["CreationDate"])
        fields = {"title": about["Title"], "author": about["Author"], "date": date and "-".join(date.groups())}
        return pages, fields | {"pages": len(pages)}

    return read_prose(piece, settings, rejects, prose)


def _read(data: bytes) -> tuple[list[str], dict[str, str]]:
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            return [_text(page) for page in document], document.get_metadata_dict()
    except (pypdfium2.PdfiumError, UnicodeDecodeError) as problem:
        if "password" in str(problem).lower():
            raise Fault("the PDF needs a password. Save a copy without one.") from None
        raise damaged("a PDF", problem) from None


def _text(page: pypdfium2.PdfPage) -> str:
    with closing(page), closing(page.get_textpage()) as layer:
        return _BROKEN_WORD.sub("-\n", layer.get_text_range()).replace("\r\n", "\n")
