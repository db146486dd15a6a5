"""Starts a Prefect server on loopback, and sees that it does not outlive this process."""

import os
import socket
import subprocess
import sys
import tempfile
from http.client import HTTPConnection, HTTPException
from typing import Self

from termchurn.errors import TermchurnError
from termchurn.flows.configuration import prefect_home

HOST = "127.0.0.1"
USUAL_PORT = 4200
SECONDS_TO_START = 600
SECONDS_TO_END = 30

# One run needs no UI, automations or block types, which together take seconds to set up.
FOR_ONE_RUN = {
    "PREFECT__SERVER_EPHEMERAL": "1",
    "PREFECT_SERVER_SERVICES_TRIGGERS_ENABLED": "false",
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
}


class LocalServer:
    """Entering starts the server and points Prefect at it. Import Prefect after that, while the server loads.

    It keeps its records where `prefect server start` does. A `temporary` one has no UI and no scheduler.
    """

    def __init__(self, temporary: bool) -> None:
        self._temporary = temporary

    def __enter__(self) -> Self:
        self._output = tempfile.TemporaryFile("w+", errors="replace")
        # Bound here, so that the address is known at once and no one else can take it.
        with _listener(0 if self._temporary else USUAL_PORT) as listener:
            self._port = listener.getsockname()[1]
            self.address = f"http://{HOST}:{self._port}"
            os.environ["PREFECT_API_URL"] = f"{self.address}/api"
            os.environ["no_proxy"] = f"{HOST},{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "termchurn.flows.server_process", str(listener.fileno())],
                env={
                    # By default the UI is unpacked into the installed package, which may be read-only.
                    "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(prefect_home() / "ui"),
                    **os.environ,
                    **(FOR_ONE_RUN if self._temporary else {}),
                    # By default any web page could call the API, and so start commands on this machine.
                    "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": self.address,
                    "PREFECT_SERVER_UI_API_URL": "/api",
                    "PREFECT_SERVER_API_BASE_PATH": "/api",
                    "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
                },
                stdin=subprocess.PIPE,
                stdout=self._output,
                stderr=subprocess.STDOUT,
                pass_fds=[listener.fileno()],
                # Out of Ctrl-C's reach, since it must still record how the run ended.
                start_new_session=True,
            )
        return self

    def wait(self) -> None:
        """Return when the server answers. Until then, the request waits in the socket's queue."""
        connection = HTTPConnection(HOST, self._port, timeout=SECONDS_TO_START)
        try:
            connection.request("GET", "/api/health")
            connection.getresponse().read()
        except (OSError, HTTPException) as problem:
            self._end()
            self._output.seek(0)
            last_words = [line for line in self._output.read().splitlines() if line.strip()][-1:] or [str(problem)]
            raise TermchurnError(
                f"Prefect's server did not start ({last_words[0]}). Set PREFECT_HOME to a new folder, "
                "or do without Prefect: termchurn run --no-prefect."
            ) from None
        finally:
            connection.close()

    def __exit__(self, *problem: object) -> None:
        with self._output:
            self._end()

    def _end(self) -> None:
        """The server ends when its standard input closes, which also happens if this process is killed."""
        if self._process.returncode is None:
            try:
                self._process.communicate(timeout=SECONDS_TO_END)
            except (subprocess.TimeoutExpired, KeyboardInterrupt):
                self._process.kill()
                self._process.wait()


def _listener(wanted_port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, wanted_port))
    except OSError:
        return socket.create_server((HOST, 0))
