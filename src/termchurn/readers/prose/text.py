"""Text files, where a document is a file, a line, a paragraph, or what `--record-pattern` starts."""

import re
from collections.abc import Iterator

import orjson

from termchurn.inputs.decoding import decoded, is_utf8, open_text
from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, InputFile, Piece, Unreadable
from termchurn.readers.packing import Item, from_json, pack, read_packed
from termchurn.readers.pieces import cut_records
from termchurn.readers.prose.division import divided, document_ends
from termchurn.readers.sections import split_at
from termchurn.settings import Settings
from termchurn.tokens.texts import Texts

_REMEDIES = {
    "file": "Use --docs line or --docs paragraph",
    "paragraph": "Use --docs line",
    "line": "Split the line, since no --docs is finer",
}


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    if settings.record_pattern:
        return pack(_matched_records(file, settings, limit), piece_bytes, limit)
    _, blocks = open_text(file, settings.encoding)
    scan = document_ends(settings.docs)
    return cut_records(blocks, scan, piece_bytes, limit, remedy=_REMEDIES[settings.docs])


def _matched_records(file: InputFile, settings: Settings, limit: int) -> Iterator[Item]:
    pattern = re.compile(str(settings.record_pattern), re.MULTILINE)
    before_first: bytes | Unreadable = b""
    for section in split_at(open_text(file, settings.encoding)[1], pattern, limit, "Check --record-pattern"):
        content = section.content()
        if not section.match:
            before_first = content.strip() if isinstance(content, bytes) else content
            continue
        if before_first:
            yield 1, Unreadable("the text before the first match of --record-pattern is left out.", is_fault=False)
            before_first = b""
        try:
            if isinstance(content, bytes):
                groups = section.match.groupdict()
                rest = decoded(content, section.line, settings.encoding)[len(section.match[0]) :]
                content = orjson.dumps(groups | {"text": (groups.get("text") or "") + rest})
        except Fault as fault:
            content = Unreadable(str(fault))
        yield section.line, content
    if before_first:
        raise Fault("--record-pattern matches nowhere in the file. Check it against the start of a record.")


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    if settings.record_pattern:
        return read_packed(piece, settings, rejects, from_json)
    texts, lines = divided(piece, settings.docs)
    if not is_utf8(piece.data):
        good = []
        for document, line in enumerate(lines.tolist()):
            try:
                decoded(texts[document], line, settings.encoding)
                good.append(document)
            except Fault as fault:
                rejects.add(line, fault)
        texts, lines = Texts.of([texts[document] for document in good]), lines[good]
    return Documents(texts, lines)
