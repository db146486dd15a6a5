"""The pages about a corpus as a whole: overview, rankings and map."""

from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from termchurn.dashboard.listings import Listing, listed, paged
from termchurn.dashboard.pages.trends import spikes_of
from termchurn.dashboard.parameters import Contains, Length, Measure, MinTf, Order, Page, Typed
from termchurn.dashboard.rendering import render
from termchurn.dashboard.scope import Counted

router = APIRouter()

SIZES = """SELECT (SELECT sum(tokens) FROM documents)::BIGINT AS tokens, (SELECT count(*) FROM words) AS words,
    (SELECT count(*) FROM ngrams) AS ngrams, (SELECT count(*) FROM sources) AS files"""


@router.get("/")
def overview(request: Request, scope: Counted) -> Response:
    store, whole = scope.store, scope.whole
    phrases = listed(store, "phrases", limit=20)
    by = next((axis for axis, field in scope.axes.items() if field.kind == "date"), None)
    return render(
        request,
        "overview",
        sizes=store.sql(SIZES).row(0, named=True),
        phrases=phrases,
        ngrams=Listing() if phrases.rows else listed(store, "top", limit=20),
        specific=listed(store, "entropy", specific=True, limit=12),
        generic=listed(store, "entropy", generic=True, limit=12),
        stages=whole.sql("FROM run_stages").to_dicts(),
        rejects=whole.sql("FROM rejects LIMIT 10").to_dicts(),
        runs=whole.runs().to_dicts(),
        by=by,
        # They take a count of each period, for which this page does not wait.
        spikes=by and spikes_of(scope, by, patience=0.05),
    )


@router.get("/terms")
def ngrams(
    request: Request,
    scope: Counted,
    contains: Contains = "",
    length: Length = None,
    by: Measure = "tfidf",
    stop: bool = False,
    whole: bool = False,
    page: Page = 1,
) -> Response:
    asked: dict[str, Any] = {"contains": contains.strip(), "length": length, "by": by, "stop": stop, "whole": whole}
    return render(request, "terms", view="top", asked=asked, listing=paged(scope, "top", page, **asked))


@router.get("/terms/phrases")
def phrases(
    request: Request, scope: Counted, contains: Contains = "", length: Length = None, page: Page = 1
) -> Response:
    asked: dict[str, Any] = {"contains": contains.strip(), "length": length}
    return render(request, "terms", view="phrases", asked=asked, listing=paged(scope, "phrases", page, **asked))


@router.get("/terms/words")
def words(
    request: Request, scope: Counted, order: Order = "specific", min_tf: MinTf = None, page: Page = 1
) -> Response:
    listing = paged(scope, "entropy", page, specific=order == "specific", generic=order == "generic", min_tf=min_tf)
    return render(request, "terms", view="entropy", asked={"order": order, "min_tf": min_tf}, listing=listing)


@router.get("/terms/repeats")
def repeats(
    request: Request, scope: Counted, by: Literal["tokens", "df"] = "tokens", everything: bool = False, page: Page = 1
) -> Response:
    asked: dict[str, Any] = {"by": by, "everything": everything}
    return render(request, "terms", view="repeats", asked=asked, listing=paged(scope, "repeats", page, **asked))


@router.get("/map")
def word_map(request: Request, scope: Counted, q: Typed = "") -> Response:
    asked = scope.store.entropy(q).unique("word", maintain_order=True).to_dicts() if q else []
    marked = [row for row in asked if row["entropy"] is not None]
    missing = [row for row in asked if row["entropy"] is None]
    return render(request, "map", q=q, marked=marked, missing=missing, words=scope.store.word_map().to_dicts())
