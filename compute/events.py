"""How ranks talk to the process that launched them: JSON in marked lines on standard output, which launchers forward.

A launcher may take a kilobyte from each rank in turn, whether or not a line ends there. So all lines have one length,
which divides that, and a longer event takes several.
"""

import json
import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

LINE_BYTES = 128
MARK = "@termchurn"
GOES_ON, ENDS = "+", "."

# Process ids are not unique across hosts.
_START = f"{MARK} {os.urandom(6).hex()} "
_ROOM = LINE_BYTES - len(f"{_START}{ENDS}\n")
_LINE = re.compile(rf"{MARK} (\w+) (.*)([{GOES_ON}{ENDS}])\s*$")


def emit(kind: str, **details: Any) -> None:
    event = json.dumps({"kind": kind, **details})
    for at in range(0, len(event), _ROOM):
        line = _START + event[at : at + _ROOM] + (GOES_ON if at + _ROOM < len(event) else ENDS)
        os.write(1, f"{line:{LINE_BYTES - 1}}\n".encode())


def progress(stage: str, done: int, total: int) -> None:
    emit("progress", stage=stage, done=done, total=total)


def parse(lines: Iterable[str]) -> Iterator[dict[str, Any] | str]:
    """The events in a launcher's output, and its other lines. Launchers may put a rank's number in front."""
    unfinished: dict[str, str] = defaultdict(str)
    for line in lines:
        if not (found := _LINE.search(line)):
            yield line
            continue
        sender, text, ending = found.groups()
        unfinished[sender] += text
        if ending == ENDS:
            event = unfinished.pop(sender)
            try:
                yield dict(json.loads(event))
            except ValueError:
                yield event


class LogForwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        emit("log", text=record.getMessage(), level=record.levelno)
