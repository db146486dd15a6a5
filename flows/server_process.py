"""What `LocalServer` runs: Prefect's server, on an inherited socket, until standard input closes."""

import asyncio
import fcntl
import gc
import os
import socket
import sys
import threading
import time

import uvicorn

from termchurn.flows.configuration import prefect_home

APP = "prefect.server.api.server:create_app"
SECONDS_TO_END = 10


class Server(uvicorn.Server):
    is_loading = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        from prefect.server.database import provide_database_interface

        # Two servers that set up one database at the same time break it.
        with (prefect_home() / "termchurn-server.lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.is_loading = False
            gc.freeze()
            gc.enable()
            # Not left to the app, whose failure would bury the cause under uvicorn's own report.
            await provide_database_interface().create_db()
            await super().startup(sockets)

    def end_with_parent(self) -> None:
        os.read(sys.stdin.fileno(), 1)
        self.should_exit = True
        if not self.is_loading:
            # Even a slow first set-up of the database is left to finish.
            while not self.started:
                time.sleep(0.1)
            time.sleep(SECONDS_TO_END)
        os._exit(1)


def main(listener: socket.socket) -> None:
    # Loading makes many lasting objects, which the collector would visit again and again.
    gc.disable()
    server = Server(uvicorn.Config(APP, factory=True, log_level="error", timeout_graceful_shutdown=2))
    threading.Thread(target=server.end_with_parent, daemon=True).start()
    try:
        asyncio.run(server.serve([listener]))
    except Exception as problem:
        print(f"{type(problem).__name__}: {problem}".partition("\n")[0], flush=True)
        os._exit(1)
    # Taking Prefect's modules apart would take most of a second.
    os._exit(0)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])))
