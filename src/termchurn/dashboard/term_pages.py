"""The pages about one word or phrase."""

import functools
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from termchurn.dashboard.parameters import PAGE_ROWS, OpenStore, Page, Typed
from termchurn.dashboard.rendering import listed, paged, render, url
from termchurn.store import Store

router = APIRouter()

WORD = "FROM words WHERE word = ?"


@router.get("/find")
def find(request: Request, store: OpenStore, q: Typed = "") -> Response:
    tokens = _tokens(store, q)
    if not tokens:
        return render(request, "unknown", q=q)
    return RedirectResponse(url(request, "/phrase" if tokens[1:] else "/word", q=" ".join(tokens)), 303)


@router.get("/word")
def word(request: Request, store: OpenStore, q: Typed = "", beside: Typed = "") -> Response:
    if not (words := _described(store, q)):
        return find(request, store, q) if _tokens(store, q)[1:] else render(request, "unknown", q=q)
    words += _described(store, beside)
    shares = [max(row["left_count"], row["right_count"]) / word["total"] for word in words for row in word["neighbors"]]
    return render(
        request,
        "word",
        word=words[0],
        words=words,
        beside=beside,
        largest_share=max(shares, default=0),
        histograms=_histograms(store, request.state.info["run_id"]),
        marks=[
            {"word": word["word"], "entropy": word["entropy"], "index": index}
            for index, word in enumerate(words)
            if word["entropy"] is not None
        ],
        phrases=listed(store.extensions, words[0]["word"], limit=8 if words[1:] else 6),
    )


@router.get("/phrase")
def phrase(request: Request, store: OpenStore, q: Typed = "") -> Response:
    tokens = _tokens(store, q)
    if len(tokens) < 2:
        return find(request, store, q)
    spelled = " ".join(tokens)
    if not (counts := store.ngram(spelled).to_dicts()):
        return render(request, "phrase", phrase=spelled)
    return render(
        request,
        "phrase",
        phrase=spelled,
        counts=counts[0],
        extensions=listed(store.extensions, spelled),
        groups=listed(store.by_group, spelled),
    )


@router.get("/concordance")
def concordance(
    request: Request,
    store: OpenStore,
    q: Typed = "",
    page: Page = 1,
    size: Annotated[int, Query(ge=1, le=PAGE_ROWS)] = PAGE_ROWS,
) -> Response:
    if not q:
        return render(request, "unknown", q=q)
    return render(request, "concordance", q=q, listing=paged(store.kwic, page, size, phrase=q))


@functools.lru_cache(maxsize=4)
def _histograms(store: Store, run_id: str) -> dict[str, Any]:
    """The same for every word of a run."""
    return {"all": store.entropy_histogram(min_tf=1).to_dicts(), "frequent": store.entropy_histogram().to_dicts()}


def _tokens(store: Store, typed: str) -> list[str]:
    return store.entropy(typed)["word"].to_list() if typed else []


def _described(store: Store, typed: str) -> list[dict[str, Any]]:
    """The row of `words` with its neighbours, if what was typed is one word of the corpus."""
    # A link spells the word as the store does, and needs no tokenising.
    found = store.sql(WORD, [typed]).to_dicts() if typed else []
    if not found and len(tokens := _tokens(store, typed)) == 1:
        found = store.sql(WORD, tokens).to_dicts()
    return [word | {"neighbors": store.neighbors(word["word"]).to_dicts()} for word in found]
