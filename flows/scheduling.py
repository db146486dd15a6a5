"""`termchurn schedule`: checks a schedule, and serves it as a deployment."""

import asyncio
import fcntl
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from termchurn.errors import TransientError, UsageError
from termchurn.flows.configuration import prefect_settings
from termchurn.flows.naming import store_label
from termchurn.flows.server import OwnServer, connected
from termchurn.flows.unattended import absolute_parameters, check_settings, check_watch
from termchurn.folder import StoreFolder
from termchurn.settings import Settings

SECONDS_TO_END = 3

log = logging.getLogger("termchurn")


def serve(inputs: Iterable[str], settings: Settings, cron: str, timezone: str, watch: str | None) -> None:
    """Run the flow at each time that `cron` names, until SIGINT or SIGTERM."""
    parameters = absolute_parameters(inputs, settings)
    store = Path(parameters["store"])
    check_settings(settings)
    if watch is not None:
        check_watch(watch, settings)
        parameters["watch"] = watch
    first_run = _next_time(cron, timezone)
    # This makes the store, or refuses a folder that is not one.
    with suppress(TransientError), StoreFolder(store).claimed():
        pass
    with _only_schedule_of(store), connected(temporary=False) as own_server:
        if own_server:
            log.info(_how_to_log_in(own_server))
        ui = own_server.address if own_server else None
        asyncio.run(_serve(store_label(store), parameters, cron, timezone, first_run, ui))


def _how_to_log_in(server: OwnServer) -> str:
    if not server.random_login:
        return f"Started a Prefect server at {server.address}, with the login that you have set."
    return (
        f"Started a Prefect server at {server.address}. Log in to its pages with {server.random_login}\n"
        f"For the prefect command: export PREFECT_API_URL={server.address}/api "
        f"PREFECT_API_AUTH_STRING={server.random_login}"
    )


def _next_time(cron: str, timezone: str) -> datetime:
    """Worked out as the server will, which finds out too late about an expression such as February 30.

    This is the one import from Prefect's server: its client checks an expression's syntax, but gives no dates.
    """
    prefect_settings()
    from prefect.server.schemas.schedules import CronSchedule

    try:
        ZoneInfo(timezone)
        CronSchedule(cron="* * * * *", timezone=timezone)
    except (KeyError, ValueError, OSError):
        raise UsageError(f"--timezone cannot be {timezone!r}: give a name such as UTC or Europe/Paris.") from None
    try:
        first: datetime = asyncio.run(CronSchedule(cron=cron, timezone=timezone).get_dates(n=1))[0]
    except (ValueError, IndexError):
        raise UsageError(
            f"--cron cannot be {cron!r}: give a minute, hour, day, month and weekday that will come, "
            "in quotes, such as '0 3 * * *' for 03:00 every day."
        ) from None
    return first


@contextmanager
def _only_schedule_of(store: Path) -> Iterator[None]:
    """A store has one deployment, so a second schedule would overwrite the first."""
    with (store / "schedule.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"{store} has a schedule already. Stop that one, or use another --store.") from None
        yield


async def _serve(
    name: str, parameters: dict[str, Any], cron: str, timezone: str, first_run: datetime, ui: str | None
) -> None:
    from prefect.runner import Runner
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    from termchurn.flows.analysis import analyze

    # Not a limit on the deployment: a server that is killed during a run would never give that slot back.
    runner = Runner(name=name, limit=1)
    deployment_id = await runner.aadd_flow(
        analyze.with_options(on_running=[end_with_parent]),
        name=name,
        schedule=Cron(cron, timezone=timezone),
        parameters=parameters,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, runner.handle_sigterm)
    log.info(
        f"Serving analyze/{name}. The first run is at {first_run:%Y-%m-%d %H:%M} {timezone}; Ctrl-C stops.\n"
        f"See it, or run it now, at {ui or prefect_settings().ui_url}/deployments/deployment/{deployment_id}"
    )
    await runner.start()


def end_with_parent(flow: Any, flow_run: Any, state: Any) -> None:
    """In a run's own process: leave Ctrl-C to the schedule, which cancels the run, and end if that is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)
            # The server may be gone too, and Prefect would wait for it.
            time.sleep(SECONDS_TO_END)
            os._exit(1)

    signal.signal(signal.SIGINT, lambda number, frame: None)
    threading.Thread(target=watch, daemon=True).start()
