"""Where files lie: on disk, in an object store or on the web."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from termchurn.inputs.files import InputFile

# Some file systems keep times to two seconds. A file so new could change again with no sign of it.
SETTLING_NANOSECONDS = 2_000_000_000

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+]+://")
_LOGIN = re.compile(r"(?<=://)[^/]*@")


def is_url(name: object) -> bool:
    return isinstance(name, str) and _URL.match(name) is not None


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def location(name: str) -> Path | str:
    """What to give `gather` for a name from a command line. A `Path` would fold a URL's slashes."""
    return name if is_url(name) else Path(name)


def public_name(name: str) -> str:
    """The name as it may be shown and stored: a URL loses its login, and a web address its query too."""
    if not is_url(name):
        return name
    name = _LOGIN.sub("", name, count=1)
    return re.split("[?#]", name)[0] if is_web(name) else name


def version_of(file: InputFile) -> str | None:
    """What will differ once the file's content does, or None if nothing is sure to. Ask before reading the file."""
    if is_url(file.path):
        return file.version
    with suppress(OSError):
        status = os.stat(file.path)  # noqa: PTH116 (pathlib takes a second over 100,000 files)
        if status.st_ctime_ns < time.time_ns() - SETTLING_NANOSECONDS:
            return f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
    return None
