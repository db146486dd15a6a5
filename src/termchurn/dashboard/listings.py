"""The rows that a page shows: a few, one page of many, or those of a question that takes a while."""

import functools
import threading
from collections import OrderedDict
from collections.abc import Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from typing import Any

from termchurn.dashboard.parameters import PAGE_ROWS
from termchurn.dashboard.scope import Scope
from termchurn.errors import TransientError, UsageError
from termchurn.questions import catalog
from termchurn.snapshot.rows import explaining_queries, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import typed_phrase
from termchurn.store import Store

# Each further finding of a comparison must be folded into the stronger ones, so a page offers only these.
STRONGEST = 500
PATIENCE_SECONDS = 3
KEPT_ANSWERS = 64
SLOW_AT_ONCE, SLOW_WAITING = 2, 8


@dataclass(frozen=True)
class Listing:
    """One page of rows, or the store's reason for having none.

    `notes` and `beside` are those of its reply. With `has_more`, a download has more rows than the `total`.
    """

    rows: list[dict[str, Any]] = field(default_factory=list)
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    beside: dict[str, Any] = field(default_factory=dict)
    page: int = 1
    total: int = 0
    has_more: bool = False
    is_waiting: bool = False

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
        return Listing(problem=str(problem))
    return Listing(reply.value.to_dicts(), notes=reply.notes, beside=reply.beside)


def paged(scope: Scope, question: str, page: int, total: int | None = None, /, **keywords: Any) -> Listing:
    """`total` is the number of all its rows, where the caller knows it."""
    offset = (page - 1) * PAGE_ROWS
    found = listed(scope.store, question, limit=PAGE_ROWS, offset=offset, **keywords)
    if found.problem or 0 < len(found.rows) < PAGE_ROWS:
        total = offset + len(found.rows)
    elif total is None:
        # The order of the rows does not change their number.
        total = _total(_Asked(scope, question, {name: value for name, value in keywords.items() if name != "by"}))
    return replace(found, page=page, total=total)


def slowly(scope: Scope, question: str, patience: float = PATIENCE_SECONDS, /, **keywords: Any) -> Listing:
    """Ask in the background, once for all visitors, and keep the answer. Until it is there, the listing waits."""
    return _BACKGROUND.listing(_Asked(scope, question, keywords), patience)


class _Asked:
    """A question with its arguments, as the key of its answer."""

    def __init__(self, scope: Scope, question: str, keywords: dict[str, Any]) -> None:
        self.store, self.question, self.keywords = scope.store, question, keywords
        self._key: Hashable = (scope.key, question, *keywords.items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Asked) and self._key == other._key


@functools.lru_cache(maxsize=256)
def _total(asked: _Asked) -> int:
    with explaining_queries():
        if asked.question == "top":
            return _ngrams_among(asked.store.snapshot(), **asked.keywords)
        rows = catalog.find(asked.question)(asked.store.snapshot(), limit=0, **asked.keywords)
        return sum(map(len, rows.parts))


def _ngrams_among(snapshot: Snapshot, contains: str, whole: bool, **filters: Any) -> int:
    cursor = snapshot.cursor()
    candidates = cursor.sql(statement("rank/whole_ngrams" if whole else "rank/all_ngrams"), params={"least_tf": 1})
    cursor.register("candidates", candidates)
    parameters = filters | {"contains": contains and typed_phrase(snapshot, contains)}
    return int(cursor.execute(statement("rank/top_total"), parameters).fetchall()[0][0])


class _Background:
    def __init__(self) -> None:
        self._answers: OrderedDict[_Asked, Future[Listing]] = OrderedDict()
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(SLOW_AT_ONCE)

    def listing(self, asked: _Asked, patience: float) -> Listing:
        with self._lock:
            if asked not in self._answers:
                if sum(not answer.done() for answer in self._answers.values()) >= SLOW_AT_ONCE + SLOW_WAITING:
                    return Listing(is_waiting=True)
                self._answers[asked] = Future()
                # Not a pool's thread, which would keep the server from stopping.
                threading.Thread(target=self._answer, args=(asked, self._answers[asked]), daemon=True).start()
            answer = self._answers[asked]
            self._answers.move_to_end(asked)
            if len(self._answers) > KEPT_ANSWERS:
                del self._answers[next(old for old, its in self._answers.items() if its.done())]
        if not wait([answer], patience).done:
            return Listing(is_waiting=True)
        if answer.exception():
            with self._lock:
                self._answers.pop(asked, None)
        return Listing(is_waiting=True) if isinstance(answer.exception(), TransientError) else answer.result()

    def _answer(self, asked: _Asked, answer: Future[Listing]) -> None:
        with self._turns:
            try:
                answer.set_result(listed(asked.store, asked.question, **asked.keywords))
            except Exception as problem:
                answer.set_exception(problem)


_BACKGROUND = _Background()
