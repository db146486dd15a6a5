"""`termchurn.Store`: the questions, as methods that return Polars frames."""

import functools
import inspect
import logging
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ParamSpec, Protocol, Self, TypeVar, overload

from polars import DataFrame

from termchurn.folder import StoreFolder
from termchurn.questions import catalog
from termchurn.questions.audit.clean import clean
from termchurn.questions.audit.duplicates import duplicates
from termchurn.questions.audit.overlap import overlap
from termchurn.questions.audit.repeats import repeats
from termchurn.questions.compare.diff import diff
from termchurn.questions.compare.keyness import keyness
from termchurn.questions.compare.runs import runs
from termchurn.questions.compare.spikes import spikes
from termchurn.questions.compare.trend import trend
from termchurn.questions.declaration import WHERE, Question
from termchurn.questions.explore.entropy_histogram import entropy_histogram
from termchurn.questions.explore.export import export
from termchurn.questions.explore.fields import fields
from termchurn.questions.explore.info import info
from termchurn.questions.explore.sql import sql
from termchurn.questions.explore.tables import tables
from termchurn.questions.explore.word_map import word_map
from termchurn.questions.parameters import Texts
from termchurn.questions.rank.entropy import entropy
from termchurn.questions.rank.phrases import phrases
from termchurn.questions.rank.similar import similar
from termchurn.questions.rank.top import top, top_row_count
from termchurn.questions.retrieve.expansions import expansions
from termchurn.questions.retrieve.find import find
from termchurn.questions.retrieve.refine import refine
from termchurn.questions.retrieve.rewrite import rewrite
from termchurn.questions.retrieve.tag import tag
from termchurn.questions.search.collocates import collocates
from termchurn.questions.search.count import count
from termchurn.questions.search.extensions import extensions
from termchurn.questions.search.neighbors import neighbors
from termchurn.questions.search.ngram import ngram
from termchurn.questions.search.search import search
from termchurn.questions.search.show import show
from termchurn.settings import default_store
from termchurn.snapshot import console, row_formats
from termchurn.snapshot.console import ROWS, SECONDS, Answer
from termchurn.snapshot.hits import has_annotations
from termchurn.snapshot.rows import Rows, explaining_queries
from termchurn.snapshot.run import OpenRun, Snapshot, identity, locate, scratch_connection
from termchurn.snapshot.slices import one_condition, sliced
from termchurn.snapshot.typed_text import typed_segments

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result", covariant=True)

log = logging.getLogger("termchurn")


@dataclass(frozen=True)
class Reply:
    """`value` is what the question's method returns. `notes` and `beside` are those of its `Rows`."""

    value: Any
    notes: list[str] = field(default_factory=list)
    beside: dict[str, Any] = field(default_factory=dict)

    def written(self, output: str, exact: bool = False) -> str:
        """Its rows, as `--output` prints them."""
        with explaining_queries(), scratch_connection(threads=1) as connection:
            rows = Rows(connection, [connection.from_arrow(self.value.to_arrow())])
            return "".join(row_formats.written(rows, output, exact))


class _Method(Protocol[Arguments, Result]):
    @overload
    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result: ...
    @overload
    def __call__(self, *args: Any, where: Texts | None, **kwargs: Any) -> Result: ...


@overload
def _method(question: Question[Arguments, Rows]) -> _Method[Arguments, DataFrame]: ...
@overload
def _method(question: Question[Arguments, Path]) -> _Method[Arguments, Path]: ...
@overload
def _method(question: Question[Arguments, Rows | str]) -> _Method[Arguments, DataFrame | str]: ...
def _method(question: Question) -> Any:
    """The question's own name, help and signature, with the store in place of the snapshot, and `where`."""

    def method(self: "Store", *args: Any, **kwargs: Any) -> Any:
        return self.ask(question, *args, **kwargs).value

    _, *own = question.signature.parameters.values()
    parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)] + [
        each.replace(annotation=getattr(each.annotation, "__origin__", each.annotation)) for each in [*own, WHERE]
    ]
    returned = {Rows: DataFrame, Path: Path}.get(question.signature.return_annotation, DataFrame | str)
    signature = inspect.Signature(sorted(parameters, key=lambda each: each.kind), return_annotation=returned)
    vars(functools.update_wrapper(method, question.function))["__signature__"] = signature
    return method


