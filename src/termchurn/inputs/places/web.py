"""HTTP and HTTPS, through Requests. A folder is an index page, whose links are its files."""

import functools
import hashlib
import logging
import netrc
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from email.utils import parsedate_to_datetime
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import lxml.html
import requests
import urllib3
from cryptography.fernet import Fernet
from fsspec.utils import glob_translate

from termchurn.errors import InputError
from termchurn.formats import FORMATS
from termchurn.inputs.faults import Fault
from termchurn.inputs.files import InputFile
from termchurn.inputs.places import SETTLING_NANOSECONDS, address_key, public_name
from termchurn.inputs.places.remote import TRIES, Changed

CUT_SHORT = (urllib3.exceptions.HTTPError,)
RETRY = urllib3.Retry(
    TRIES - 1, backoff_factor=1, status_forcelist=(408, 429, 500, 502, 503, 504), raise_on_status=False
)

_TIMEOUT_SECONDS = 60
_DEEPEST_FOLDER = 16
_MOST_INDEX_BYTES = 1 << 26
_NEXT_PAGE = re.compile(r"\W*(next|more|older)( page| files)?\W*|\s*[›»>→]+\s*", re.IGNORECASE)
_SORTING = re.compile(r"(^|[&;])(C=[NMSD]|sort=|order=)")
# The parameters of a signature, which differ each time that a server redirects to the same object.
_SIGNATURE = re.compile(r"\b(X-Amz-[\w-]+|X-Goog-[\w-]+|Expires|Signature|Policy|sig|s[et]|sk[et]|jwt)=[^&]*")

# urllib3 logs each request with its query.
for name in "connectionpool", "connection", "util.retry":
    logging.getLogger(f"urllib3.{name}").disabled = True


def _log_in(request: requests.PreparedRequest) -> requests.PreparedRequest:
    """Add the login from the URL, or else the host's from netrc. Requests would send `default` to any host."""
    login = requests.utils.get_auth_from_url(str(request.url))
    path = os.environ.get("NETRC") or os.path.expanduser("~/.netrc")  # noqa: PTH111
    try:
        hosts = netrc.netrc(path).hosts if not any(login) and os.path.isfile(path) else {}  # noqa: PTH113
    except netrc.NetrcParseError:
        # The parser's own message would quote the file.
        raise Fault(f"{path} is not a valid netrc file. Fix it, and run again.") from None
    if (host := str(urlsplit(str(request.url)).hostname)) in hosts and host != "default":
        login = hosts[host][0], hosts[host][2]
    return requests.auth.HTTPBasicAuth(*map(str.encode, login))(request) if any(login) else request


class _Session(requests.Session):
    def rebuild_auth(self, request: requests.PreparedRequest, response: requests.Response) -> None:
        if self.should_strip_auth(str(response.request.url), str(request.url)):
            request.headers.pop("Authorization", None)
            _log_in(request)


@functools.cache
def _session() -> _Session:
    session = _Session()
    # Offsets count the file's own bytes, so the server must not compress it on the way.
    session.auth, session.headers["Accept-Encoding"] = _log_in, "identity"
    session.verify = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR") or True
    for scheme in "http://", "https://":
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=RETRY))
    return session


def _reply(method: str, url: str, position: int = 0) -> requests.Response:
    try:
        headers = {"Range": f"bytes={position}-"} if position else {}
        reply = _session().request(method, url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS)
    except (ValueError, requests.TooManyRedirects):
        raise Fault("the address is not valid, or its redirects never end. Check it.") from None
    status = f"HTTP {reply.status_code} {reply.reason}"
    if reply.status_code in RETRY.status_forcelist:
        raise ConnectionError(status)
    if reply.status_code >= 300 and method == "HEAD":
        # An address that was signed for GET refuses HEAD, and so do some servers.
        return _reply("GET", url)
    if reply.status_code in (401, 403):
        raise Fault(f"access is denied ({status}). Put the login in ~/.netrc.")
    if reply.status_code >= 300:
        raise Fault(f"there is no such object or folder ({status}). Check the address.")
    if _is_page(reply) and _stem(reply.url) != _stem(url):
        raise Fault("it redirects to another web page, perhaps a login. Log in, or give that page's own address.")
    return reply


def _head(url: str) -> requests.Response:
    with _reply("HEAD", url) as reply:
        return reply


def _is_page(reply: requests.Response) -> bool:
    return "html" in reply.headers.get("content-type", "")


def _stem(url: str) -> str:
    return re.sub(r"(/index)?\.html?$|/$", "", unquote(urlsplit(url).path)).rpartition("/")[2]


def files(url: str) -> tuple[str, list[InputFile]]:
    parts = urlsplit(url)
    if "*" in parts.path:
        folder = parts.path.partition("*")[0].rpartition("/")[0]
        pattern = unquote(parts.path[len(folder) :]).strip("/").split("/")
    elif _is_page(reply := _head(url)) and urlsplit(reply.url).path.endswith("/"):
        folder, pattern = parts.path.rstrip("/"), ["**"]
    else:
        return public_name(url), [_file(url, reply)]
    index = parts._replace(path=f"{folder}/").geturl()
    if not (urls := list(_linked(index, pattern, []))):
        raise Fault("there is no such object: its index links to no file that matches. Check the address.")
    with ThreadPoolExecutor(4) as pool:
        return public_name(index), list(map(_file, urls, pool.map(_head, urls)))


