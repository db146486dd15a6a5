"""An e-mail. Its text is the body, as plain text if it has that form, with no attachment."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import Any

from termchurn.settings import Settings
from termchurn.text.readers.cleaning import visible_blocks
from termchurn.text.readers.decoding import with_line_feeds
from termchurn.text.readers.faults import Fault, Rejects, quoted, undecodable
from termchurn.text.readers.model import Documents, Format, InputFile, Piece
from termchurn.text.readers.packing import pack, read_packed
from termchurn.text.readers.prose import cut_whole
from termchurn.text.readers.streams import raw_blocks

FORMAT = Format(
    extensions=("eml",), start=rb"(?i)(?:Return-Path|Delivered-To|Received|Message-ID|MIME-Version): .*\n\s*\S"
)

# Spaces that a gateway added, where the library would take them for part of a soft line break or an encoding's name.
_PADDING = re.compile(rb"(=|: quoted-printable|: base64)[ \t]+\n", re.IGNORECASE)


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    whole = cut_whole(file, with_line_feeds(raw_blocks(file)), settings, limit)
    return pack(((1, piece.data) for piece in whole), piece_bytes, limit)


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    return read_packed(piece, settings, rejects, lambda data, line: message_record(data, settings))


def message_record(data: bytes, settings: Settings) -> dict[str, Any]:
    data = _PADDING.sub(rb"\1\n", data.removeprefix(b"\xef\xbb\xbf").lstrip())
    try:
        message = email.message_from_bytes(data, policy=email.policy.default)
        body = message.get_body(("plain", "html"))
    except (RecursionError, ValueError, LookupError, AttributeError) as problem:
        raise Fault(f"this message's structure is broken ({problem}). Mend it.") from None
    if not message.keys():
        raise Fault("this is no e-mail, since it has no headers. Check --format.")
    if body is None and message.get_content_maintype() == "multipart" and not message.is_multipart():
        raise Fault("this message's parts cannot be told apart, as its boundary is missing. Mend it.")
    return {
        "id": str(_header(message, "message-id") or "").strip("<> "),
        "text": _text(body, settings) if body is not None else "",
        "subject": str(_header(message, "subject") or "").strip() or None,
        "from": next(iter(_addresses(message, "from")), None),
        "to": _addresses(message, "to") or None,
        "cc": _addresses(message, "cc") or None,
        "date": getattr(_header(message, "date"), "datetime", None),
    }


def _header(message: EmailMessage, name: str) -> Any:
    """A malformed header costs its field, and not the message."""
    try:
        return message[name]
    except (ValueError, LookupError, AttributeError, TypeError, RecursionError, OverflowError):
        return None


def _addresses(message: EmailMessage, name: str) -> list[str]:
    return [address.addr_spec for address in getattr(_header(message, name), "addresses", ())]


def _text(body: Any, settings: Settings) -> str | list[str]:
    charset = body.get_content_charset("us-ascii")
    # Mailers that say ASCII, or nothing, send whatever their machine uses.
    charset, errors = (settings.encoding, "strict") if charset in ("us-ascii", "unknown-8bit") else (charset, "replace")
    try:
        text = body.get_payload(decode=True).decode(charset, errors)
    except LookupError:
        raise Fault(f"this message is in the unknown character set {quoted(charset)}. Mend it.") from None
    except UnicodeError:
        raise Fault(undecodable(charset, "this message")) from None
    return visible_blocks(text) if body.get_content_subtype() == "html" else text.replace("\r\n", "\n")
