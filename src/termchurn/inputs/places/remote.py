"""Lists and streams what lies behind a URL. A read that fails is taken up again where it stopped."""

import io
import re
import time
from collections.abc import Callable, Generator
from typing import Any, Protocol, TypeVar

from termchurn.errors import InputError, TermchurnError, TransientError
from termchurn.escaping import printable
from termchurn.inputs.faults import Fault
from termchurn.inputs.files import InputFile
from termchurn.inputs.places import is_web, public_name

Result = TypeVar("Result")

# Seconds before each further try. Any progress starts the list again.
PAUSES: tuple[float, ...] = (0.2, 1, 3, 8)


class Changed(Exception):
    """The object is no longer the version that was listed."""


class Service(Protocol):
    """Its methods raise `FileNotFoundError` or `PermissionError` where trying again will not help."""

    credentials: str

    def files(self, url: str) -> tuple[str, list[InputFile]]:
        """The name of the object or folder that the URL spells out, and the objects that it stands for."""

    def can_seek(self, file: InputFile) -> bool: ...

    def chunks(self, file: InputFile, start: int, wanted: int) -> Generator[bytes, None, None]:
        """The object's bytes from `start` on. The reader may stop after the `wanted` first."""


def _service(url: str) -> Service:
    if is_web(url):
        from termchurn.inputs.places.web import web

        return web()
    from termchurn.inputs.places.object_stores import ObjectStore

    return ObjectStore(url)


def _tried(action: Callable[[], Result], name: str, service: Service) -> Result:
    for pause in (*PAUSES, None):
        try:
            return action()
        except FileNotFoundError:
            raise Fault("there is no such object or folder. Check the address.") from None
        except PermissionError as problem:
            raise Fault(f"access is denied ({_cause(problem)}). {service.credentials}") from None
        except Changed:
            raise TransientError(printable(f"{name} changed while it was being read. Run again.")) from None
        except (Fault, TermchurnError):
            raise
        # Each service has its own classes for a connection that failed.
        except Exception as problem:
            cause = _cause(problem)
        if pause is not None:
            time.sleep(pause)
    raise TransientError(printable(f"Cannot fetch {name}, in {len(PAUSES) + 1} tries: {cause}. Check the connection."))


def _cause(problem: Exception) -> str:
    text = re.sub(r"\w+://[^\s'\"]+", lambda url: public_name(url[0]), str(problem))
    return text.partition("\n")[0].rstrip(". ")[:300] or type(problem).__name__


def objects_at(url: str) -> tuple[str, list[InputFile]]:
    service, name = _service(url), public_name(url)
    try:
        return _tried(lambda: service.files(url), name, service)
    except Fault as fault:
        raise InputError(printable(f"Cannot read {name}: {fault}")) from None


class Download(io.RawIOBase):
    """An object as a file. It never ends before the size that was listed."""

    _chunks: Generator[bytes, None, None] | None = None

    def __init__(self, file: InputFile) -> None:
        self._file, self._service = file, _service(file.path)

        # The latest chunk lies just before `_fetched`.
        self._chunk = b""
        self._position = self._fetched = 0
        self._can_seek: bool | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        if self._can_seek is None:
            self._can_seek = _tried(lambda: self._service.can_seek(self._file), self._file.name, self._service)
        return self._can_seek

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (position := offset + (0, self._position, self._file.size)[whence]) < 0:
            raise OSError("a position before the file's start")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if 0 < self._file.size <= self._position:
            return 0
        if not self._fetched - len(self._chunk) <= self._position < self._fetched:
            if self._position != self._fetched:
                self._hang_up()
            self._chunk = _tried(lambda: self._next_chunk(len(buffer)), self._file.name, self._service)
            self._fetched = self._position + len(self._chunk)
        part = memoryview(self._chunk)[len(self._chunk) - (self._fetched - self._position) :][: len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)

    def _next_chunk(self, wanted: int) -> bytes:
        chunks, self._chunks = self._chunks or self._service.chunks(self._file, self._position, wanted), None
        chunk = next(chunks, b"")
        if not chunk and self._position < self._file.size:
            raise ConnectionError(f"the reply ended after {self._position:,} of {self._file.size:,} bytes")
        self._chunks = chunks
        return chunk

    def _hang_up(self) -> None:
        if self._chunks:
            self._chunks.close()
        self._chunks = None

    def close(self) -> None:
        self._hang_up()
        super().close()
