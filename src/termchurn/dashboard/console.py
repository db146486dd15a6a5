"""SQL from a request. `Store.console` confines each query; this bounds how many run at once."""

from anyio import to_thread
from fastapi import Request

from termchurn.queries.console import Answer
from termchurn.store import Store

SECONDS = 10
ROWS = 1000
AT_ONCE = 2


async def ask(request: Request, store: Store, query: str) -> Answer:
    """A query that waits for its turn holds no thread that pages need."""
    return await to_thread.run_sync(store.console, query, SECONDS, ROWS, limiter=request.app.state.console_turns)
