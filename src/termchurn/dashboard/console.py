"""SQL from a request. `Store.console` confines each query; this bounds how many run at once."""

import json
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Body, Request
from pydantic import BaseModel, ConfigDict, Field

from termchurn.dashboard.downloads import attachment
from termchurn.dashboard.parameters import MAX_TEXT_CHARACTERS, OpenStore, Output
from termchurn.errors import UsageError
from termchurn.snapshot.console import Answer
from termchurn.store import Store

AT_ONCE = 2

_EXAMPLE = {"query": "SELECT word, tf FROM words ORDER BY tf DESC LIMIT 5"}

router = APIRouter()


class SqlRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")
    query: str = Field(max_length=MAX_TEXT_CHARACTERS, description="One statement that only reads.")


class SqlResult(BaseModel):
    rows: list[dict[str, Any]]
    columns: list[str]
    truncated: bool = Field(description="Whether the query has more rows than these.")


@router.post("/sql", response_model=SqlResult, openapi_extra={"x-example": {"url": "/api/sql", "body": _EXAMPLE}})
async def sql(
    request: Request, store: OpenStore, body: Annotated[SqlRequest, Body(examples=[_EXAMPLE])], output: Output = "json"
) -> Any:
    """Run one query that only reads, within the console's limits."""
    answer = await ask(request, store, body.query)
    if output == "json":
        return {"columns": answer.columns, "rows": answer.rows, "truncated": answer.truncated}
    text = answer.csv if output == "csv" else "".join(json.dumps(row) + "\n" for row in answer.rows)
    download = attachment(text, "sql", output)
    download.headers["Termchurn-Truncated"] = json.dumps(answer.truncated)
    return download


async def ask(request: Request, store: Store, query: str) -> Answer:
    """A query that waits for its turn holds no thread that pages need."""
    if len(query) > MAX_TEXT_CHARACTERS:
        raise UsageError(f"A query may have up to {MAX_TEXT_CHARACTERS:,} characters.")
    return await to_thread.run_sync(store.console, query, limiter=request.app.state.console_turns)
