"""What a page is about: one run, or a slice of it."""

from functools import cached_property
from typing import Annotated

from fastapi import Depends, Request

from termchurn.dashboard.fields import Field, axes_of, fields_of, types_of
from termchurn.dashboard.filters import Filters
from termchurn.dashboard.guards import comes_from_another_site
from termchurn.dashboard.parameters import MAX_QUERY_CHARACTERS, open_store
from termchurn.dashboard.rendering import OtherPage
from termchurn.errors import UsageError
from termchurn.snapshot.run import Step
from termchurn.store import Store


class Scope:
    """`whole` is the run, and `store` its documents that pass the filters."""

    def __init__(self, whole: Store, filters: Filters) -> None:
        self.whole, self.filters, self._run = whole, filters, whole.snapshot()
        self.condition = filters.condition(types_of(self._run)) if filters else ""
        if len(self.condition) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"A slice's condition may have up to {MAX_QUERY_CHARACTERS:,} characters.")
        self.store = whole.where(self.condition, confined=True) if filters else whole
        self._snapshot = self.store.snapshot()
        self.documents, self.has_text = self._snapshot.documents, not self._run.recorded.lean
        # A condition may name the time, so its documents can change within a run.
        self.key = (self._run.identity, self.condition, self.documents)

    @cached_property
    def axes(self) -> dict[str, Field]:
        return axes_of(fields_of(self._run))

    @property
    def has_word_pieces(self) -> bool:
        """Whether its tokens are a model's."""
        return bool(self._run.tokenization.model)

    def can_find(self, listed: str) -> bool:
        """What a listing shows can be searched for, except a model's spaces and pieces of words."""
        if not self.has_word_pieces:
            return True
        return bool(listed.strip() and self.whole.count([listed], literal=True, across_breaks=True)["tf"][0])

    def counting(self) -> Step | None:
        """None once rankings can answer. Searches and trends always can."""
        return self._snapshot.preparing()

    def require_counts(self) -> None:
        if step := self.counting():
            raise OtherPage("waiting", step=step)


def _scope(request: Request, run: str = "") -> Scope:
    whole = open_store(request, run)
    request.state.fields = fields_of(whole.snapshot())
    if comes_from_another_site(request.headers) and any(name.endswith("where") for name in request.query_params):
        # As in the console, another site's link runs no SQL until the visitor has read it.
        raise OtherPage("linked")
    request.state.scope = Scope(whole, Filters.among(request.query_params.multi_items()))
    return request.state.scope


def _counted(scope: Annotated[Scope, Depends(_scope)]) -> Scope:
    scope.require_counts()
    return scope


Searched = Annotated[Scope, Depends(_scope)]
Counted = Annotated[Scope, Depends(_counted)]
