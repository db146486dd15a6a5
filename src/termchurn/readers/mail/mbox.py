"""Mailboxes, in which each e-mail follows a line that starts with `From `, and `.eml` files, which hold just one."""

import codecs
import re
from collections.abc import Iterator
from email.message import Message

from termchurn.inputs.decoding import marked_encoding, with_line_feeds
from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.inputs.streams import peeked, raw_blocks
from termchurn.readers.contract import LeftOut, Record
from termchurn.readers.mail.body import Body
from termchurn.readers.mail.headers import header_fields
from termchurn.readers.mail.mime import parse_message
from termchurn.readers.packing import cut_whole, pack, read_packed
from termchurn.readers.sections import split_at
from termchurn.settings import Settings

_WIDE_ENCODINGS = ("utf-16", "utf-32")
# Not every writer escapes a `From ` in a body. The standard separator has a date such as `Fri Mar  1 09:11`.
_DATED = r"(?=.*\b[A-Z][a-z]{2} [A-Z][a-z]{2} +\d\d? +\d\d?:\d\d)"
# Other separators have a time and a year, or one word. One of these headers must then be among those that follow.
_OTHER = r"(?=(?=.*\d:\d\d)(?=.*\d{4})|\S*+ *+\n)"
_SENDER_HEADER = r"(?:from|message-id):.*@|(?:received|return-path|delivered-to):"
_ANY_HEADER = rf"{_SENDER_HEADER}|(?:from|to|cc|subject|date|status|message-id|(?:mime|content|x)-[\w-]+):"
_FIRST_LINE_BYTES = 1000
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)
# The flags of Thunderbird for a message that was deleted locally and on the server, and that of mutt and Dovecot.
_DELETED = {
    "X-Mozilla-Status": re.compile("[0-9a-f]{3}[89a-f]", re.IGNORECASE),
    "X-Mozilla-Status2": re.compile("[0-9a-f]{2}[2367abef][0-9a-f]{5}", re.IGNORECASE),
    "X-Status": re.compile("[AFT]*D[AFT]*"),
}


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    """Each part declares its own encoding, so only a file that was saved in UTF-16 or UTF-32 is transcoded."""
    start, blocks = peeked(raw_blocks(file), len(codecs.BOM_UTF32))
    encoding = marked_encoding(start, settings.encoding)
    if is_transcoded := encoding.startswith(_WIDE_ENCODINGS):
        blocks = (text.encode() for text in codecs.iterdecode(blocks, encoding, "replace"))
    blocks = with_line_feeds(blocks)
    if file.format == "eml":
        return pack(((1, whole.data) for whole in cut_whole(blocks, limit)), piece_bytes, limit, context=is_transcoded)
    start, blocks = peeked(blocks, _FIRST_LINE_BYTES, is_lazy=True)
    sections = split_at(blocks, _separator(start), limit, "Remove the message's attachments")
    return pack(((section.line, section.content()) for section in sections), piece_bytes, limit, context=is_transcoded)


def _separator(start: bytes) -> re.Pattern[str]:
    """In a mailbox that starts with the standard separator, another kind needs more proof."""
    is_standard = re.match(rf"\W*From {_DATED}", start[:_FIRST_LINE_BYTES].decode(errors="replace"))
    header = _SENDER_HEADER if is_standard else _ANY_HEADER
    other = rf"{_OTHER}(?=.*+\n(?:.{{1,200}}+\n){{0,15}}?(?i:{header}))"
    return re.compile(rf"From (?<![^\n\ufeff]From )(?:{_DATED}|{other}).*+\n(?=[\w-]+:)")


def parse(file: InputFile, piece: Piece[bool], settings: Settings, rejects: Rejects) -> Documents:
    is_transcoded = piece.context
    encoding = "utf-8" if is_transcoded or settings.encoding.startswith(_WIDE_ENCODINGS) else settings.encoding

    def record(data: bytes, line: int) -> Record:
        message = parse_message(data) if file.format == "eml" else _mailbox_message(data)
        body = Body(message, encoding, is_transcoded)
        for part in body.left_out:
            rejects.note(line, str(part))
        if not body.texts and not body.left_out:
            rejects.note(line, "this message's body has no text.")
        return header_fields(message, encoding) | {"text": body.texts}

    return read_packed(piece, settings, rejects, record)


def _mailbox_message(data: bytes) -> Message:
    message = parse_message(_ESCAPED.sub(rb"\1", data) if b">From " in data else data)
    if any(flags.fullmatch(message.get(header, "").strip()) for header, flags in _DELETED.items()):
        raise LeftOut("this message was deleted, though the mailbox still holds it.")
    if "X-IMAP" in message:
        raise LeftOut("this message is the mail server's own record of the folder.")
    return message
