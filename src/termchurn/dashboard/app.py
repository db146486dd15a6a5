"""The application: its routes, its guards, and how it answers when something is wrong."""

from importlib import resources
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from termchurn import __version__
from termchurn.dashboard import api, served
from termchurn.dashboard.access.allowances import Allowances
from termchurn.dashboard.access.guards import MAX_BODY_BYTES
from termchurn.dashboard.explanations import on_page
from termchurn.dashboard.pages import compare, documents, rankings, reference, search, tools, trends
from termchurn.dashboard.parameters import NoStoreError, refuse_unread_parameters
from termchurn.dashboard.rendering import PLOTLY_SCRIPT, OtherPage, compile_templates, render
from termchurn.errors import TermchurnError, TransientError, UsageError
from termchurn.questions.parameters import ROUTE_ROWS
from termchurn.sandbox import pool
from termchurn.store import Store

DESCRIPTION = f"""What the dashboard shows, as JSON. Rows come under `rows`, and an error's message under `detail`.
Rankings take `limit` (up to {ROUTE_ROWS:,}) and `offset`. `output=csv` or `output=jsonl` downloads a listing, and
`run=ID` reads an earlier run."""

PAGES = (rankings, search, trends, compare, documents, tools, reference)

_TITLES = {404: "There is no such page", 413: "That is too much text", 500: "Something went wrong"}


def create_app(store: str, seconds: float = pool.SECONDS, memory: int = pool.MEMORY_BYTES) -> ASGIApp:
    """It answers anyone. `Guard` says who may ask."""
    pool.prepare(served.__name__)
    app = FastAPI(
        title="termchurn",
        version=__version__,
        description=DESCRIPTION,
        openapi_url="/api/openapi.json",
        # These two load their scripts from a CDN. /api stands in for them.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        dependencies=[Depends(refuse_unread_parameters)],
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
    )
    for kind in (TermchurnError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(OtherPage, _show_instead)
    app.state.store = Store(store).path

    app.include_router(api.router)
    for module in PAGES:
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=str(resources.files("termchurn.dashboard") / "static")))
    app.add_route("/plotly.js", lambda request: FileResponse(PLOTLY_SCRIPT, headers={"Cache-Control": "max-age=86400"}))
    app.add_route("/docs", lambda request: RedirectResponse("/api"))
    app.add_route("/openapi.json", lambda request: RedirectResponse("/api/openapi.json"))
    compile_templates()
    return Allowances(app, seconds, memory)


def _show_instead(request: Request, page: Any) -> Response:
    return render(request, page.template, **page.values)


def _explain(request: Request, problem: Exception) -> Response:
    status, message = _status_and_message(problem)
    if request.url.path.startswith("/api/"):
        return JSONResponse({"detail": message}, status, getattr(problem, "headers", None))
    if isinstance(problem, NoStoreError):
        return render(request, "welcome", message=message, store=request.app.state.store)
    if isinstance(problem, TransientError):
        return render(request, "waiting", status, message=message)
    return render(request, "problem", status, title=_TITLES.get(status, "That did not work"), message=on_page(message))


def _status_and_message(problem: Exception) -> tuple[int, str]:
    match problem:
        case RequestValidationError():
            faults = [
                f"{'.'.join(map(str, fault['loc'][1:])) or 'body'}: {fault['msg']}." for fault in problem.errors()
            ]
            return 422, " ".join(faults)
        case HTTPException(status_code=413):
            return 413, f"A request may have up to {MAX_BODY_BYTES:,} bytes."
        case HTTPException():
            return problem.status_code, f"{problem.detail}."
        case NoStoreError() | TransientError():
            return 503, str(problem)
        case UsageError():
            return 400, str(problem)
        case TermchurnError():
            return 500, str(problem)
    return 500, "The dashboard failed. Its terminal has the details."
