"""Templates, and what they are given. They escape every value."""

import functools
import json
import re
import shlex
import unicodedata
from collections import Counter
from datetime import datetime
from importlib import resources
from pathlib import Path, PurePath
from typing import Any

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from termchurn import __version__
from termchurn.corpus.search.syntax import escaped
from termchurn.dashboard.columns import COLUMNS
from termchurn.dashboard.filters import Filters
from termchurn.dashboard.links import Links, token_pattern
from termchurn.questions.parameters import ROUTE_OFFSET, ROUTE_ROWS
from termchurn.sql.periods import NO_GROUP, PERIOD_FORMATS

PLOTLY_SCRIPT = Path(str(resources.files("plotly") / "package_data" / "plotly.min.js"))


class OtherPage(Exception):
    """Raised where a request calls for another page than its route's, such as the progress of a count."""

    def __init__(self, template: str, **values: Any) -> None:
        self.template, self.values = template, values


def render(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """A request that failed early lacks its `scope`, and one for a run that is gone its `info` too."""
    info, links = getattr(request.state, "info", None), Links(request)
    run = getattr(request.state, "run", None)
    if not info:
        links.run = None
    html = _TEMPLATES.get_template(f"{template}.html").render(
        request=request,
        info=info,
        settings=run and run.settings,
        scope=getattr(request.state, "scope", None),
        fields=run.fields.offered if run else [],
        links=links,
        url=links.url,
        here=links.here,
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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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


def direction(text: str) -> str:
    """That of most letters. A browser would go by the first, which in Arabic or Hebrew is often a Latin name's."""
    kinds = Counter(map(unicodedata.bidirectional, text[:1000]))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def width(text: str) -> int:
    """In Latin letters, of which an ideograph takes two."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text[:1000])


def axis(by: str) -> str:
    field, _, unit = by.rpartition(":")
    return f"{field}, by {unit}" if field and unit in PERIOD_FORMATS else by


def _map_styles_id() -> str:
    found = re.search(rb'\.id="([0-9a-f]{64})",\w+\.textContent=`\.maplibregl', PLOTLY_SCRIPT.read_bytes())
    return found[1].decode() if found else ""


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("termchurn.dashboard"),
    autoescape=True,
    extensions=["jinja2.ext.do"],
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    version=__version__,
    columns=COLUMNS,
    max_rows=ROUTE_ROWS,
    max_offset=ROUTE_OFFSET,
    map_styles_id=_map_styles_id(),
    Filters=Filters,
    no_value=NO_GROUP,
)
_TEMPLATES.filters.update(
    {
        each.__name__: each
        for each in (
            number,
            counted,
            real,
            moment,
            prose,
            without_folder,
            direction,
            escaped,
            width,
            axis,
            token_pattern,
        )
    },
    zip=lambda *lists: list(zip(*lists, strict=True)),
    as_json=functools.partial(json.dumps, ensure_ascii=False),
    on_one_line=functools.partial(re.compile(r"\s+").sub, " "),
    for_shell=lambda text: shlex.quote(str(text)),
)
