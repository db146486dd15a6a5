"""Phrases over a date or a category, and what spikes."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args
from urllib.parse import quote, unquote

from fastapi import APIRouter, Query, Request, Response

from termchurn.dashboard.fields import periods_of, unit_for_spikes
from termchurn.dashboard.listings import PATIENCE_SECONDS, STRONGEST, Listing, listed, slowly
from termchurn.dashboard.parameters import Page, Typed
from termchurn.dashboard.rendering import render
from termchurn.dashboard.scope import Scope, Searched
from termchurn.sql.periods import NO_GROUP

router = APIRouter(prefix="/trends")

# Each has a colour of its own.
MOST_PHRASES = 6
CHARTED_CATEGORIES = 30
SPIKES_COOKIE, COOKIE_SECONDS = "termchurn-spikes", 400 * 86400

Measure = Literal["per_million", "tf", "df"]


@dataclass(frozen=True)
class Trend:
    """The chart has `buckets`, of the listing's `size`, and in `series` each pattern's figures for those.

    A series also has its `undated` hits, which are in no period.
    """

    by: str
    listing: Listing
    is_ordered: bool
    buckets: list[str]
    size: int
    series: list[dict[str, Any]]


def trend_of(scope: Scope, patterns: list[str], by: str, flags: dict[str, Any]) -> Trend | None:
    """By default over the run's most fitting field, if it has any."""
    if not (by := by or next(iter(scope.axes), "")):
        return None
    listing = listed(scope.store, "trend", patterns, by=by, **flags)
    is_ordered = by in scope.axes and scope.axes[by].kind != "category"
    hits: Counter[str] = Counter()
    for row in listing.rows:
        hits[row["bucket"]] += row["tf"]
    if is_ordered:
        charted = hits.keys() - {NO_GROUP}
    elif len(hits) > CHARTED_CATEGORIES:
        charted = {bucket for bucket, tf in hits.most_common(CHARTED_CATEGORIES) if tf}
    else:
        charted = set(hits)
    series = []
    for pattern in patterns if listing.rows else ():
        rows = [row for row in listing.rows if row["pattern"] == pattern and row["bucket"] in charted]
        undated = sum(row["tf"] for row in listing.rows if row["pattern"] == pattern and row["bucket"] == NO_GROUP)
        series.append(
            {"pattern": pattern, "undated": undated * is_ordered}
            | {name: [row[name] for row in rows] for name in get_args(Measure)}
        )
    return Trend(by, listing, is_ordered, [bucket for bucket in hits if bucket in charted], len(hits), series)


def spike_axes(scope: Scope) -> list[str]:
    return [axis for axis, field in scope.axes.items() if field.is_time]


def usual_spike_axis(request: Request, scope: Scope) -> str:
    """The one that this browser last chose on the overview, or else one that fits the documents."""
    axes = spike_axes(scope)
    if (chosen := unquote(request.cookies.get(SPIKES_COOKIE, ""))) in axes:
        return chosen
    if axes and (field := scope.axes[axes[0]]).kind == "date":
        return f"{field.name}:{scope.kept(unit_for_spikes, field.name)}"
    return next(iter(axes), "")


def keep_spike_axis(response: Response, by: str) -> None:
    response.set_cookie(SPIKES_COOKIE, quote(by), max_age=COOKIE_SECONDS, httponly=True, samesite="lax")


def spikes_of(scope: Scope, by: str, period: str = "", patience: float = PATIENCE_SECONDS) -> Listing:
    return slowly(scope, "spikes", patience, by=by, period=period or None, limit=STRONGEST + 1)


@router.get("")
def trends(
    request: Request,
    scope: Searched,
    q: Annotated[list[Typed], Query(default_factory=list, max_length=MOST_PHRASES)],
    by: str = "",
    measure: Measure = "per_million",
    across_breaks: bool = False,
) -> Response:
    patterns, flags = list(dict.fromkeys(filter(None, map(str.strip, q)))), {"across_breaks": across_breaks}
    trend = trend_of(scope, patterns, by, flags) if patterns else None
    values = {"patterns": patterns, "flags": flags, "by": by, "measure": measure, "most": MOST_PHRASES}
    starters = [] if patterns else [row["ngram"] for row in listed(scope.whole, "top", limit=3).rows]
    return render(request, "trends", trend=trend, starters=starters, **values)


@router.get("/spikes")
def spikes(request: Request, scope: Searched, by: str = "", period: str = "", page: Page = 1) -> Response:
    if not (by := by or usual_spike_axis(request, scope)):
        return render(request, "spikes")
    periods = scope.kept(periods_of, by)
    listing = spikes_of(scope, by, period if period in periods else "").strongest(page)
    return render(request, "spikes", axes=spike_axes(scope), by=by, periods=periods, listing=listing)
