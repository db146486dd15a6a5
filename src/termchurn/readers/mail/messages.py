"""What a single e-mail and a mailbox share: opening the file, and turning a message into a record."""

import codecs
from collections.abc import Iterator
from email.message import Message

from termchurn.inputs.decoding import marked_encoding, peeked, with_line_feeds
from termchurn.inputs.faults import Rejects
from termchurn.inputs.files import InputFile
from termchurn.inputs.streams import raw_blocks
from termchurn.readers.contract import Record
from termchurn.readers.mail.body import Body
from termchurn.readers.mail.headers import header_fields
from termchurn.settings import Settings


def open_mail(file: InputFile, settings: Settings) -> tuple[Iterator[bytes], bool]:
    """The file's bytes, and whether they were transcoded.

    Each part declares its own encoding, so only a file that was saved in UTF-16 or UTF-32 as a whole is transcoded.
    """
    start, blocks = peeked(raw_blocks(file), len(codecs.BOM_UTF32))
    encoding = marked_encoding(start, settings.encoding)
    if is_wide := _is_wide(encoding):
        blocks = (text.encode() for text in codecs.iterdecode(blocks, encoding, "replace"))
    return with_line_feeds(blocks), is_wide


def _is_wide(encoding: str) -> bool:
    return encoding.startswith(("utf-16", "utf-32"))


def message_record(message: Message, line: int, is_transcoded: bool, settings: Settings, rejects: Rejects) -> Record:
    encoding = "utf-8" if is_transcoded or _is_wide(settings.encoding) else settings.encoding
    body = Body(message, encoding, is_transcoded)
    for part in body.left_out:
        rejects.note(line, str(part))
    if not body.texts and not body.left_out:
        rejects.note(line, "this message's body has no text.")
    return header_fields(message, encoding) | {"text": body.texts}
