"""The pages about a corpus as a whole: overview, rankings and map."""

from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from termchurn.dashboard.listings import Listing, listed, paged
from termchurn.dashboard.pages.trends import keep_spike_axis, spike_axes, spikes_of, usual_spike_axis
from termchurn.dashboard.parameters import Contains, Length, Measure, MinTf, Order, Page, Typed
from termchurn.dashboard.rendering import render
from termchurn.dashboard.scope import Counted, Scope

router = APIRouter()

MARKED_FORMS = 10

SIZES = """SELECT (SELECT sum(tokens) FROM documents)::BIGINT AS tokens, (SELECT count(*) FROM words) AS words,
    (SELECT count(*) FROM ngrams) AS ngrams, (SELECT count(*) FROM sources) AS files"""


@router.get("/")
def overview(request: Request, scope: Counted, by: str = "") -> Response:
    store, whole = scope.store, scope.whole
    phrases = listed(store, "phrases", limit=20)
    has_dates = any(field.kind == "date" for field in scope.axes.values())
    shown_by = by or (has_dates and usual_spike_axis(request, scope))
    response = render(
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
        by=shown_by,
        axes=spike_axes(scope),
        # They take a count of each period, for which this page does not wait.
        spikes=shown_by and spikes_of(scope, shown_by, patience=0.05),
    )
    if by in scope.axes:
        keep_spike_axis(response, by)
    return response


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
    return render(request, "terms", view="top", asked=asked, listing=_containing(scope, "top", page, asked))


@router.get("/terms/phrases")
def phrases(
    request: Request, scope: Counted, contains: Contains = "", length: Length = None, page: Page = 1
) -> Response:
    asked: dict[str, Any] = {"contains": contains.strip(), "length": length}
    return render(request, "terms", view="phrases", asked=asked, listing=_containing(scope, "phrases", page, asked))


def _containing(scope: Scope, question: str, page: int, asked: dict[str, Any]) -> Listing | None:
    """None for a pattern, since these rankings take plain words."""
    return None if scope.is_pattern(asked["contains"]) else paged(scope, question, page, **asked)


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
    patterns = [piece for piece in q.split() if scope.is_pattern(piece)]
    forms = {pattern: listed(scope.store, "count", [pattern], forms=True, limit=MARKED_FORMS) for pattern in patterns}
    typed = [piece for piece in q.split() if piece not in patterns] if patterns else [q] * bool(q)
    typed += [row["form"] for found in forms.values() for row in found.rows]
    asked = scope.store.entropy(typed).unique("word", maintain_order=True).to_dicts() if typed else []
    marked = [row for row in asked if row["entropy"] is not None]
    missing = [row for row in asked if row["entropy"] is None]
    return render(
        request,
        "map",
        q=q,
        marked=marked,
        missing=missing,
        forms=forms,
        most_forms=MARKED_FORMS,
        words=scope.store.word_map().to_dicts(),
    )
