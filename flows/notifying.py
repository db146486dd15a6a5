"""Sends a message through Apprise. Its URLs are secrets, so they stay in the environment, and no message quotes one."""

import hashlib
import logging
import os
import re
from dataclasses import dataclass, field
from typing import Any

from termchurn.errors import UsageError
from termchurn.escaping import printable

VARIABLE = "TERMCHURN_NOTIFY"
SECONDS_TO_SEND = 60

# Apprise escapes HTML and Markdown for each service, but chat services would still ring for @everyone.
MENTION = re.compile(r"(?<!\w)@(?=[\w&!])")
WORD_JOINER = "\u2060"


@dataclass(frozen=True)
class Recipient:
    """`key` stands for the URL in the store, and `name` in messages."""

    key: str
    name: str
    service: Any = field(repr=False)

    def send(self, title: str, lines: list[str]) -> str | None:
        """Send plain text. Return why that failed, if it did."""
        title, *lines = (MENTION.sub(f"@{WORD_JOINER}", printable(line)) for line in (title, *lines))
        result = self.service.notify("\n".join(lines), title, body_format="text", timeout=SECONDS_TO_SEND)
        if result:
            return None
        # Apprise's own words may hold parts of the URL.
        status = re.search(r"error=(\d{3})\b", " ".join(entry.message for entry in result.logs()))
        return f"HTTP status {status[1]}" if status else "it could not be reached, or refused the message"


def recipients() -> list[Recipient]:
    return [_recipient(url, number) for number, url in enumerate(os.environ.get(VARIABLE, "").split(), 1)]


def _recipient(url: str, number: int) -> Recipient:
    import apprise

    apprise_log = logging.getLogger("apprise")
    apprise_log.propagate, apprise_log.handlers = False, [logging.NullHandler()]
    if not (service := apprise.Apprise()).add(url):
        raise UsageError(
            f"Apprise cannot use URL {number} of --notify or {VARIABLE}, which is not shown since it is a secret. "
            "Give one such as slack://TOKEN/CHANNEL, mailtos://USER:PASSWORD@DOMAIN or, for a webhook, jsons://HOST/PATH."
        )
    for plugin in service:
        # By default a message that is too long is sent whole, and the service refuses it.
        if plugin.overflow_mode == apprise.OverflowMode.UPSTREAM:
            plugin.overflow_mode = apprise.OverflowMode.SPLIT
        # These render Markdown even in a plain message, so Apprise must escape it.
        if plugin.service_name in ("Discord", "Guilded"):
            plugin.notify_format = apprise.NotifyFormat.MARKDOWN
    key = hashlib.scrypt(os.fsencode(url), salt=b"termchurn", n=1 << 14, r=8, p=1, dklen=8).hex()
    return Recipient(key, f"URL {number} of --notify ({service[0].service_name})", service)
