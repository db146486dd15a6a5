"""The pages that compare two slices, groups or runs."""

from dataclasses import replace
from typing import Annotated, Any

from duckdb import ConstantExpression
from fastapi import APIRouter, Depends, Request, Response

from termchurn.dashboard.explanations import EMPTY_SLICE
from termchurn.dashboard.filters import OTHER, Filters
from termchurn.dashboard.listings import STRONGEST, Listing, slowly
from termchurn.dashboard.parameters import Direction, Page, Unit
from termchurn.dashboard.rendering import moment, render
from termchurn.dashboard.scope import Run, Scope, Searched
from termchurn.errors import UsageError

router = APIRouter(prefix="/compare")


def _comparing(by: Unit = "df", numbers: bool = False, fragments: bool = False) -> dict[str, Any]:
    return {"by": by, "numbers": numbers, "fragments": fragments}


Comparing = Annotated[dict[str, Any], Depends(_comparing)]


def _findings(scope: Scope, question: str, page: int, asked: dict[str, Any]) -> Listing:
    return slowly(scope, question, limit=STRONGEST + 1, **asked).strongest(page)


@router.get("")
def groups(
    request: Request, scope: Searched, options: Comparing, group: str = "", against: str = "", page: Page = 1
) -> Response:
    if not (group_by := scope.run.settings.group_by):
        return slices(request, scope, options, page)
    scope.require_counts()
    names = scope.store.sql("SELECT group_name FROM groups ORDER BY group_name")["group_name"].to_list()
    if len(names) < 2:
        return render(request, "compare_groups", names=names)
    against = "" if against == (group or names[0]) else against
    asked: dict[str, Any] = {"group": group or names[0], "against": against or None} | options
    by = group_by if group_by in scope.axes else "group_name"
    others = (
        scope.filters.at(by, against)
        if against
        else scope.filters.also(f"group_name != {ConstantExpression(asked['group'])}")
    )
    sides = {"by": by, "own": scope.filters.at(by, asked["group"]), "others": others}
    listing = _findings(scope, "keyness", page, asked)
    return render(request, "compare_groups", names=names, asked=asked, listing=listing, **sides)


@router.get("/slices")
def slices(request: Request, scope: Searched, options: Comparing, page: Page = 1) -> Response:
    """The page's own slice, against a second one or else the rest."""
    other = Filters.among(request.query_params.multi_items(), OTHER)
    if not scope.filters:
        return render(request, "compare_slices", other=other, asked=options, listing=None)
    rest, against = Filters().also(f"({scope.condition}) IS NOT TRUE"), _unless_empty(scope.run, other)
    asked = options | {"against_where": against and against.condition}
    step = scope.counting() or (against and against.counting())
    listing = Listing(step=step) if step else _findings(scope, "keyness", page, asked)
    # A finding's own page has the documents of both sides, over the field that tells them apart.
    both = scope.filters.shared_with(other) if against else Filters()
    differing = [name.partition(".")[2] for name in scope.filters.names if not both[name]]
    by = next((axis for axis in scope.axes if axis in differing), None)
    by = by or next((axis for axis, field in scope.axes.items() if field.name in differing), None)
    sides = {"other": other, "against": against, "rest": rest, "both": both, "by": by}
    return render(request, "compare_slices", asked=asked, listing=listing, **sides)


def _unless_empty(run: Run, filters: Filters) -> Scope | None:
    try:
        return Scope(run, filters) if filters else None
    except UsageError as problem:
        if str(problem).startswith(EMPTY_SLICE):
            return None
        raise


@router.get("/runs")
def runs(
    request: Request,
    scope: Searched,
    options: Comparing,
    old: str = "",
    new: str = "",
    direction: Direction = "both",
    page: Page = 1,
) -> Response:
    choices = [(run["run_id"], moment(run["finished_at"])) for run in scope.whole.runs().to_dicts()]
    if len(choices) < 2:
        return render(request, "compare_runs", choices=choices)
    scope.require_counts()
    asked: dict[str, Any] = {"old": old or choices[1][0], "new": new or choices[0][0], "direction": direction} | options
    found = _findings(scope, "diff", page, asked)
    listing = replace(found, rows=_exactly(scope, found, asked)) if found.rows else found
    return render(request, "compare_runs", choices=choices, asked=asked, listing=listing)


def _exactly(scope: Scope, changes: Listing, asked: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows, with their rates and what was added. A count under the cut-off is looked up in the run's index."""
    by, rows = asked["by"], [dict(row) for row in changes.rows]
    size_name, scale = ("documents", 100) if by == "df" else ("tokens", 1e6)
    sizes = {}
    for side in ("old", "new"):
        store = scope.store.in_run(asked[side])
        sizes[side] = store.ask("info").beside[size_name]
        if rare := [row for row in rows if row[f"{side}_count"] is None]:
            for row, count in zip(rare, store.count([row["ngram"] for row in rare], literal=True)[by], strict=True):
                row[f"{side}_count"] = count or 0
    only_added = changes.beside["only_added"]
    for row in rows:
        row["added"] = row["new_count"] - row["old_count"]
        row["old_rate"] = scale * row["old_count"] / sizes["old"]
        row["new_rate"] = (
            scale * row["added" if only_added else "new_count"] / (sizes["new"] - sizes["old"] * only_added or 1)
        )
    return rows
