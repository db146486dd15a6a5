"""The fields of an e-mail. If a header is malformed, only its field is lost."""

import csv
import datetime
import email.errors
import email.header
import email.utils
import re
from contextlib import suppress
from email.message import Message

from termchurn.inputs.decoding import declared_encoding
from termchurn.readers.contract import Record

_ENCODED_WORDS = re.compile(r"(?:=\?[!->@-~]++\?[bq]\?[ ->@-~]*+\?=(?:\s++(?==\?))?)++", re.IGNORECASE)
_BRACKETED = re.compile(r"<([^<>]+)>")
# Newer versions of Python give no address at all if one is malformed, unless they are told otherwise.
_LENIENT = {"strict": False} if hasattr(email.utils, "supports_strict_parsing") else {}


def header_fields(message: Message, encoding: str) -> Record:
    """`encoding` is that of bytes outside ASCII, which a header has no way to declare."""

    def every(name: str) -> list[str]:
        values = message.get_all(name, [])
        return [value.encode(errors="surrogateescape").decode(encoding, "replace").strip() for value in values]

    def first(name: str) -> str:
        return next(iter(every(name)), "")

    senders = _addresses(every("from"))
    return {
        "id": _identifier(first("message-id")),
        "subject": _decoded_words(first("subject")).strip() or None,
        "from": senders[0] if senders else _decoded_words(first("from")) or None,
        "to": _addresses(every("to")) or None,
        "cc": _addresses(every("cc")) or None,
        "date": _date(first("date")),
        "list_id": _identifier(first("list-id")),
        "in_reply_to": _identifier(first("in-reply-to")),
        "labels": _labels(first("x-gmail-labels")) or None,
    }


def _decoded_words(value: str) -> str:
    """RFC 2047. Words side by side are decoded together, since mailers split a character between two."""

    def decoded(words: re.Match[str]) -> str:
        with suppress(email.errors.HeaderParseError, UnicodeError):
            return "".join(
                data.decode(declared_encoding((label or "").partition("*")[0]) or "utf-8", "replace")
                for data, label in email.header.decode_header(words[0])
            )
        return words[0]

    return _ENCODED_WORDS.sub(decoded, value)


def _identifier(value: str) -> str | None:
    bracketed = _BRACKETED.search(value)
    return (bracketed[1] if bracketed else value).strip("<> ") or None


def _addresses(values: list[str]) -> list[str]:
    # Outlook separates addresses with semicolons, and the name of a group ends with a colon.
    listed = re.sub("[;:]", ",", ",".join(values))
    with suppress(RecursionError):
        return [address for _, address in email.utils.getaddresses([listed], **_LENIENT) if "@" in address]
    return []


def _date(value: str) -> datetime.datetime | None:
    parse = datetime.datetime.fromisoformat if re.match(r"\d{4}-", value) else email.utils.parsedate_to_datetime
    with suppress(ValueError, OverflowError):
        date = parse(value)
        # RFC 5322 gives this offset to a time in UTC whose own zone is unknown.
        return date.replace(tzinfo=datetime.UTC) if " -0000" in value else date
    return None


def _labels(value: str) -> list[str]:
    with suppress(csv.Error):
        return [label.strip() for row in csv.reader([_decoded_words(value)]) for label in row if label.strip()]
    return []
