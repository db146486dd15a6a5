"""Connects a command to Prefect: to the configured server, or to one on loopback that ends with this process."""

import fcntl
import os
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx

from termchurn.cache import cache_folder
from termchurn.errors import TermchurnError, TransientError
from termchurn.flows.configuration import WITHOUT_PREFECT, configured_server, make_home, prefect_settings
from termchurn.pipeline.launcher import WATCHDOG

HOST, USUAL_PORT = "127.0.0.1", 4200
SECONDS_TO_ANSWER, SECONDS_TO_START, SECONDS_TO_END = 15, 600, 30

# `python -m prefect`, but the collector does not visit the server's many lasting objects again and again as it loads.
SELDOM_COLLECTING = "import gc, runpy; gc.set_threshold(200_000); runpy.run_module('prefect', run_name='__main__')"
PREFECT = [sys.executable, "-P", "-c", SELDOM_COLLECTING]

# One run needs no UI or block types, which take seconds to set up, and must not act on the user's other deployments.
SERVICES = "SCHEDULER LATE_RUNS TRIGGERS FOREMAN CANCELLATION_CLEANUP PAUSE_EXPIRATIONS REPOSSESSOR CLEANUP_RECONCILER"
NEEDLESS = ["UI_ENABLED", "REGISTER_BLOCKS_ON_START", "MEMOIZE_BLOCK_AUTO_REGISTRATION"]
NEEDLESS += [f"SERVICES_{service}_ENABLED" for service in SERVICES.split()]


@dataclass(frozen=True)
class OwnServer:
    """`random_login` is its `user:password`, unless the user has set one."""

    address: str
    random_login: str | None


@contextmanager
def connected(temporary: bool) -> Iterator[OwnServer | None]:
    """Explains the server's failures, and gives the server if it is this command's own."""
    url = configured_server()
    try:
        if url:
            _greet()
            yield None
        else:
            with own_server(temporary) as server:
                yield server
    except (httpx.HTTPError, httpx.InvalidURL) as problem:
        cause = str(problem).partition("\n")[0] or type(problem).__name__
        message = f"Cannot use the Prefect server at {url or HOST} ({cause}). Start it, check PREFECT_API_URL and your "
        # A URL may hold a password.
        raise TransientError(re.sub("//[^/@ ]*@", "//", message) + f"Prefect profile, {WITHOUT_PREFECT}") from None


def _greet() -> None:
    """Fail soon. Prefect would try a silent server for minutes."""
    from prefect import get_client
    from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

    with temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}):
        get_client(sync_client=True, httpx_settings={"timeout": SECONDS_TO_ANSWER}).hello()


@contextmanager
def own_server(temporary: bool) -> Iterator[OwnServer]:
    """`prefect server start`, with Prefect pointed at it. A `temporary` one only keeps records."""
    make_home()
    cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    # Whoever can call the API can start commands as this user. Nobody logs in to a temporary server.
    chosen_login = None if temporary else _configured_login()
    login = chosen_login or f"termchurn:{secrets.token_urlsafe(18)}"
    with ExitStack() as stack, (cache_folder() / "prefect-server.lock").open("a") as lock:
        # Two servers that start at once may pick one port, and break a new database.
        fcntl.flock(lock, fcntl.LOCK_EX)
        port = _free_port(0 if temporary else USUAL_PORT)
        address = f"http://{HOST}:{port}"
        os.environ["no_proxy"] = f"{HOST},{os.environ.get('no_proxy') or os.environ.get('NO_PROXY', '')}"
        settings = dict.fromkeys(NEEDLESS if temporary else (), "false")
        settings["API_AUTH_STRING"] = login
        # By default any web page could call the API.
        settings |= {"CORS_ALLOWED_ORIGINS": address, "UI_API_URL": "/api", "API_BASE_PATH": "/api"}
        # By default the UI is unpacked into the installed package, which may be read-only.
        variables = {"PREFECT_SERVER_UI_STATIC_DIRECTORY": str(cache_folder() / "prefect-ui"), **os.environ}
        variables |= {f"PREFECT_SERVER_{name}": value for name, value in settings.items()}
        command = [*PREFECT, "server", "start", "--host", HOST, "--port", str(port)]
        output = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
        # Out of Ctrl-C's reach, since it must still record how the run ended.
        start = partial(subprocess.Popen, stdout=output, stderr=output, start_new_session=True)
        server = start(command, env=variables, stdin=subprocess.DEVNULL, umask=0o077)
        stack.callback(_wait_or_kill, server)
        # Leaving closes the watchdog's input, and so asks the server to end.
        stack.enter_context(start([*WATCHDOG, str(server.pid)], stdin=subprocess.PIPE))

        # Prefect loads here while the server does.
        prefect_settings()
        from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

        if not _comes_up(server, address):
            output.seek(0)
            cause = [f"no answer at {address}", *re.findall(r"^[\w.]*(?:Error|Exception)\b.*", output.read(), re.M)][-1]
            raise TermchurnError(
                f"Prefect's server did not start ({cause}). Set PREFECT_HOME to a new folder, {WITHOUT_PREFECT}"
            )
        lock.close()
        with temporary_settings({PREFECT_API_URL: f"{address}/api", PREFECT_API_AUTH_STRING: login}):
            yield OwnServer(address, None if chosen_login else login)


def _configured_login() -> str | None:
    settings = prefect_settings()
    login = settings.server.api.auth_string or settings.api.auth_string
    return login.get_secret_value() if login else None


def _comes_up(server: subprocess.Popen[Any], address: str) -> bool:
    deadline = time.monotonic() + SECONDS_TO_START
    with httpx.Client(trust_env=False) as client:
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                return bool(client.get(f"{address}/api/health"))
            time.sleep(0.05)
    return False


def _wait_or_kill(server: subprocess.Popen[Any]) -> None:
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        server.wait(SECONDS_TO_END)
    server.kill()


def _free_port(wanted: int) -> int:
    try:
        with socket.create_server((HOST, wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        return _free_port(0)
