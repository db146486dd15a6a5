"""SQL from a request. `Store.console` confines each query; this bounds how many run at once."""

from anyio import to_thread
from fastapi import Request

from termchurn.dashboard.parameters import MAX_TEXT_CHARACTERS
from termchurn.errors import UsageError
from termchurn.queries.console import Answer
from termchurn.store import Store

AT_ONCE = 2


async def ask(request: Request, store: Store, query: str) -> Answer:
    """A query that waits for its turn holds no thread that pages need."""
    if len(query) > MAX_TEXT_CHARACTERS:
        raise UsageError(f"A query may have up to {MAX_TEXT_CHARACTERS:,} characters.")
    return await to_thread.run_sync(store.console, query, limiter=request.app.state.console_turns)
