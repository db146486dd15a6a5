"""Parses an e-mail into its parts, in time and memory that grow in proportion to it."""

import email
import email.policy
import itertools
import re
from collections.abc import Iterator
from email.message import Message

from termchurn.inputs.faults import Fault

MOST_NESTING = 50
MOST_PARTS = 10_000
MOST_HEADER_BYTES = 1_000_000
# The library takes quadratic time to split the parameters of Content-Type and its like.
MOST_CONTENT_HEADER_BYTES = 10_000

# Spaces that a gateway added, where the library would take them for part of a soft line break or an encoding's name.
_PADDING = re.compile(rb"(=|: quoted-printable|: base64)[ \t]+\n", re.IGNORECASE)


class _PlainHeaders(email.policy.Compat32):
    """Headers stay strings. The default policy makes a tree of each, at a cost that grows with its square."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        has_parameters = name.lower() in ("content-type", "content-disposition")
        if len(value) > (limit := MOST_CONTENT_HEADER_BYTES if has_parameters else MOST_HEADER_BYTES):
            raise Fault(f"a header of this message is over the limit of {limit:,} bytes. Shorten it.")
        return name, value.replace("\r", "").replace("\n", "")

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


class _Part(Message):
    """Limits the number and depth of parts. Each takes memory, and each line is tested against all outer parts."""

    depth = 0
    # Numbers the parts of the whole message.
    numbers: Iterator[int] | None = None

    def attach(self, payload: "_Part") -> None:  # type: ignore[override]
        payload.depth = self.depth + 1
        payload.numbers = self.numbers = self.numbers or itertools.count(1)
        if next(self.numbers) > MOST_PARTS:
            raise Fault(f"this message's parts are over the limit of {MOST_PARTS:,}. Split it.")
        if payload.depth > MOST_NESTING:
            raise Fault(f"this message's parts nest over the limit of {MOST_NESTING} deep. Remove the inner ones.")
        super().attach(payload)


def parse_message(data: bytes) -> Message:
    data = _PADDING.sub(rb"\1\n", data.removeprefix(b"\xef\xbb\xbf").lstrip())
    try:
        message = email.message_from_bytes(data, _Part, policy=_PlainHeaders())
    except (ValueError, LookupError, TypeError) as problem:
        raise broken_structure(problem) from None
    if not message.keys():
        raise Fault("this is not an e-mail, since it has no headers. Check --format.")
    return message


def broken_structure(problem: object) -> Fault:
    return Fault(f"this message's structure is broken ({problem}). Fix the file, and run again.")
