"""What a page is about: one run, or a slice of it."""

from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from itertools import chain
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from termchurn.corpus.search.syntax import has_signs
from termchurn.dashboard import background
from termchurn.dashboard.access.guards import comes_from_another_site
from termchurn.dashboard.fields import Field, axes_of, fields_of
from termchurn.dashboard.filters import Filters
from termchurn.dashboard.parameters import MAX_QUERY_CHARACTERS, OpenRun
from termchurn.dashboard.rendering import OtherPage
from termchurn.dashboard.served import Served
from termchurn.errors import UsageError
from termchurn.sandbox import Step
from termchurn.settings.recorded import Recorded
from termchurn.store import Store

Result = TypeVar("Result")

# Enough to open a slice that was counted earlier.
SECONDS_TO_OPEN = 0.3


class Run:
    """`store` has all its documents, and `info` is its row of the table `run`."""

    def __init__(self, store: Served, info: dict[str, Any]) -> None:
        self.store, self.info = store, info
        self.key = (store.path, info["run_id"], info["finished_at"])
        # A run that recorded no `lean` kept no text.
        self.settings = Recorded.from_json({"lean": True} | info["settings"])
        self.fields = _kept((self.key, fields_of), lambda: store.apply(fields_of, self.settings.group_by))


class Scope:
    """`whole` is the run, and `store` its documents that pass the filters."""

    def __init__(self, run: Run, filters: Filters) -> None:
        self.run, self.whole, self.filters = run, run.store, filters
        self.has_text = not run.settings.lean
        # Whether its tokens are a model's.
        self.has_word_pieces = bool(run.settings.model)
        self.condition = filters.condition(run.fields.types) if filters else ""
        if len(self.condition) > MAX_QUERY_CHARACTERS:
            raise UsageError(f"A slice's condition may have up to {MAX_QUERY_CHARACTERS:,} characters.")
        self.store = self.whole.where(self.condition) if filters else self.whole
        self.documents = self.store.apply(Store.document_count) if filters else run.info["documents"]
        # A condition may name the time, so its documents can change within a run.
        self.key = (run.key, self.condition, self.documents)

    @cached_property
    def axes(self) -> dict[str, Field]:
        return axes_of(self.run.fields.offered)

    def kept(self, function: Callable[..., Result], /, *args: Hashable, **kwargs: Hashable) -> Result:
        """What a function of the store gives, where that is small and many pages need it."""
        key = (self.key, function, args, *kwargs.items())
        return _kept(key, lambda: self.store.apply(function, *args, **kwargs))

    def is_pattern(self, typed: str) -> bool:
        """Whether it has signs that would be dropped if it were read as words."""
        return has_signs(typed) and not any(map(has_signs, chain(*self.whole.apply(Store.tokenize, typed))))

    def can_find(self, listed: str) -> bool:
        """What a listing shows can be searched for, except a model's spaces and pieces of words."""
        if not self.has_word_pieces:
            return True
        return bool(listed.strip() and self.whole.count([listed], literal=True, across_breaks=True)["tf"][0])

    def counting(self) -> Step | None:
        """None once rankings can answer. Searches and trends always can."""
        if not self.filters:
            return None
        found = background.outcome(self.key, self.store, lambda store: store.info(), SECONDS_TO_OPEN)
        return found if isinstance(found, Step) else None

    def require_counts(self) -> None:
        if step := self.counting():
            raise OtherPage("waiting", step=step)


def _kept(key: Hashable, make: Callable[[], Result]) -> Result:
    if not (slot := _slot(key)):
        slot.append(make())
    return slot[0]


@lru_cache(256)
def _slot(key: Hashable) -> list[Any]:
    return []


def _scope(request: Request, whole: OpenRun) -> Scope:
    run = request.state.run = Run(whole, request.state.info)
    if comes_from_another_site(request.headers):
        # As in the console, another site's link runs no SQL until the visitor has read it.
        plain = {"", *axes_of(run.fields.offered)}
        given = request.query_params.multi_items()
        sql = [text for name, text in given if name.endswith("where") or (name == "by" and text not in plain)]
        if sql := [text for text in sql if not text.isidentifier()]:
            raise OtherPage("linked", sql=sql)
    request.state.scope = Scope(run, Filters.among(request.query_params.multi_items()))
    return request.state.scope


def _counted(scope: Annotated[Scope, Depends(_scope)]) -> Scope:
    scope.require_counts()
    return scope


Searched = Annotated[Scope, Depends(_scope)]
Counted = Annotated[Scope, Depends(_counted)]