def _linked(index: str, pattern: list[str], above: list[str]) -> Iterator[str]:
    """The files under an index page that match a glob's steps, or lie in a folder that does."""
    if len(above) > _DEEPEST_FOLDER:
        raise Fault(f"its folders are over {_DEEPEST_FOLDER} deep, so they may link in a circle. Give a glob.")
    for name, link in _links(index).items():
        steps = [*above, *unquote(name).rstrip("/").split("/")]
        wanted = pattern[: len(steps)] if name.endswith("/") else pattern
        is_match = re.match(glob_translate("/".join([*wanted, "**"])), "/".join(steps) + "/")
        if not name.endswith("/"):
            yield from [link] if is_match else []
        elif is_match or "**" in wanted:
            yield from _linked(link, pattern, steps)


def _links(index: str) -> dict[str, str]:
    """What all the pages of an index link to in its folder, by name."""
    folder, pages, links, room = public_name(index), [index], dict[str, str](), _MOST_INDEX_BYTES
    for page in pages:
        with _reply("GET", page) as reply:
            content = reply.raw.read(room + 1, decode_content=True)
        if (room := room - len(content) - 10_000) < 0:
            raise Fault("its index is too large. Name the files.")
        targets = [(link["url"], rel == "next") for rel, link in reply.links.items()]
        for anchor in lxml.html.document_fromstring(content + b"<p>", lxml.html.HTMLParser(encoding="utf-8")).xpath(
            "//a[@href] | //link[@rel='next'][@href]"
        ):
            target, text = anchor.get("href"), anchor.text_content().strip()
            is_number = text.isdecimal() and text != unquote(target).strip("./").rpartition("/")[2]
            is_next = "next" in anchor.get("rel", "") or is_number or _NEXT_PAGE.fullmatch(text)
            targets.append((target, bool(is_next) and text.strip("/") != target.strip("/")))
        for target, is_next in targets:
            link = urldefrag(urljoin(page, target)).url
            name, query = public_name(link).removeprefix(folder), urlsplit(link).query
            if is_next or (not name and query and not _SORTING.search(query)):
                if urlsplit(link).hostname != urlsplit(index).hostname:
                    raise Fault("its index continues on another host. Name the files.")
                pages += [link] if link not in pages else []
            elif name and public_name(link).startswith(folder):
                links.setdefault(name, link)
    return {name: link for name, link in sorted(links.items()) if link not in pages}


def _file(url: str, reply: requests.Response) -> InputFile:
    name, size = public_name(url), int(reply.headers.get("content-length", 0))
    # An ETag is unique only within one address, so the version also covers the query and the redirect's target.
    place = hashlib.sha256(f"{url.partition('?')[2]} {_SIGNATURE.sub('', reply.url.partition('?')[2])}".encode())
    version = f"{_tag(reply)} {size} {place.hexdigest()[:16]}" if _is_settled(reply) else None
    secret = Fernet(address_key()).encrypt(url.encode()) if url != name else None
    has_ranges = bool(size) and reply.headers.get("accept-ranges") == "bytes"
    return InputFile(name, name, "", size, version, has_ranges=has_ranges, secret_address=secret)


def _tag(reply: requests.Response) -> str:
    target = hashlib.sha256(urlsplit(reply.url).path.encode()).hexdigest()[:16]
    return f"{reply.headers.get('etag') or reply.headers.get('last-modified')} {target}"


def _is_settled(reply: requests.Response) -> bool:
    """Whether the headers identify a version. Last-Modified has whole seconds, so a very recent one does not."""
    try:
        age = parsedate_to_datetime(reply.headers["date"]) - parsedate_to_datetime(reply.headers["last-modified"])
        return "etag" in reply.headers or age.total_seconds() * 1e9 > SETTLING_NANOSECONDS
    except (KeyError, ValueError, TypeError):
        return "etag" in reply.headers


class _Body:
    """A reply's body. It returns bytes as they arrive, so that none are lost if the connection then drops."""

    def __init__(self, reply: requests.Response, unwanted: int, may_be_login: bool) -> None:
        self._reply, self._unwanted, self._may_be_login, self.close = reply, unwanted, may_be_login, reply.close

    def readinto(self, buffer: memoryview) -> int:
        # A server that serves no ranges starts again from the beginning.
        while self._unwanted and (passed := self._reply.raw.read1(min(self._unwanted, len(buffer)))):
            self._unwanted -= len(passed)
        data = self._reply.raw.read1(len(buffer))
        if self._may_be_login and FORMATS["html"].starts(data):
            raise InputError(f"The server sends a web page for {public_name(self._reply.url)}. Check the login.")
        buffer[: len(data)], self._may_be_login = data, False
        return len(data)


def opened(file: InputFile, position: int) -> _Body:
    url = Fernet(address_key()).decrypt(file.secret_address).decode() if file.secret_address else file.path
    reply = _reply("GET", url, position)
    part = re.match(r"bytes (\d+)-\d+/(\d+)?", reply.headers.get("content-range", ""))
    first, size = (int(part[1]), int(part[2] or 0)) if part else (0, int(reply.headers.get("content-length", 0)))
    is_resized = file.size and size and size != file.size
    if is_resized or first > position or (file.version and not file.version.startswith(_tag(reply))):
        raise Changed
    if not (file.size or "content-length" in reply.headers or "transfer-encoding" in reply.headers):
        raise Fault("the server does not say where the file ends, so it could be cut short unseen. Download it first.")
    return _Body(reply, position - first, _is_page(reply) and not position and file.format not in ("", "html", "xml"))
