"""A run's documents that meet a condition, as if they were a store of their own.

A search only masks its hits by the slice's documents. Any other question reads a database of the slice's own, which
the passes of a run count from the run's shards when it is first wanted. So no question needs a second form.
"""

import functools
import logging
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from termchurn import sandbox
from termchurn.errors import TransientError
from termchurn.folder import StoreFolder
from termchurn.settings.parsing import all_of
from termchurn.snapshot.rows import explaining_queries
from termchurn.snapshot.run import Confined, Once, OpenRun, Snapshot, remembered
from termchurn.snapshot.tasks import cached_file, digest_of
from termchurn.snapshot.typed_text import encodable

if TYPE_CHECKING:
    from termchurn.native import I64

OPEN_SLICES = 8
# A condition may name the time, so its documents are found again after this.
CONDITION_SECONDS = 60

log = logging.getLogger("termchurn")


class _Count:
    """The state that slices of the same documents share. It does not refer to the run, so that can be closed."""

    def __init__(self) -> None:
        self.snapshot: OpenRun | None = None
        self.opening = threading.Lock()
        self.remembered: dict = {}


@remembered
def _recent_conditions(run: Snapshot) -> "Callable[[Hashable], Once[I64]]":
    return functools.lru_cache(OPEN_SLICES)(lambda condition: Once())


@remembered
def _recent_counts(run: Snapshot) -> Callable[[str], _Count]:
    return functools.lru_cache(OPEN_SLICES)(lambda digest: _Count())


def one_condition(conditions: str | Iterable[str]) -> str:
    """One condition that holds where all of these do."""
    each = list(conditions) if isinstance(conditions, Iterable) and not isinstance(conditions, str) else [conditions]
    joined = all_of(map(encodable, each))
    return Confined(joined) if any(isinstance(condition, Confined) for condition in each) else joined


def sliced(snapshot: Snapshot, condition: str | Iterable[str] | None, confined: bool = False) -> Snapshot:
    """A condition that is `confined`, or `Confined`, has no more power than the console."""
    if condition is None:
        return snapshot
    return not_empty(_narrowed(snapshot, one_condition(condition), confined))


def not_empty(snapshot: Snapshot) -> Snapshot:
    if not snapshot.documents:
        from termchurn.sql.expressions import empty_slice

        raise empty_slice(snapshot.conditions)
    return snapshot


def _narrowed(snapshot: Snapshot, condition: str, confined: bool = False) -> Snapshot:
    import numpy as np

    is_confined = confined or isinstance(condition, Confined)
    run, text = snapshot.whole, encodable(condition)
    moment = time.monotonic() // CONDITION_SECONDS
    doc_ids = _recent_conditions(run)((text, is_confined, moment)).get(lambda: _evaluated(run, text, is_confined))
    conditions = [Confined(text) if is_confined else text]
    if isinstance(snapshot, Slice):
        doc_ids, conditions = np.intersect1d(snapshot.doc_ids, doc_ids, True), [*snapshot.conditions, *conditions]
    return Slice(snapshot, doc_ids, conditions)


def sliced_alike(run: Snapshot, model: Snapshot) -> Snapshot:
    """The documents of another run that meet the conditions of `model`. There may be none."""
    return functools.reduce(_narrowed, model.conditions, run)


def _evaluated(run: Snapshot, condition: str, is_confined: bool) -> "I64":
    from termchurn.snapshot.expressions import matching

    if is_confined and not sandbox.limits:
        from termchurn.sandbox import pool

        return pool.call(functools.partial(_evaluated_afresh, run.folder, run.path, condition), pool.Allowance())
    return matching(run, condition)


def _evaluated_afresh(folder: StoreFolder, path: Path, condition: str) -> "I64":
    with explaining_queries():
        return _evaluated(OpenRun(folder, path=path), condition, is_confined=False)


class Slice(Snapshot):
    """Some documents of a run. They are counted only when a question first needs their tables."""

    doc_ids: "I64"

    def __init__(self, parent: Snapshot, doc_ids: "I64", conditions: Sequence[str] = ()) -> None:
        self._parent, self.doc_ids, self.conditions = parent, doc_ids, conditions
        self._count = _recent_counts(parent.whole)(digest_of(doc_ids))
        super().__init__(parent.folder, parent.recorded, self._count.remembered)

    @property
    def whole(self) -> OpenRun:
        return self._parent.whole

    @property
    def parent(self) -> Snapshot:
        return self._parent

    @property
    def documents(self) -> int:
        return len(self.doc_ids)

    @cached_property
    def tokens(self) -> int:
        [(tokens,)] = self.masking_cursor().execute("SELECT sum(tokens) FROM chosen_documents").fetchall()
        return int(tokens or 0)

    @property
    def counted(self) -> OpenRun:
        if self.documents == self.whole.documents:
            return self.whole
        with self._count.opening:
            while not (snapshot := self._count.snapshot) or not snapshot.path.exists():
                path = cached_file(self, (), ".duckdb", self._count_into)
                # Another count may evict it before it is open.
                with suppress(TransientError):
                    self._count.snapshot = OpenRun(self.folder, path=path)
        return snapshot

    def masking_cursor(self) -> duckdb.DuckDBPyConnection:
        import pyarrow as pa

        cursor = self.whole.cursor()
        cursor.register("slice_ids", pa.table({"doc_id": self.doc_ids}))
        cursor.register("chosen_documents", cursor.sql("FROM documents SEMI JOIN slice_ids USING (doc_id)"))
        return cursor

    def _count_into(self, target: Path) -> None:
        from termchurn.pipeline.slices import count_slice

        log.info(f"Counting a slice of {self.documents:,} documents, which later questions will reuse.")
        count_slice(self.whole, self.doc_ids, target, sandbox.report)
