"""A mailbox: e-mails, each after a line that starts with `From `."""

import re
from collections.abc import Iterator
from typing import Any

from termchurn.inputs.decoding import with_line_feeds
from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.inputs.streams import raw_blocks
from termchurn.readers.mail.eml import message_record
from termchurn.readers.packing import pack, read_packed
from termchurn.readers.sections import split_at
from termchurn.settings import Settings

# Not every writer escapes a `From ` in a body, so a header must follow.
_SEPARATOR = re.compile(r"From (?<![^\n\ufeff]From )(?:[^\n]*\d:\d\d[^\n]*|\S* *)\n(?=[\w-]+:)")
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    sections = split_at(with_line_feeds(raw_blocks(file)), _SEPARATOR, limit, "Remove the message's attachments")
    return pack(((section.line, section.content()) for section in sections), piece_bytes, limit)


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    def record(data: bytes, line: int) -> dict[str, Any] | None:
        if not data.strip(b" \t\n\xef\xbb\xbf"):
            return None
        return message_record(_ESCAPED.sub(rb"\1", data) if b">From " in data else data, settings)

    return read_packed(piece, settings, rejects, record)
