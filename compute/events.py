"""How ranks talk to the process that launched them: marked JSON lines on standard output, which launchers forward."""

import json
import logging
import os
from typing import Any

MARK = "@termchurn "

# Launchers may mix the ranks' lines where they are over a kilobyte, and JSON may spend 12 bytes on a character.
TEXT_PER_LINE = 70


def emit(kind: str, **details: Any) -> None:
    os.write(1, f"{MARK}{json.dumps({'kind': kind, **details})}\n".encode())


def emit_text(kind: str, rank: int, text: str, **details: Any) -> None:
    """Send text of any length, as `more` events that the last one completes."""
    while len(text) > TEXT_PER_LINE:
        emit("more", rank=rank, text=text[:TEXT_PER_LINE])
        text = text[TEXT_PER_LINE:]
    emit(kind, rank=rank, text=text, **details)


def progress(stage: str, done: int, total: int) -> None:
    emit("progress", stage=stage, done=done, total=total)


def parse(line: str) -> dict[str, Any] | None:
    """The event on a line of a launcher's output, if there is one. Launchers may put a rank's number in front."""
    _, _, event = line.partition(MARK)
    try:
        return dict(json.loads(event))
    except ValueError:
        return None


class LogForwarder(logging.Handler):
    def __init__(self, rank: int) -> None:
        super().__init__()
        self.rank = rank

    def emit(self, record: logging.LogRecord) -> None:
        emit_text("log", self.rank, record.getMessage(), level=record.levelno)
