"""`termchurn schedule`."""

import os
from contextlib import suppress
from typing import Any

import click

from termchurn.cli.flags import GroupedHelp, settings_flags, takes_inputs
from termchurn.errors import UsageError
from termchurn.settings import Settings


@click.command(cls=GroupedHelp)
@takes_inputs
@click.option("--cron", metavar="EXPR", required=True, help="When to run: minute, hour, day, month and weekday.")
@click.option("--timezone", metavar="ZONE", default="UTC", show_default=True, help="The clock that --cron goes by.")
@click.option(
    "--watch", metavar="FIELD:unit", help="After each run, look for spikes by year, month, week or day of a date."
)
@click.option(
    "--notify",
    metavar="URL",
    multiple=True,
    help="Send each new spike to this Apprise URL. Repeatable.  [env var: TERMCHURN_NOTIFY]",
)
@settings_flags()
def schedule(
    inputs: tuple[str, ...], cron: str, timezone: str, watch: str | None, notify: tuple[str, ...], **flags: Any
) -> None:
    """Run on a schedule, as a Prefect deployment, until stopped.

    It uses the Prefect server that is configured, or starts one on 127.0.0.1. Put a glob in quotes, so that each run
    looks for files anew.

    \b
    termchurn schedule tickets/ --cron '0 3 * * *' --store tickets-store
    TERMCHURN_NOTIFY=slack://... termchurn schedule tickets/ --cron '0 * * * *' --watch created:day
    """
    from termchurn.flows import notifying
    from termchurn.flows.scheduling import serve

    if notify and not watch:
        raise UsageError("--notify sends the spikes that --watch finds. Add --watch FIELD:unit.")
    if notify:
        # The runs inherit it, where a parameter would be recorded by Prefect.
        os.environ[notifying.VARIABLE] = " ".join(url.replace(" ", "%20") for url in notify)
    with suppress(KeyboardInterrupt):
        serve(inputs, Settings.from_keywords(**flags), cron, timezone, watch)
