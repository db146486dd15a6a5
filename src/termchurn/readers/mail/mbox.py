"""A mailbox: e-mails, each after a line that starts with `From `."""

import re
from collections.abc import Iterator
from email.message import Message

from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.contract import LeftOut, Record
from termchurn.readers.mail.messages import message_record, open_mail
from termchurn.readers.mail.mime import parse_message
from termchurn.readers.packing import pack, read_packed
from termchurn.readers.sections import split_at
from termchurn.settings import Settings

# Not every writer escapes a `From ` in a body. So the line has a time and a year, or one word, and a header follows.
_SEPARATOR = re.compile(r"From (?<![^\n\ufeff]From )(?:(?=.*\d:\d\d)(?=.*\d{4}).*+|\S*+ *+)\n(?=[\w-]+:)")
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)
# The flags of Thunderbird for a message that was deleted locally and on the server, and that of mutt and Dovecot.
_DELETED = {
    "X-Mozilla-Status": re.compile("[0-9a-f]{3}[89a-f]", re.IGNORECASE),
    "X-Mozilla-Status2": re.compile("[0-9a-f]{2}[2367abef][0-9a-f]{5}", re.IGNORECASE),
    "X-Status": re.compile("[AFT]*D[AFT]*"),
}


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    blocks, is_transcoded = open_mail(file, settings)
    sections = split_at(blocks, _SEPARATOR, limit, "Remove the message's attachments")
    return pack(((section.line, section.content()) for section in sections), piece_bytes, limit, context=is_transcoded)


def parse(file: InputFile, piece: Piece[bool], settings: Settings, rejects: Rejects) -> Documents:
    def record(data: bytes, line: int) -> Record:
        message = parse_message(_ESCAPED.sub(rb"\1", data) if b">From " in data else data)
        if _is_deleted(message):
            raise LeftOut("this message was deleted, though the mailbox still holds it.")
        if "X-IMAP" in message:
            raise LeftOut("this message is the mail server's own record of the folder.")
        return message_record(message, line, piece.context, settings, rejects)

    return read_packed(piece, settings, rejects, record)


def _is_deleted(message: Message) -> bool:
    return any(flags.fullmatch(message.get(header, "").strip()) for header, flags in _DELETED.items())
