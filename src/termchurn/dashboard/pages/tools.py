"""The pages that take a visitor's own text or SQL, and the API's reference."""

import tomllib
from dataclasses import replace
from importlib import resources
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from xxhash import xxh3_64_hexdigest

from termchurn import documents
from termchurn.dashboard.access.guards import comes_from_another_site
from termchurn.dashboard.api import response
from termchurn.dashboard.links import LONGEST_URL, Links
from termchurn.dashboard.listings import Listing, listed
from termchurn.dashboard.parameters import MAX_QUERY_CHARACTERS, MAX_TEXT_CHARACTERS, Typed
from termchurn.dashboard.rendering import render
from termchurn.dashboard.scope import Counted, Scope, Searched
from termchurn.errors import UsageError
from termchurn.store import ROWS, Answer, Store

router = APIRouter()

EXAMPLES = tomllib.loads((resources.files("termchurn.dashboard") / "examples.toml").read_text(encoding="utf-8"))

SYNTAXES: dict[Literal["lucene", "elasticsearch"], str] = {"lucene": "Lucene", "elasticsearch": "Elasticsearch"}


def _form(*names: str) -> Any:
    async def read(request: Request) -> dict[str, str]:
        fields = dict(parse_qsl((await request.body()).decode(errors="replace")))
        if unknown := sorted(fields.keys() - names):
            raise HTTPException(422, f"There is no parameter {unknown[0]!r} here. There are: {', '.join(names)}")
        return {name: value.replace("\r\n", "\n") for name, value in fields.items()}

    return Depends(read)


# Stands in an address for a text that is too long for it. page.js keeps the text in the tab under this name.
Omitted = Annotated[str, Query(pattern="^[0-9a-f]*$")]


@router.get("/try")
def try_it(request: Request, scope: Counted, q: Typed = "", text: str = "", omitted: Omitted = "") -> Response:
    about = _about_query(scope.store, q) | _about_text(scope.store, text)
    return render(request, "try", q=q, text=text, omitted=omitted, **about)


@router.post("/try")
def submit_text(
    request: Request,
    scope: Searched,
    form: Annotated[dict[str, str], _form("q", "text")],
    q: Typed = "",
    omitted: Omitted = "",
) -> Response:
    q, text = form.get("q", ""), form.get("text", "")
    return _redirection(request, omitted, {"text": text, "q": q}) or try_it(request, scope, q, text, omitted)


def _about_query(store: Store, q: str) -> dict[str, Any]:
    if len(q) > MAX_QUERY_CHARACTERS:
        return {"refined": Listing(problem=f"A query may have up to {MAX_QUERY_CHARACTERS:,} characters.")}
    if not (refined := listed(store, "refine", q) if q else Listing()).rows:
        return {"refined": refined}
    rewritten = listed(store, "rewrite", q)
    return {
        "refined": _with_hits(store, refined, "word"),
        "expansions": listed(store, "expansions", q),
        "rewritten": _with_hits(store, rewritten, "term"),
        "queries": {name: store.rewrite(q, syntax=syntax) for syntax, name in SYNTAXES.items() if rewritten.rows},
    }


def _about_text(store: Store, text: str) -> dict[str, Any]:
    if len(text) > MAX_TEXT_CHARACTERS:
        limit = f"This text has {len(text):,} characters, and the page takes up to {MAX_TEXT_CHARACTERS:,}."
        return {"tags": Listing(problem=limit)}
    if not text:
        return {}
    tags = _with_hits(store, listed(store, "tag", documents([text])), "tag")
    return {"tags": tags, "overlap": listed(store, "overlap", documents([text]))}


def _with_hits(store: Store, listing: Listing, column: str) -> Listing:
    """Adds `tf`. A visitor's words may be new to the corpus, and those are no links."""
    if not listing.rows:
        return listing
    counts = store.count([row[column] for row in listing.rows], literal=True)["tf"]
    return replace(listing, rows=[row | {"tf": tf} for row, tf in zip(listing.rows, counts, strict=True)])


@router.get("/sql")
def sql(request: Request, scope: Counted, query: str = "", omitted: Omitted = "") -> Response:
    outcome: dict[str, Any] = {
        "query": query,
        "omitted": omitted,
        "examples": EXAMPLES,
        "limits": {"seconds": scope.store.allowance.seconds, "rows": ROWS},
    }
    # Asked first, since the query may use up the request's time.
    schema = scope.store.tables().to_dicts()
    if query and not comes_from_another_site(request.headers):
        try:
            outcome["result"] = _console(scope, query)
        except UsageError as problem:
            outcome["problem"] = str(problem)
    return render(request, "sql", schema=schema, **outcome)


@router.post("/sql")
def submit_query(
    request: Request, scope: Searched, form: Annotated[dict[str, str], _form("query", "output")], omitted: Omitted = ""
) -> Response:
    query = form.get("query", "")
    if form.get("output") == "csv":
        return response("query", "csv", _console(scope, query).csv)
    return _redirection(request, omitted, {"query": query}) or sql(request, scope, query, omitted)


def _console(scope: Scope, query: str) -> Answer:
    if len(query) > MAX_TEXT_CHARACTERS:
        raise UsageError(f"A query may have up to {MAX_TEXT_CHARACTERS:,} characters.")
    return scope.store.apply(Store.console, query)


def _redirection(request: Request, omitted: str, fields: dict[str, str]) -> Response | None:
    """A form that fits becomes an address. Another is posted again, to an address which says that it lacks the text."""
    links, path = Links(request), request.url.path
    if len(address := links.url(path, None, **fields)) <= LONGEST_URL:
        return RedirectResponse(address, 303)
    name = xxh3_64_hexdigest(repr(fields).encode())
    q = fields.get("q") if len(links.url(path, q=fields.get("q"))) <= LONGEST_URL - 100 else None
    return None if omitted == name else RedirectResponse(links.url(path, q=q, omitted=name), 307)
