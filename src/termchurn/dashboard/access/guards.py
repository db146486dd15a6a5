"""Who may ask, and what a browser may do with the answer."""

import base64
import hashlib
import re
import secrets
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from termchurn.dashboard.access.peers import is_owner_or_root

MAX_BODY_BYTES = 1_000_000

# Any port, since a tunnel may change it.
_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)

_PROXY_HEADERS = {"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"}

# The style sheets are behind the token too, so this page brings its own.
_PASSWORD_STYLE = ":root { color-scheme: light dark; font: 1rem/1.5 system-ui; max-width: 34rem; margin: 15vh auto }"
_PASSWORD_PAGE = f"""<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">
<title>Password needed · termchurn</title><style>{_PASSWORD_STYLE}</style>
<h1>This dashboard needs its password</h1>
<p>The password is the token that it was started with. Any user name will do.</p><p><a href="">Try again</a></p>"""

# Plotly adds an empty <style> element and fills it through the CSS object model.
_INLINE_STYLES = " ".join(
    f"'sha256-{base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()}'" for style in ("", _PASSWORD_STYLE)
)
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {_INLINE_STYLES}; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a form's Origin would be null.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache, private",
}


def comes_from_another_site(headers: Headers) -> bool:
    return headers.get("sec-fetch-site") in ("cross-site", "same-site")


class Guard:
    """Checks who asks, and from where, before anything else sees a request. It adds the headers to every answer."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app = app
        self.token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        return await (self._refusal(Request(scope)) or self.app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "")
        # A site that points its own name at this machine has no token, so with one, any name is safe.
        if not self.token and not _LOCAL_HOST.fullmatch(host):
            return _refuse(400, "The Host header must be 127.0.0.1 or localhost. Any other name needs --token.")
        # A proxy that root or the owner runs would lend its user to all who can reach it.
        if not self.token and not _PROXY_HEADERS.isdisjoint(headers):
            return _refuse(403, "This request came through a proxy. Start the dashboard with --token to allow that.")
        if not self.token and not is_owner_or_root(request.scope["client"], request.scope["server"]):
            return _refuse(
                403, "Only the user who started this dashboard may use it. Others need it to have a --token."
            )
        is_own_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        is_followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if not is_own_origin or (comes_from_another_site(headers) and not is_followed_link):
            return _refuse(403, "Pages of another origin may not call this server.")
        if self.token and not secrets.compare_digest(_offered_token(headers), self.token.encode()):
            refusal = _refuse(401, "Send the token as `Authorization: Bearer TOKEN`, or as the password in a browser.")
            if "text/html" in headers.get("accept", ""):
                refusal = HTMLResponse(_PASSWORD_PAGE, 401)
            refusal.headers["WWW-Authenticate"] = 'Basic realm="termchurn"'
            return refusal
        return None


def _refuse(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)


def _offered_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode()
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return b""
