"""The listening socket, and uvicorn on it."""

import errno
import socket

import uvicorn

from termchurn.errors import UsageError

LOOPBACK = "127.0.0.1"


class Server:
    """Binds at once, so that a taken port is a message and port 0 has a number to print."""

    def __init__(self, store: str, host: str, port: int, token: str | None, seconds: float, memory: int) -> None:
        host = LOOPBACK if host == "localhost" else host
        if host != LOOPBACK and not token:
            raise UsageError(
                f"--host {host} could open the corpus to other machines, so it needs a token. "
                "Set TERMCHURN_TOKEN, or give --token, to a long random secret."
            )
        if token and not all("!" <= character <= "~" for character in token):
            raise UsageError("The token travels in an HTTP header, so it must be printable ASCII without spaces.")
        self._socket = _listen(host, port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}/"
        # Imported only now, since it takes a second and the refusals above need none of it.
        from termchurn.dashboard.access.guards import Guard
        from termchurn.dashboard.app import create_app

        # No access log: addresses hold what people search for.
        config = uvicorn.Config(
            Guard(create_app(store, seconds, memory), token or None),
            # Without a token, the client's address says who it is, so no header may replace that.
            proxy_headers=bool(token),
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=15,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        with self._socket:
            self._uvicorn.run([self._socket])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as problem:
        remedy = "--port" if problem.errno in (errno.EADDRINUSE, errno.EACCES) else "--host"
        cause = (problem.strerror or str(problem)).split(" (while")[0]
        raise UsageError(f"Cannot listen on {host} port {port}: {cause}. Give another {remedy}.") from None
    # Connections inherit this. Without it, each answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
