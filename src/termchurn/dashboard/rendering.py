"""Templates, and what they are given. They escape every value."""

import functools
import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from importlib import resources
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlencode

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape
from polars import DataFrame

from termchurn import __version__
from termchurn.dashboard.columns import COLUMNS
from termchurn.dashboard.parameters import MAX_ROWS, PAGE_ROWS
from termchurn.errors import UsageError

PLOTLY_SCRIPT = Path(str(resources.files("plotly") / "package_data" / "plotly.min.js"))


@dataclass
class Listing:
    """One page of rows, or the store's reason for having none."""

    rows: list[dict[str, Any]] = field(default_factory=list)
    problem: str = ""
    page: int = 1
    first: int = 1
    has_more: bool = False


def listed(query: Callable[..., DataFrame], *arguments: Any, **keywords: Any) -> Listing:
    try:
        return Listing(query(*arguments, **keywords).to_dicts())
    except UsageError as problem:
        return Listing(problem=str(problem))


def paged(query: Callable[..., DataFrame], page: int, size: int = PAGE_ROWS, **keywords: Any) -> Listing:
    offset = (page - 1) * size
    found = listed(query, limit=size + 1, offset=offset, **keywords)
    return Listing(found.rows[:size], found.problem, page, offset + 1, len(found.rows) > size)


def url(request: Request, path: str, /, **parameters: Any) -> str:
    """A link that stays on the same run. Text goes in the query, where `..` and `/` mean nothing."""
    parameters = {"run": request.query_params.get("run")} | parameters
    query = urlencode({name: value for name, value in parameters.items() if value})
    return f"{path}?{query}" if query else path


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    info = getattr(request.state, "info", None)
    html = _TEMPLATES.get_template(f"{template}.html").render(
        request=request,
        info=info,
        settings=json.loads(info["settings"]) if info else None,
        run=request.query_params.get("run"),
        url=functools.partial(url, request),
        here=lambda **changes: url(request, request.url.path, **{**request.query_params, **changes}),
        **values,
    )
    return HTMLResponse(html, status)


def compile_templates() -> None:
    """So that no first visitor waits for it."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def number(value: float | None, decimals: int = 2) -> str:
    if value is None:
        return "–"
    return f"{value:,}" if isinstance(value, int) else f"{value:z,.{decimals}f}".replace("-", "−")


def real(value: float) -> str:
    """A float of any size. Most get the same decimals, so that a column lines up."""
    return f"{value:.6f}" if value == 0 or 1e-3 <= abs(value) < 1e15 else f"{value:.6g}"


def moment(time: datetime) -> str:
    return f"{time.day} {time:%b %Y, %H:%M:%S} UTC"


def prose(message: str) -> Markup:
    """A message, with what it has in backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(message))))


def without_folder(document_id: str, path: str) -> str:
    """An id that was made from a path differs from the others at its end."""
    return PurePath(path).name + document_id.removeprefix(path) if document_id.startswith(path) else document_id


def _map_styles_id() -> str:
    found = re.search(rb'\.id="([0-9a-f]{64})",\w+\.textContent=`\.maplibregl', PLOTLY_SCRIPT.read_bytes())
    return found[1].decode() if found else ""


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("termchurn.dashboard"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(version=__version__, columns=COLUMNS, max_rows=MAX_ROWS, map_styles_id=_map_styles_id())
_TEMPLATES.filters.update(
    number=number,
    moment=moment,
    prose=prose,
    without_folder=without_folder,
    real=real,
    zip=lambda *lists: list(zip(*lists, strict=True)),
    as_json=functools.partial(json.dumps, ensure_ascii=False),
)
