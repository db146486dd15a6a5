"""Messages on standard error. They may quote a corpus, whose control characters must not reach the terminal."""

import logging
import re
import sys

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line, with each control character as its escape."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def notice(message: str) -> None:
    # While progress bars are shown, `sys.stderr` is what prints above them.
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


class NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())