class Store:
    """A store's folder. Each call reads the newest run, unless `run` names another that the store keeps.

    It never blocks a run, and threads may share it. Words and phrases are tokenised as the corpus was.
    A `limit` of 0 means all.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None, run: str | None = None) -> None:
        self._folder = StoreFolder(default_store() if path is None else path)
        self.path: Path = self._folder.path
        self.run = run
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r}{f', run={self.run!r}' if self.run else ''})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path, self.run)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the file, until the next call."""
        self._snapshot = None

    top = _method(top)
    phrases = _method(phrases)
    entropy = _method(entropy)
    similar = _method(similar)

    search = _method(search)
    count = _method(count)
    collocates = _method(collocates)
    show = _method(show)
    ngram = _method(ngram)
    extensions = _method(extensions)
    neighbors = _method(neighbors)

    keyness = _method(keyness)
    trend = _method(trend)
    spikes = _method(spikes)
    runs = _method(runs)
    diff = _method(diff)

    duplicates = _method(duplicates)
    overlap = _method(overlap)
    clean = _method(clean)
    repeats = _method(repeats)

    find = _method(find)
    tag = _method(tag)
    refine = _method(refine)
    rewrite = _method(rewrite)
    expansions = _method(expansions)

    info = _method(info)
    fields = _method(fields)
    tables = _method(tables)
    entropy_histogram = _method(entropy_histogram)
    word_map = _method(word_map)
    sql = _method(sql)
    export = _method(export)

    def tokenize(self, text: str) -> list[list[str]]:
        """The tokens of a text, in a list for each stretch between breaks."""
        return self._from_one_run(lambda: typed_segments(self.snapshot().whole, text))

    def document_count(self) -> int:
        """A slice need not be counted for this."""
        return self._from_one_run(lambda: self.snapshot().documents)

    def is_annotated(self) -> bool:
        """Whether its documents have lemmas and parts of speech."""
        return self._from_one_run(lambda: has_annotations(self.snapshot()))

    def row_count(self, question: str, /, **kwargs: Any) -> int:
        """How many rows a question has without a limit."""

        def counted() -> int:
            if question == "top":
                return top_row_count(self.snapshot(), **kwargs)
            return sum(map(len, catalog.find(question)(self.snapshot(), limit=0, **kwargs).parts))

        return self._from_one_run(counted)

    def console(self, query: str, seconds: float = SECONDS, max_rows: int = ROWS) -> Answer:
        """One statement from someone who may only read the store, within limits of time, memory and rows."""
        return self._from_one_run(lambda: console.console(self.snapshot(), query, seconds, max_rows))

    def where(self, condition: Texts, confined: bool = False) -> "Store":
        """The documents that meet a SQL condition, or all of several, as a store of their own.

        A `confined` condition has no more power than `console`, and so may come from someone who may only read.
        """
        return _Slice(self, one_condition(condition), confined)

    def ask(self, question: str | Question, /, *args: Any, where: Texts | None = None, **kwargs: Any) -> Reply:
        """What any question's method returns, with the notes that it otherwise only logs."""
        asked = catalog.find(question) if isinstance(question, str) else question

        def answer() -> Reply:
            found = asked.answer(self.snapshot(), *args, where=where, **kwargs)
            return Reply(found.frame(), found.notes, found.beside) if isinstance(found, Rows) else Reply(found)

        reply = self._from_one_run(answer)
        for note in reply.notes:
            log.info(note)
        return reply

    def snapshot(self) -> Snapshot:
        """Internal: the run that answers now."""
        with self._lock:
            snapshot = self._snapshot
            if snapshot is None or snapshot.identity != identity(locate(self._folder, self.run)):
                snapshot = self._snapshot = OpenRun(self._folder, self.run)
            return snapshot

    def _from_one_run(self, answer: Callable[[], Result]) -> Result:
        with explaining_queries(), self._folder.reading(self.run):
            return answer()


class _Slice(Store):
    def __init__(self, parent: Store, condition: str, confined: bool) -> None:
        super().__init__(parent.path, parent.run)
        self._parent, self._condition, self._confined = parent, condition, confined

    def __repr__(self) -> str:
        return f"{self._parent!r}.where({self._condition!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._parent, self._condition, self._confined)

    def close(self) -> None:
        self._parent.close()

    def snapshot(self) -> Snapshot:
        return sliced(self._parent.snapshot(), self._condition, self._confined)
