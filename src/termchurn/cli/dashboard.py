"""`termchurn dashboard`."""

from contextlib import suppress

import click

from termchurn.cli.flags import settings_flags
from termchurn.cli.terminal import notice
from termchurn.settings import Settings


@click.command()
@settings_flags("store")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to bind. Any other needs a token.")
@click.option("--token", envvar="TERMCHURN_TOKEN", show_envvar=True, help="A secret that every request must carry.")
def dashboard(store: str | None, port: int, host: str, token: str | None) -> None:
    """Explore a store in the browser, and serve its JSON API under /api.

    \b
    termchurn dashboard --store news
    TERMCHURN_TOKEN=... termchurn dashboard --host 0.0.0.0
    """
    from termchurn.dashboard.server import Server

    server = Server(Settings.from_keywords(store=store).store, host, port, token)
    notice(f"The dashboard is at {server.url} and its API at {server.url}api. Ctrl-C stops it.")
    if token:
        notice("A browser asks for a password: that is the token, with any user name.")
    with suppress(KeyboardInterrupt):
        server.run()
