"""`termchurn dashboard`."""

import os
from contextlib import suppress

import click

from termchurn.cli.flags import settings_flags
from termchurn.cli.terminal import notice
from termchurn.settings import Settings, checked, parsing


@click.command()
@settings_flags("store")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to bind. Any other needs a token.")
@click.option("--token", envvar="TERMCHURN_TOKEN", show_envvar=True, help="A secret that every request must carry.")
@click.option(
    "--time-limit",
    metavar="SECONDS",
    type=click.IntRange(1, 86400),
    default=10,
    show_default=True,
    help="The time that one request may take.",
)
@click.option(
    "--memory-limit", metavar="SIZE", default="1GB", show_default=True, help="The memory that one request may take."
)
def dashboard(store: str | None, port: int, host: str, token: str | None, time_limit: int, memory_limit: str) -> None:
    """Explore a store in the browser, and serve its JSON API under /api.

    \b
    termchurn dashboard --store news
    TERMCHURN_TOKEN=... termchurn dashboard --host 0.0.0.0
    """
    from termchurn.dashboard.access import peers
    from termchurn.dashboard.server import Server

    memory = checked("memory_limit", memory_limit, parsing.size)
    # Where the system does not say who is asking, only a token can keep its other users out.
    random_token = None if token or peers.SOCKETS.exists() else os.urandom(16).hex()
    token = token or random_token
    server = Server(Settings.from_keywords(store=store).store, host, port, token, time_limit, memory)
    notice(f"The dashboard is at {server.url} and its API at {server.url}api. Ctrl-C stops it.")
    if token:
        notice("A browser asks for a password: that is the token, with any user name.")
    if random_token:
        notice(f"The token is {random_token}")
    with suppress(KeyboardInterrupt):
        server.run()
