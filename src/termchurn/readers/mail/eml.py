"""An e-mail. Its text is the body, as plain text if it has that form, with no attachment."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import Any

from termchurn.inputs.decoding import declared_encoding, with_line_feeds
from termchurn.inputs.faults import Fault, Rejects, quoted, undecodable
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.inputs.streams import raw_blocks
from termchurn.readers.filters import visible_blocks
from termchurn.readers.packing import pack, read_packed
from termchurn.readers.prose.division import cut_whole
from termchurn.settings import Settings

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
        body = _body(message, settings)
    except (RecursionError, ValueError, LookupError, AttributeError) as problem:
        raise Fault(f"this message's structure is broken ({problem}). Mend it.") from None
    if not message.keys():
        raise Fault("this is no e-mail, since it has no headers. Check --format.")
    if message.get_content_maintype() == "multipart" and not message.is_multipart():
        raise Fault("this message's parts cannot be told apart, as its boundary is missing. Mend it.")
    return {
        "id": str(_header(message, "message-id") or "").strip("<> "),
        "text": body,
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
    found = [address.addr_spec for address in getattr(_header(message, name), "addresses", ())]
    return [address.encode(errors="surrogateescape").decode(errors="replace") for address in found]


def _body(part: Any, settings: Settings, is_main: bool = True) -> list[str]:
    """The text that a mail reader shows in line. A picture may divide it, and a list may have added a footer."""
    if part.is_attachment():
        return []
    if part.get_content_type() in ("text/plain", "text/html"):
        return [text for text in _texts(part, settings, is_main) if text.strip()]
    inner = list(part.iter_parts()) if part.get_content_maintype() == "multipart" else []
    if (kind := part.get_content_subtype()) == "alternative":
        inner.sort(key=lambda form: form.get_content_type() != "text/plain")
    texts: list[str] = []
    for each in inner:
        # Once there is a body, other forms and resources add nothing, and a part with a name is a file.
        if not (texts and (kind in ("alternative", "related") or each.get_filename())):
            texts += _body(each, settings, is_main and not texts)
    return texts


def _texts(part: Any, settings: Settings, is_main: bool) -> list[str]:
    """Bytes in a footer that cannot be read do not cost the message."""
    label = part.get_content_charset("us-ascii")
    # Mailers that say ASCII, or nothing, send whatever their machine uses.
    is_declared = label not in ("us-ascii", "unknown-8bit")
    declared = declared_encoding(label) if is_declared else None
    if is_main and is_declared and not declared:
        raise Fault(f"this message is in the unknown character set {quoted(label)}. Mend it.")
    encoding = declared or settings.encoding
    try:
        text = part.get_payload(decode=True).decode(encoding, "strict" if is_main and not declared else "replace")
    except UnicodeError:
        raise Fault(undecodable(encoding, "this message")) from None
    if part.get_content_subtype() == "html":
        return visible_blocks(text)
    text = text.replace("\r\n", "\n")
    # RFC 3676: the mailer added a space wherever it wrapped a line, even inside a word.
    return [re.sub("(?m)(?<!^--) \n>*", "", text) if str(part.get_param("delsp")).lower() == "yes" else text]
