"""HTTP and HTTPS. A folder is an index page, whose links are its files.

fsspec's own client cannot take up a reply that was cut, and needs a server that serves ranges.
"""

import contextlib
import functools
import hashlib
import logging
import netrc
import os
import re
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from email.utils import parsedate_to_datetime
from urllib.parse import unquote, urljoin, urlsplit

import httpx
from fsspec.utils import glob_translate
from selectolax.lexbor import LexborHTMLParser

from termchurn.inputs.faults import Fault
from termchurn.inputs.files import InputFile
from termchurn.inputs.places import SETTLING_NANOSECONDS, public_name
from termchurn.inputs.places.remote import Changed

_TIMEOUT_SECONDS = 60
_REQUESTS_AT_ONCE = 4
_DEEPEST_FOLDER = 16
_MOST_INDEX_BYTES = 1 << 26

# httpx would log each address, with its login and its query.
_is_own_request = ContextVar("is_own_request", default=False)
logging.getLogger("httpx").addFilter(lambda record: not _is_own_request.get())


class Web:
    credentials = "Put the login in ~/.netrc."

    def __init__(self) -> None:
        # Offsets count the file's own bytes, so the server must not compress it on the way.
        self._client = httpx.Client(
            headers={"Accept-Encoding": "identity"}, follow_redirects=True, timeout=_TIMEOUT_SECONDS
        )

    @contextlib.contextmanager
    def _reply(self, method: str, url: str, headers: dict[str, str] | None = None) -> Iterator[httpx.Response]:
        try:
            with contextlib.closing(self._sent(method, url, headers)) as reply:
                status = f"HTTP {reply.status_code} {reply.reason_phrase}"
                if reply.status_code in (404, 410):
                    raise FileNotFoundError
                if reply.status_code in (401, 403):
                    raise PermissionError(status)
                if reply.status_code in (408, 429) or (reply.is_server_error and reply.status_code != 501):
                    raise ConnectionError(status)
                if not reply.is_success:
                    raise Fault(f"the server answers {status}. Check the address.")
                yield reply
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.TooManyRedirects):
            raise Fault("the address is not valid, or leads in a circle. Check it.") from None

    def _sent(self, method: str, url: str, headers: dict[str, str] | None) -> httpx.Response:
        token = _is_own_request.set(True)
        try:
            request = self._client.build_request(method, url, headers=headers)
            return self._client.send(request, stream=True, auth=_login(url))
        finally:
            _is_own_request.reset(token)

    def _head(self, url: str) -> httpx.Response:
        """An address that was signed for GET refuses HEAD, and so do some servers."""
        with contextlib.suppress(PermissionError, FileNotFoundError, Fault), self._reply("HEAD", url) as reply:
            return reply
        with self._reply("GET", url) as reply:
            return reply

    def files(self, url: str) -> tuple[str, list[InputFile]]:
        if "*" in public_name(url):
            folder = url[: url.rindex("/", 0, re.search(r"\*[^@]*$", url).start()) + 1]  # type: ignore[union-attr]
            urls = list(self._linked(folder, unquote(url[len(folder) :]).rstrip("/").split("/")))
            if not urls:
                raise FileNotFoundError
        else:
            reply = self._head(url)
            if not (reply.url.path.endswith("/") and "html" in reply.headers.get("content-type", "")):
                return public_name(url), [_file(url, reply)]
            folder = url.partition("?")[0].rstrip("/") + "/"
            urls = list(self._linked(folder, []))
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            return public_name(folder), list(map(_file, urls, pool.map(self._head, urls)))

    def _linked(self, folder: str, steps: list[str], above: str = "") -> Iterator[str]:
        """The files under an index page that match a glob's steps, or lie in a folder that does."""
        if above.count("/") > _DEEPEST_FOLDER:
            raise Fault(f"its folders are over {_DEEPEST_FOLDER} deep, so they may link in a circle. Give a glob.")
        for link in self._links(folder):
            path = above + unquote(link[len(folder) :])
            parts = path.rstrip("/").split("/")
            is_match = not steps or any(_matches(steps, parts[:end]) for end in range(1, len(parts) + 1))
            if not link.endswith("/"):
                yield from [link] * is_match
            elif is_match or "**" in steps or _matches(steps[: len(parts)], parts):
                yield from self._linked(link, steps, path)

    def _links(self, folder: str) -> list[str]:
        page = bytearray()
        with self._reply("GET", folder) as reply:
            for chunk in reply.iter_bytes():
                page += chunk
                if len(page) > _MOST_INDEX_BYTES:
                    raise Fault("its index page is too large. Name the files.")
        targets = (anchor.attributes["href"] or "" for anchor in LexborHTMLParser(bytes(page)).css("a[href]"))
        links = {urljoin(folder, target.partition("#")[0]) for target in targets}
        return sorted(link for link in links if link.startswith(folder) and link != folder and "?" not in link)

    def can_seek(self, file: InputFile) -> bool:
        if not file.size:
            return False
        with self._reply("GET", file.path, {"Range": "bytes=0-0"}) as reply:
            return reply.status_code == httpx.codes.PARTIAL_CONTENT

    def chunks(self, file: InputFile, start: int, wanted: int) -> Generator[bytes, None, None]:
        with self._reply("GET", file.path, {"Range": f"bytes={start}-"} if start else None) as reply:
            part = re.match(r"bytes (\d+)-\d+/(\d+)?", reply.headers.get("content-range", ""))
            first, size = (int(part[1]), int(part[2] or 0)) if part else (0, _size(reply))
            if (file.size and size and size != file.size) or file.version not in (
                None,
                _version(file.path, reply, file.size),
            ):
                raise Changed
            if first > start:
                raise ConnectionError("the server sent another part of the file")
            if not (file.size or "content-length" in reply.headers or "transfer-encoding" in reply.headers):
                raise Fault("the server does not say where the file ends, so a cut would go unseen. Download it first.")
            # A server that serves no ranges starts again from the beginning.
            unwanted = start - first
            for chunk in reply.iter_raw():
                if len(chunk) > unwanted:
                    yield chunk[unwanted:]
                unwanted = max(0, unwanted - len(chunk))
            if unwanted:
                raise Changed


