"""Lists and streams what lies behind a URL. The clients retry requests; a reply that is cut is resumed here."""

import contextlib
import importlib
import io
from collections.abc import Iterator
from typing import Any

from termchurn.errors import TermchurnError, TransientError
from termchurn.escaping import printable
from termchurn.inputs.faults import Fault
from termchurn.inputs.files import InputFile
from termchurn.inputs.places import WITHHELD, is_web, public_name

TRIES = 5
# The first read after a seek is small, as it may be for a header. Each later read may be twice as large.
_FIRST_READ_BYTES = 1 << 18


class Changed(Exception):
    """The object is no longer the version that was listed."""


def _service(url: str) -> Any:
    """A module with `files(url)` and `opened(file, position)`."""
    return importlib.import_module(f"termchurn.inputs.places.{'web' if is_web(url) else 'object_stores'}")


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Changed:
        raise TransientError(printable(f"{name} changed while it was being read. Run again.")) from None
    except (Fault, TermchurnError):
        raise
    except Exception as problem:
        # A client's own message would quote the address, with its secrets.
        cause = problem if type(problem) is ConnectionError else type(problem).__name__
        raise TransientError(printable(f"Cannot fetch {name} ({cause}). Check the connection.")) from None


def objects_at(url: str) -> tuple[str, list[InputFile]]:
    """The name of the object or folder that the URL starts with, and the objects that it stands for."""
    if (name := public_name(url)).endswith(f"/{WITHHELD}"):
        raise Fault("its host is not clear. In a login or a path, write / as %2F, ? as %3F, # as %23 and @ as %40.")
    with _explained(name):
        return _service(url).files(url)


class Download(io.RawIOBase):
    """A remote object as a file. If it ends before its listed size, reading raises an error."""

    _body: Any = None
    _reach = _FIRST_READ_BYTES

    def __init__(self, file: InputFile) -> None:
        self._file, self._service, self._position = file, _service(file.path), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.has_ranges

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self._file.size)[whence]) < 0:
            raise OSError("a position before the file's start")
        if position != self._position:
            self._hang_up()
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if 0 < self._file.size <= self._position:
            return 0
        with _explained(self._file.name):
            for _ in range(TRIES):
                self._body = self._body or self._service.opened(self._file, self._position)
                with contextlib.suppress(*self._service.CUT_SHORT):
                    size = self._body.readinto(memoryview(buffer)[: self._reach])
                    if size or self._position >= self._file.size:
                        self._position, self._reach = self._position + size, max(self._reach, 2 * size)
                        return size
                self._hang_up()
            raise ConnectionError(f"{TRIES} replies in a row ended at byte {self._position:,}")

    def _hang_up(self) -> None:
        if self._body:
            self._body.close()
        self._body, self._reach = None, _FIRST_READ_BYTES

    def close(self) -> None:
        self._hang_up()
        super().close()
