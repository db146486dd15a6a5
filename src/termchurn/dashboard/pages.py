"""The pages about a corpus as a whole: overview, rankings, map and comparisons."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from termchurn.dashboard.parameters import (
    Contains,
    Direction,
    Length,
    Measure,
    MinTf,
    OpenStore,
    Order,
    Page,
    Typed,
    Unit,
)
from termchurn.dashboard.rendering import Listing, listed, moment, paged, render

router = APIRouter()

SIZES = """SELECT (SELECT count(*) FROM words) AS words, (SELECT count(*) FROM ngrams) AS ngrams,
    (SELECT count(*) FROM sources) AS files"""


@router.get("/")
def overview(request: Request, store: OpenStore) -> Response:
    phrases = listed(store.phrases, limit=20)
    return render(
        request,
        "overview",
        sizes=store.sql(SIZES).row(0, named=True),
        phrases=phrases,
        ngrams=Listing() if phrases.rows else listed(store.top, limit=20),
        specific=listed(store.entropy, specific=True, limit=12),
        generic=listed(store.entropy, generic=True, limit=12),
        stages=store.sql("FROM run_stages").to_dicts(),
        rejects=store.sql("FROM rejects LIMIT 10").to_dicts(),
        runs=store.runs().to_dicts(),
    )


@router.get("/terms")
def ngrams(
    request: Request,
    store: OpenStore,
    contains: Contains = "",
    length: Length = None,
    by: Measure = "tfidf",
    stop: bool = False,
    whole: bool = False,
    page: Page = 1,
) -> Response:
    asked: dict[str, Any] = {"contains": contains.strip(), "length": length, "by": by, "stop": stop, "whole": whole}
    return render(request, "terms", view="top", asked=asked, listing=paged(store.top, page, **asked))


@router.get("/terms/phrases")
def phrases(
    request: Request, store: OpenStore, contains: Contains = "", length: Length = None, page: Page = 1
) -> Response:
    asked: dict[str, Any] = {"contains": contains.strip(), "length": length}
    return render(request, "terms", view="phrases", asked=asked, listing=paged(store.phrases, page, **asked))


@router.get("/terms/words")
def words(
    request: Request, store: OpenStore, order: Order = "specific", min_tf: MinTf = None, page: Page = 1
) -> Response:
    listing = paged(store.entropy, page, specific=order == "specific", generic=order == "generic", min_tf=min_tf)
    return render(request, "terms", view="entropy", asked={"order": order, "min_tf": min_tf}, listing=listing)


@router.get("/terms/repeats")
def repeats(request: Request, store: OpenStore, page: Page = 1) -> Response:
    return render(request, "terms", view="repeats", asked={}, listing=paged(store.repeats, page))


@router.get("/map")
def word_map(request: Request, store: OpenStore, q: Typed = "") -> Response:
    marked = store.entropy(q).drop_nulls("entropy").to_dicts() if q else []
    return render(request, "map", q=q, marked=marked, words=store.word_map().to_dicts())


def _comparing(by: Unit = "df", numbers: bool = False, fragments: bool = False) -> dict[str, Any]:
    return {"by": by, "numbers": numbers, "fragments": fragments}


Comparing = Annotated[dict[str, Any], Depends(_comparing)]


@router.get("/compare")
def compare_groups(
    request: Request, store: OpenStore, options: Comparing, group: str = "", against: str = "", page: Page = 1
) -> Response:
    names = [row["group_name"] for row in listed(store.groups).rows]
    if len(names) < 2:
        return render(request, "compare_groups", names=names)
    asked: dict[str, Any] = {"group": group or names[0], "against": against or None} | options
    return render(request, "compare_groups", names=names, asked=asked, listing=paged(store.keyness, page, **asked))


@router.get("/compare/runs")
def compare_runs(
    request: Request,
    store: OpenStore,
    options: Comparing,
    old: str = "",
    new: str = "",
    direction: Direction = "both",
    page: Page = 1,
) -> Response:
    runs = store.runs().to_dicts()
    choices = [(run["run_id"], moment(run["finished_at"])) for run in runs]
    if len(runs) < 2:
        return render(request, "compare_runs", choices=choices)
    asked: dict[str, Any] = {
        "old": old or runs[1]["run_id"],
        "new": new or runs[0]["run_id"],
        "direction": direction,
    } | options
    with request.app.state.diff_turn:
        listing = paged(store.diff, page, **asked)
    return render(request, "compare_runs", choices=choices, asked=asked, listing=listing)