@functools.cache
def web() -> Web:
    return Web()


def _login(url: str) -> httpx.Auth | None:
    path = os.environ.get("NETRC") or os.path.expanduser("~/.netrc")  # noqa: PTH111
    if "@" in urlsplit(url).netloc or not os.path.isfile(path):  # noqa: PTH113
        return None
    try:
        return httpx.NetRCAuth(path)
    except netrc.NetrcParseError:
        # The parser's own message would quote the file.
        raise Fault(f"{path} is not a valid netrc file. Mend it.") from None


def _matches(steps: list[str], parts: list[str]) -> bool:
    return re.match(glob_translate("/".join(steps)), "/".join(parts)) is not None


def _size(reply: httpx.Response) -> int:
    """0 where the server does not say."""
    length = reply.headers.get("content-length", "")
    return int(length) if length.isdecimal() else 0


def _file(url: str, reply: httpx.Response) -> InputFile:
    size = _size(reply)
    return InputFile(url, public_name(url), "", size, _version(url, reply, size) if _is_settled(reply) else None)


def _version(url: str, reply: httpx.Response, size: int) -> str | None:
    """The query is part of it, since the file's name leaves that out."""
    tag = reply.headers.get("etag") or reply.headers.get("last-modified")
    return tag and f"{tag} {size} {hashlib.sha256(urlsplit(url).query.encode()).hexdigest()[:16]}"


def _is_settled(reply: httpx.Response) -> bool:
    """A time in whole seconds says nothing of a file that was written just now."""
    if "etag" in reply.headers:
        return True
    try:
        age = parsedate_to_datetime(reply.headers["date"]) - parsedate_to_datetime(reply.headers["last-modified"])
    except (KeyError, ValueError, TypeError):
        return False
    return age.total_seconds() * 1e9 > SETTLING_NANOSECONDS
