"""The store as the dashboard has it. Sandboxes answer every question, so the server itself opens no file of a run."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from polars import DataFrame

from termchurn.errors import UsageError
from termchurn.questions.declaration import Question
from termchurn.questions.parameters import ROUTE_ROWS, Texts
from termchurn.sandbox import pool
from termchurn.store import Reply, Store

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Each holds a database open, in each sandbox.
OPEN_RUNS = 4


class Documents(NamedTuple):
    """Those of a run that meet all the conditions."""

    store: Path
    run: str | None = None
    conditions: tuple[str, ...] = ()


class Served(Store):
    """All that is asked of it, and of its slices, is charged to one allowance."""

    def __init__(self, documents: Documents, allowance: pool.Allowance) -> None:
        super().__init__(documents.store, documents.run)
        self.documents, self.allowance = documents, allowance

    def apply(
        self,
        function: Callable[Concatenate[Store, Arguments], Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Call a function of the real store in a sandbox. That imports its module, which should not need FastAPI."""
        return pool.call(functools.partial(_applied, self.documents, function, *args, **kwargs), self.allowance)

    def ask(self, question: str | Question, /, *args: Any, **kwargs: Any) -> Reply:
        name = question if isinstance(question, str) else question.function.__name__
        return self.apply(within_row_limit, name, *args, **kwargs)

    def in_run(self, run: str) -> "Served":
        return Served(self.documents._replace(run=run), self.allowance)

    def where(self, condition: Texts, confined: bool = True) -> "Served":
        added = [condition] if isinstance(condition, str) else condition
        return Served(self.documents._replace(conditions=(*self.documents.conditions, *added)), self.allowance)


def within_row_limit(store: Store, question: str, /, *args: Any, **kwargs: Any) -> Reply:
    reply = store.ask(question, *args, **kwargs)
    if isinstance(reply.value, DataFrame) and len(reply.value) > ROUTE_ROWS:
        raise UsageError(
            f"That is {len(reply.value):,} rows. Ask for up to {ROUTE_ROWS:,} at a time, with limit and offset."
        )
    return reply


def info_of(store: Store) -> dict[str, Any]:
    """Every request needs it, so it is read once for each run."""
    return _info(store, store.snapshot().identity)


@functools.lru_cache(OPEN_RUNS)
def _info(store: Store, identity: tuple[int, ...]) -> dict[str, Any]:
    return store.ask("info").beside


def _applied(documents: Documents, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
    store = _opened(documents.store, documents.run)
    return function(store.where(documents.conditions) if documents.conditions else store, *args, **kwargs)


_opened = functools.lru_cache(OPEN_RUNS)(Store)
