"""The rows that a page shows: a few, one page of many, or those of a question that takes a while."""

from dataclasses import dataclass, field, replace
from typing import Any

from termchurn.dashboard import background
from termchurn.dashboard.explanations import on_page
from termchurn.dashboard.parameters import PAGE_ROWS
from termchurn.dashboard.scope import Scope
from termchurn.errors import UsageError
from termchurn.sandbox import Step
from termchurn.store import Store

# Each further finding of a comparison must be folded into the stronger ones, so a page offers only these.
STRONGEST = 500
PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Listing:
    """One page of rows, or the store's reason for having none.

    `notes` and `beside` are those of its reply. With `has_more`, a download has more rows than the `total`.
    While it has a `step`, it is still being worked out.
    """

    rows: list[dict[str, Any]] = field(default_factory=list)
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    beside: dict[str, Any] = field(default_factory=dict)
    page: int = 1
    total: int = 0
    has_more: bool = False
    step: Step | None = None

    @property
    def first(self) -> int:
        return (self.page - 1) * PAGE_ROWS + 1

    @property
    def pages(self) -> int:
        return -(-self.total // PAGE_ROWS)

    def strongest(self, page: int) -> "Listing":
        """One page of a listing that was asked for one row more than `STRONGEST`."""
        kept = self.rows[:STRONGEST]
        rows = kept[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
        return replace(self, rows=rows, page=page, total=len(kept), has_more=len(self.rows) > STRONGEST)


def listed(store: Store, question: str, /, *arguments: Any, **keywords: Any) -> Listing:
    try:
        reply = store.ask(question, *arguments, **keywords)
    except UsageError as problem:
        return Listing(problem=on_page(str(problem)))
    return Listing(reply.value.to_dicts(), notes=list(map(on_page, reply.notes)), beside=reply.beside)


def paged(scope: Scope, question: str, page: int, total: int | None = None, /, **keywords: Any) -> Listing:
    """`total` is the number of all its rows, where the caller knows it."""
    offset = (page - 1) * PAGE_ROWS
    found = listed(scope.store, question, limit=PAGE_ROWS, offset=offset, **keywords)
    if found.problem or 0 < len(found.rows) < PAGE_ROWS:
        total = offset + len(found.rows)
    elif total is None:
        # The order of the rows does not change their number.
        total = scope.kept(Store.row_count, question, **{name: keywords[name] for name in keywords if name != "by"})
    return replace(found, page=page, total=total)


def slowly(scope: Scope, question: str, patience: float = PATIENCE_SECONDS, /, **keywords: Any) -> Listing:
    """Ask in the background, once for all visitors, and keep the answer. Until it is there, the listing waits."""
    key = (scope.key, question, *keywords.items())
    found = background.outcome(key, scope.store, lambda store: listed(store, question, **keywords), patience)
    return Listing(step=found) if isinstance(found, Step) else found
