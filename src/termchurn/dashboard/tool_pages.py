"""The pages that take a visitor's own text or SQL, and the API's reference."""

import tomllib
from importlib import resources
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from termchurn.dashboard import console
from termchurn.dashboard.downloads import attachment
from termchurn.dashboard.guards import comes_from_another_site
from termchurn.dashboard.parameters import MAX_TEXT_CHARACTERS, OpenStore, Typed
from termchurn.dashboard.rendering import Listing, listed, render, url
from termchurn.errors import UsageError
from termchurn.queries.console import ROWS, SECONDS
from termchurn.text.inputs import documents

router = APIRouter()

EXAMPLES = tomllib.loads((resources.files("termchurn.dashboard") / "examples.toml").read_text(encoding="utf-8"))

# What proxies commonly accept. A form that fits becomes an address, which can be shared.
LONGEST_URL = 4000


async def _form(request: Request) -> dict[str, str]:
    fields = parse_qsl((await request.body()).decode(errors="replace"))
    return {name: value.replace("\r\n", "\n") for name, value in fields}


Form = Annotated[dict[str, str], Depends(_form)]


@router.get("/try")
def try_it(request: Request, store: OpenStore, q: Typed = "", text: str = "") -> Response:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UsageError(f"A text may have up to {MAX_TEXT_CHARACTERS:,} characters. `termchurn tag` takes more.")
    refined = listed(store.refine, q) if q else Listing()
    return render(
        request,
        "try",
        q=q,
        text=text,
        refined=refined,
        expansions=listed(store.expansions, q) if refined.rows else Listing(),
        tags=listed(store.tag, documents([text])) if text else Listing(),
    )


@router.post("/try")
def submit_text(request: Request, store: OpenStore, form: Form) -> Response:
    text = form.get("text", "")
    return _as_address(request, text=text) or try_it(request, store, text=text)


@router.get("/sql")
async def sql(request: Request, store: OpenStore, query: str = "") -> Response:
    outcome: dict[str, Any] = {}
    if query and not comes_from_another_site(request.headers):
        try:
            outcome["result"] = await console.ask(request, store, query)
        except UsageError as problem:
            outcome["problem"] = str(problem)
    limits = {"seconds": SECONDS, "rows": ROWS}
    return await run_in_threadpool(
        lambda: render(
            request, "sql", query=query, examples=EXAMPLES, limits=limits, schema=store.tables().to_dicts(), **outcome
        )
    )


@router.post("/sql")
async def submit_query(request: Request, store: OpenStore, form: Form) -> Response:
    query = form.get("query", "")
    if form.get("output") == "csv":
        return attachment((await console.ask(request, store, query)).csv, "query", "csv")
    return _as_address(request, query=query) or await sql(request, store, query)


@router.get("/api")
def reference(request: Request) -> Response:
    return render(request, "api", document=request.app.openapi())


def _as_address(request: Request, **fields: str) -> Response | None:
    address = url(request, request.url.path, **fields)
    return RedirectResponse(address, 303) if len(address) <= LONGEST_URL else None
