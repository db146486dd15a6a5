"""The pages about whole documents: one with its hits marked, and duplicates side by side."""

from dataclasses import replace
from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from termchurn.dashboard import marking
from termchurn.dashboard.listings import slowly
from termchurn.dashboard.marking import Name
from termchurn.dashboard.parameters import PAGE_ROWS, Page, Typed
from termchurn.dashboard.rendering import render
from termchurn.dashboard.scope import SECONDS_TO_OPEN, Searched

router = APIRouter()

ALIKE = 5

_OWN_COLUMNS = ("doc_id", "id", "path", "line")

Place = Annotated[int | None, Query(ge=0)]


@router.get("/document")
def document(
    request: Request,
    scope: Searched,
    id: str | None = None,
    doc: Place = None,
    q: Typed = "",
    literal: bool = False,
    across_breaks: bool = False,
    cut: bool = False,
    start: Place = None,
) -> Response:
    """`start` is the place of the chosen hit, or in a long document of the part to show."""
    flags = {"literal": literal, "across_breaks": across_breaks}
    excerpt, hits, namesakes = scope.whole.apply(
        marking.with_hits, Name(id, doc), q, flags, start, marking.SHOWN_CHARACTERS
    )
    alike = slowly(scope, "find", SECONDS_TO_OPEN, like_doc_id=excerpt.row["doc_id"], limit=ALIKE)
    own_fields = {name: value for name, value in excerpt.row.items() if name not in _OWN_COLUMNS and value is not None}
    return render(
        request,
        "document",
        excerpt=excerpt,
        hits=hits,
        own_fields=own_fields,
        namesakes=namesakes,
        alike=alike,
        q=q,
        flags=flags,
    )


@router.get("/duplicates")
def duplicates(
    request: Request, scope: Searched, similarity: Annotated[float, Query(ge=0.5, le=1)] = 0.8, page: Page = 1
) -> Response:
    found = slowly(scope, "duplicates", similarity=similarity, limit=PAGE_ROWS, offset=(page - 1) * PAGE_ROWS)
    listing = replace(found, page=page, total=found.beside.get("documents", 0))
    clusters = [list(rows) for _, rows in groupby(listing.rows, lambda row: row["cluster"])]
    openings = scope.whole.apply(marking.openings, [rows[0]["doc_id"] for rows in clusters if scope.has_text])
    return render(request, "duplicates", similarity=similarity, listing=listing, clusters=clusters, openings=openings)


@router.get("/duplicates/pair")
def pair(
    request: Request, scope: Searched, id: str, other_id: str, doc: Place = None, other_doc: Place = None
) -> Response:
    sides = scope.whole.apply(marking.side_by_side, Name(id, doc), Name(other_id, other_doc))
    return render(request, "duplicate_pair", sides=sides)
