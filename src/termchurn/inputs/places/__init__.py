"""Where files lie: on disk, in an object store or on the web."""

import base64
import os
import re
import time
from contextlib import suppress
from pathlib import Path

from termchurn.inputs.files import InputFile

# Some file systems keep times to two seconds. A newer file could change again and keep its time.
SETTLING_NANOSECONDS = 2_000_000_000
# What is shown of an address whose password cannot be told from its host and path.
WITHHELD = "…"

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+]+://")
_PARTS = re.compile(r"(?P<scheme>.*?://|(?i:https?):/)(?P<login>[^/?#]*@)?(?P<host>[^/?#]*)(?P<rest>.*)", re.DOTALL)
_HOST = re.compile(r"(\[.*\]|[^:]*)(:\d*)?")
_SURE_HOST = re.compile(r"(localhost|\[.*\]|[\w-]+(\.[\w-]+)+)(:\d+)?")


def is_url(name: object) -> bool:
    return isinstance(name, str) and _URL.match(name) is not None


def is_web(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


def location(name: str) -> Path | str:
    """What to give `gather` for a name from a command line. A `Path` would fold a URL's slashes."""
    return name if is_url(name) else Path(name)


def public_name(name: str) -> str:
    """The name as it may be shown and stored: an address loses its login, its query and its session's id."""
    if not (parts := _PARTS.fullmatch(name)):
        return name
    scheme, login, host, rest = parts.groups()
    is_http = "http" in scheme.lower()
    # A password with a bare `/`, `?` or `#` ends the host early, and leaves its `@` in what seems to be the path.
    may_be_login = (login or ":" in host or is_http) and "@" in re.sub(r"\?[\w.-]+=.*", "", rest)
    if not _HOST.fullmatch(host) or (may_be_login and not _SURE_HOST.fullmatch(host)):
        return scheme + WITHHELD
    # In an object store, a `?` may be a glob's.
    return scheme + host + re.split(r"[?#]|;\w+=" if is_http else r"\?[\w-]+=", rest)[0]


def address_key() -> str:
    """The key that encrypts secret addresses in a job's file. It passes to the ranks only in their environment."""
    return os.environ.setdefault("TERMCHURN_SECRET_KEY", base64.urlsafe_b64encode(os.urandom(32)).decode())


def version_of(file: InputFile) -> str | None:
    """A string that changes whenever the file's content does, or None if there is none. Call it before reading."""
    if is_url(file.path):
        return file.version and f"{file.version} {file.copies}"
    with suppress(OSError):
        status = os.stat(file.path)  # noqa: PTH116 (pathlib takes a second over 100,000 files)
        if status.st_ctime_ns < time.time_ns() - SETTLING_NANOSECONDS:
            return f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns} {file.copies}"
    return None
