"""The text layer of a PDF, as PDFium extracts it, and what was typed into its forms."""

import ctypes
import io
import re
from collections.abc import Callable, Iterator
from contextlib import closing

import pypdfium2
import pypdfium2.raw as pdfium

from termchurn.inputs.faults import Fault, Rejects, damaged
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.inputs.streams import raw_blocks
from termchurn.readers.contract import LeftOut, Prose
from termchurn.readers.packing import cut_whole
from termchurn.readers.prose.division import read_prose
from termchurn.readers.prose.pdf_streams import expands_past
from termchurn.settings import Settings

# PDFium puts one of these in place of a hyphen and the line end after it.
_BROKEN_WORD = re.compile("[\x02\ufffe](?:\r\n)?")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
# A scanner or a court may stamp this many characters on a page that is otherwise a picture.
_STAMP_CHARACTERS = 100
# PDFium takes quadratic time to find the fields of one page.
MOST_ANNOTATIONS = 5_000
# However small a file is, it may expand to `--max-expansion` times this.
_LEAST_BYTES = 100_000
_TYPED_FIELDS = (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_SILENT_ANNOTATIONS = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    return cut_whole(raw_blocks(file), limit)


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    def prose(data: bytes) -> Prose:
        room = settings.max_expansion * max(len(data), _LEAST_BYTES)
        _check_expansion(data, room)
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                if pdfium.FPDF_GetSecurityHandlerRevision(document) >= 0:
                    document.save(decrypted := io.BytesIO(), flags=pdfium.FPDF_REMOVE_SECURITY)
                    _check_expansion(decrypted.getvalue(), room)
                return _prose(document, room)
        except (pypdfium2.PdfiumError, UnicodeDecodeError) as problem:
            if "password" in str(problem).lower():
                raise Fault("the PDF needs a password. Save a copy without one.") from None
            raise damaged("a PDF", problem) from None

    return read_prose(piece, settings, rejects, prose)


def _check_expansion(data: bytes, room: int) -> None:
    """Limit the decoded content, of which PDFium needs a hundred times the size."""
    if expands_past(data, room):
        raise _expands_too_far()


def _expands_too_far() -> Fault:
    return Fault("the PDF expands to over the limit for a file of its size. If you trust it, raise --max-expansion.")


def _prose(document: pypdfium2.PdfDocument, room: int) -> Prose:
    """Many pages can share one content, so their text must fit in `room`."""
    left_out = [LeftOut("a file that is attached to the PDF is not read.")] * document.count_attachments()
    if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        left_out.append(LeftOut("the PDF's XFA form is not read. Print it to a new PDF."))
    elif document.get_formtype() == pdfium.FORMTYPE_ACRO_FORM:
        _open_form(document)
    pages: list[str] = []
    form_fields: set[str] = set()
    for number, page in enumerate(document, 1):
        with closing(page), closing(page.get_textpage()) as layer:
            text = _BROKEN_WORD.sub("-\n", layer.get_text_range())
            typed, has_comments = _annotations(document, page, form_fields)
            if _is_scanned(page, text.strip(), typed):
                left_out.append(LeftOut(f"page {number} has no text layer. If it is scanned, it needs OCR.", number))
        if has_comments:
            left_out.append(LeftOut(f"the comments on page {number} are not read.", number))
        pages.append("\n".join([text, *typed]).replace("\r\n", "\n").replace("\r", "\n"))
        if (room := room - len(pages[-1])) < 0:
            raise _expands_too_far()
    if not any(map(str.strip, pages)):
        raise Fault("the PDF has no text layer, so it is probably scanned. Add one with OCR, such as OCRmyPDF's.")
    about = document.get_metadata_dict()
    date = _DATE.match(about["CreationDate"])
    fields = {"title": about["Title"], "author": about["Author"], "date": date and "-".join(date.groups())}
    return Prose(pages, fields | {"pages": len(pages)}, left_out)


def _open_form(document: pypdfium2.PdfDocument) -> None:
    for page in document:
        with closing(page):
            if pdfium.FPDFPage_GetAnnotCount(page) > MOST_ANNOTATIONS:
                raise Fault(f"a page is over the limit of {MOST_ANNOTATIONS:,} fields. Print it to a new PDF.")
    document.init_forms()


def _is_scanned(page: pypdfium2.PdfPage, text: str, typed: list[str]) -> bool:
    if len(text) > _STAMP_CHARACTERS:
        return False
    pictures = (picture.get_bounds() for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return not (text or typed) or area > page.get_width() * page.get_height() / 2


def _annotations(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage, seen: set[str]) -> tuple[list[str], bool]:
    """What was typed on the page, and whether it has comments. `seen` names the fields that were shown before."""
    typed, has_comments, form = [], False, document.formenv
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind in _SILENT_ANNOTATIONS or pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN:
            pass
        elif kind == pdfium.FPDF_ANNOT_FREETEXT:
            typed.append(_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        elif kind != pdfium.FPDF_ANNOT_WIDGET:
            has_comments |= bool(_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents"))
        elif not form or pdfium.FPDFAnnot_GetFormFieldType(form, annotation) < 0:
            # Tools that merge PDFs keep a page's fields, and lose the form that lists them.
            if _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"FT") != "Btn":
                typed.append(_string(pdfium.FPDFAnnot_GetStringValue, annotation, b"V"))
        elif _is_typed_and_shown(form, annotation):
            if (name := _string(pdfium.FPDFAnnot_GetFormFieldName, form, annotation)) not in seen:
                typed.append(_string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation))
            seen.add(name)
        pdfium.FPDFPage_CloseAnnot(annotation)
    return list(filter(None, typed)), has_comments


def _is_typed_and_shown(form: object, annotation: object) -> bool:
    is_password = pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    return pdfium.FPDFAnnot_GetFormFieldType(form, annotation) in _TYPED_FIELDS and not is_password


def _string(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium tells a string's size when it is given no buffer, and writes UTF-16 with a closing NUL."""
    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")
