"""`termchurn.Store`: the query commands, as methods that return Polars frames. docs/python.md lists them."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self, TypeVar

from polars import DataFrame

from termchurn.errors import TermchurnError
from termchurn.folder import StoreFolder
from termchurn.queries import (
    comparisons,
    concordance,
    console,
    export,
    history,
    rankings,
    refining,
    statements,
    tagging,
)
from termchurn.queries import words as vocabulary
from termchurn.queries.console import ROWS, SECONDS, Answer
from termchurn.queries.rows import Rows, explaining_queries
from termchurn.queries.snapshot import Snapshot, identity, locate
from termchurn.settings import default_store

Result = TypeVar("Result")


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

    def top(
        self,
        length: int | None = None,
        by: str = "tfidf",
        limit: int = 20,
        offset: int = 0,
        contains: str | None = None,
        stop: bool = False,
        whole: bool = False,
    ) -> DataFrame:
        """N-grams by `tfidf`, `tf`, `df` or `ridf`. `stop` adds those of stop words only; `whole` drops fragments."""
        return self._frame(rankings.top, length, by, limit, offset, contains, stop, whole)

    def phrases(
        self, length: int | None = None, contains: str | None = None, limit: int = 20, offset: int = 0
    ) -> DataFrame:
        """Whole phrases, best first."""
        return self._frame(rankings.phrases, length, contains, limit, offset)

    def entropy(
        self,
        words: str | Iterable[str] = (),
        specific: bool = False,
        generic: bool = False,
        min_tf: int | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> DataFrame:
        """The context entropy of these words, or of the 20 most `specific` or `generic` ones."""
        return self._frame(vocabulary.entropy, words, specific, generic, min_tf, limit, offset)

    def repeats(self, limit: int = 20, offset: int = 0) -> DataFrame:
        """Repeated passages, by the tokens that their copies take up."""
        return self._frame(rankings.repeats, limit, offset)

    def kwic(self, phrase: str, limit: int = 20, offset: int = 0, context: int = 8) -> DataFrame:
        """The occurrences of any phrase, with `context` tokens on each side."""
        return self._frame(concordance.kwic, phrase, limit, offset, context)

    def refine(self, query: str) -> DataFrame:
        """Each word of a search query, with its weight and whether to keep it."""
        return self._frame(refining.refine, query)

    def expansions(self, query: str, limit: int = 10) -> DataFrame:
        """The phrases that extend the words which `refine` keeps."""
        return self._frame(refining.expansions, query, limit)

    def extensions(self, phrase: str, limit: int = 10) -> DataFrame:
        """The commonest longer phrases that hold this one."""
        return self._frame(rankings.extensions, phrase, limit)

    def tag(self, inputs: Any, limit: int = 10, **reading: Any) -> DataFrame:
        """Each document's best keyphrases. `inputs` and the keywords that say how to read them are those of `run`."""
        with explaining_queries():
            # The inputs may be an iterator, so this is never tried twice.
            return tagging.tag(self._newest(), inputs, limit, **reading).frame()

    def keyness(
        self,
        group: str,
        against: str | None = None,
        by: str = "df",
        limit: int = 20,
        offset: int = 0,
        numbers: bool = False,
        fragments: bool = False,
    ) -> DataFrame:
        """The n-grams that are typical of a group, against another or against all the others."""
        return self._frame(comparisons.keyness, group, against, by, limit, offset, numbers, fragments)

    def diff(
        self,
        old: str | None = None,
        new: str | None = None,
        by: str = "df",
        limit: int = 20,
        offset: int = 0,
        direction: str = "both",
        numbers: bool = False,
        fragments: bool = False,
    ) -> DataFrame:
        """The n-grams that rose or fell between two runs, by default the last two."""
        options = by, limit, offset, direction, numbers, fragments
        return self._frame(lambda snapshot: comparisons.diff(history.Change(snapshot, old, new), *options))

    def runs(self, limit: int = 0, offset: int = 0) -> DataFrame:
        """The kept runs, newest first."""
        return self._frame(history.runs, limit, offset)

    def sql(self, query: str, parameters: Any = None) -> DataFrame:
        """Your own SQL, with a list of values for its `?`s or a dict for its `$name`s. It may use your files."""
        return self._frame(statements.sql, query, parameters)

    def console(self, query: str, seconds: float = SECONDS, max_rows: int = ROWS) -> Answer:
        """One statement from someone who may only read the store, within limits of time, memory and rows."""
        return self._ask(lambda snapshot: console.console(snapshot, query, seconds, max_rows))

    def export(self, table: str, path: str | os.PathLike[str]) -> Path:
        """Write a table to a .parquet, .csv or .jsonl file."""
        return self._ask(lambda snapshot: export.export(snapshot, table, path))

    def info(self) -> DataFrame:
        """The one row of `run`."""
        return self._frame(Snapshot.rows, "info")

    def tables(self) -> DataFrame:
        """The columns of the public tables, with their types and comments."""
        return self._frame(Snapshot.rows, "tables")

    def ngram(self, phrase: str) -> DataFrame:
        """Its row of `ngrams`, or none."""
        return self._frame(rankings.ngram, phrase)

    def neighbors(self, word: str) -> DataFrame:
        """A word's 20 most frequent neighbours."""
        return self._frame(vocabulary.neighbors, word)

    def groups(self) -> DataFrame:
        """The groups of `--group-by`, with their sizes."""
        return self._frame(rankings.groups)

    def by_group(self, phrase: str) -> DataFrame:
        """An n-gram's counts in each group. They are null if it is not in `ngrams`."""
        return self._frame(rankings.by_group, phrase)

    def entropy_histogram(self, min_tf: int | None = None) -> DataFrame:
        """How many words have each quarter of a bit of entropy."""
        return self._frame(vocabulary.entropy_histogram, min_tf)

    def word_map(self, limit: int = 2000) -> DataFrame:
        """A sample of the words that spans their frequencies, and is the same each time."""
        return self._frame(vocabulary.word_map, limit)

    def _frame(self, query: Callable[..., Rows], *arguments: Any) -> DataFrame:
        return self._ask(lambda snapshot: query(snapshot, *arguments).frame())

    def _ask(self, question: Callable[[Snapshot], Result]) -> Result:
        while True:
            before = identity(self._folder.current)
            try:
                with explaining_queries():
                    return question(self._newest())
            except TermchurnError:
                # A run that was published meanwhile may have pruned the files.
                if identity(self._folder.current) == before:
                    raise

    def _newest(self) -> Snapshot:
        with self._lock:
            snapshot = self._snapshot
            if snapshot is None or snapshot.identity != identity(locate(self._folder, self.run)):
                snapshot = self._snapshot = Snapshot(self._folder, self.run)
            return snapshot
