"""Messages on standard error."""

import logging
import sys

from termchurn.escaping import printable_lines


def notice(message: str) -> None:
    # While progress bars are shown, `sys.stderr` is what prints above them.
    print(printable_lines(message), file=sys.stderr)


class NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notice(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())
