"""Connects a command to Prefect: to the configured server, or to one of its own."""

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from termchurn.compute.lifetime import loading
from termchurn.errors import TermchurnError, TransientError, UsageError
from termchurn.flows.configuration import configured_server, prefect_home
from termchurn.flows.local_server import LocalServer

SECONDS_TO_ANSWER = 15


@contextmanager
def connected(temporary: bool) -> Iterator[LocalServer | None]:
    """Import Prefect, once in a process, and explain its server's failures. Gives the server if it is starting one."""
    url = configured_server()
    # Prefect makes only the last folder of the path. It can do without one if its server is elsewhere.
    with suppress(OSError):
        prefect_home().mkdir(mode=0o700, parents=True, exist_ok=True)
    with nullcontext() if url else LocalServer(temporary) as own_server:
        _import_flow()
        import httpx

        try:
            yield own_server
        except (httpx.HTTPError, httpx.InvalidURL) as problem:
            raise _unusable(url, problem) from None


def wait_for_server(own_server: LocalServer | None) -> None:
    """Return when the server answers, or fail soon. Prefect would try a silent one for minutes."""
    from prefect.client.orchestration import get_client
    from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, temporary_settings

    if own_server:
        own_server.wait()
        return
    with (
        temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
        get_client(sync_client=True, httpx_settings={"timeout": SECONDS_TO_ANSWER}) as client,
    ):
        client.hello()


def _import_flow() -> None:
    try:
        with loading():
            importlib.import_module("termchurn.flows.analysis")
    except (ValueError, OSError) as problem:
        raise UsageError(
            f"Prefect cannot load its settings ({' '.join(str(problem).split())}). "
            "Mend them, or do without Prefect: termchurn run --no-prefect."
        ) from None


def _unusable(url: str | None, problem: Exception) -> TermchurnError:
    where = f"the Prefect server at {url}" if url else "the local Prefect server"
    cause = str(problem).partition("\n")[0] or type(problem).__name__
    message = (
        f"Cannot use {where} ({cause}). Start it, check PREFECT_API_URL and your Prefect profile, "
        "or do without Prefect: termchurn run --no-prefect."
    )
    # A URL may hold a password.
    return TransientError(re.sub("//[^/@ ]*@", "//", message))
