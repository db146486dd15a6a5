"""The API's page, with a call to paste for each route."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from termchurn.dashboard.filters import Filters
from termchurn.dashboard.listings import listed
from termchurn.dashboard.parameters import open_run
from termchurn.dashboard.rendering import render
from termchurn.dashboard.scope import Run, Scope
from termchurn.errors import UsageError

router = APIRouter()


@router.get("/api")
def reference(request: Request) -> Response:
    """Until there is a run, the examples are those of the demo."""
    own: dict[str, Any] = {}
    with suppress(UsageError):
        request.state.run = Run(open_run(request), request.state.info)
        own = _own_values(Scope(request.state.run, Filters()))
    document = request.app.openapi()
    calls = {
        path: _call(path, route["x-example"], own)
        for path, methods in document["paths"].items()
        for route in methods.values()
    }
    return render(request, "api", document=document, calls=calls)


def _own_values(scope: Scope) -> dict[str, Any]:
    """What this store has in place of the demo's words and fields. None leaves a parameter out."""
    longest = scope.run.settings.ngrams[1]
    phrases = listed(scope.store, "top", length=min(2, longest), limit=1).rows or listed(scope.store, "top").rows
    phrase = phrases[0]["ngram"] if phrases else "word"
    word = max(phrase.split(), key=len)
    values = {"word": word, "phrase": phrase, "contains": word, "length": None, "where": None, "against": None}
    return values | {"by": next(iter(scope.axes), "path"), "half": f"doc_id < {max(1, scope.documents // 2)}"}


def _call(path: str, example: Mapping[str, Any], own: Mapping[str, Any]) -> tuple[str, dict[str, Any] | None]:
    """Its address and its body."""
    query, body = dict(example.get("query", {})), example.get("body")
    if own:
        query |= {name: own[name] for name in query.keys() & own.keys() if query[name] not in ("df", "tf")}
        if "q" in query:
            is_one_word = isinstance(query["q"], str) and " " not in query["q"]
            query["q"] = own["word" if is_one_word else "phrase"]
        if query.pop("group", None):
            query["where"] = own["half"]
        if body and "text" in body:
            body = body | {"text": own["phrase"]}
    given = {name: "true" if value is True else value for name, value in query.items() if value is not None}
    return f"{path}?{urlencode(given, doseq=True)}".rstrip("?"), body
