"""`termchurn schedule`."""

from contextlib import suppress
from typing import Any

import click

from termchurn.cli.flags import GroupedHelp, settings_flags, takes_inputs
from termchurn.settings import Settings


@click.command(cls=GroupedHelp)
@takes_inputs
@click.option("--cron", metavar="EXPR", required=True, help="When to run: minute, hour, day, month and weekday.")
@click.option("--timezone", metavar="ZONE", default="UTC", show_default=True, help="The clock that --cron goes by.")
@settings_flags()
def schedule(inputs: tuple[str, ...], cron: str, timezone: str, **flags: Any) -> None:
    """Run on a schedule, as a Prefect deployment, until stopped.

    It uses the Prefect server that is configured, or starts one on 127.0.0.1. Put a glob in quotes, so that each run
    looks for files anew.

    \b
    termchurn schedule tickets/ --cron '0 3 * * *' --store tickets-store
    """
    from termchurn.flows.scheduling import serve

    with suppress(KeyboardInterrupt):
        serve(inputs, Settings.from_keywords(**flags), cron, timezone)
