"""The runs that a store keeps, and what changed between two of them."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import duckdb

from termchurn.errors import TermchurnError, UsageError
from termchurn.questions.arguments import page, stored_length
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset
from termchurn.settings import READING, TOKENS, Settings, flag_name
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import OpenRun, Snapshot, attach, identity, remembered, scratch_connection
from termchurn.snapshot.slices import not_empty, sliced_alike

COLUMNS = {"run_id": str, "started_at": datetime, "finished_at": datetime, "documents": int, "tokens": int}

_CONTENTS = """
SELECT path, digest, count(*), sum(chosen_documents.tokens)
FROM chosen_documents JOIN source_files USING (path)
GROUP BY ALL
"""
# These change no count, or too few to forbid a comparison.
_CHANGES_NO_COUNT = ("id_field", "on_error", "group_by", "date_format")

log = logging.getLogger("termchurn")


@question(COLUMNS | {"current": bool})
def runs(snapshot: Snapshot, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """List the runs that the store keeps, newest first."""
    newest = snapshot.whole if snapshot.identity == identity(snapshot.folder.current) else OpenRun(snapshot.folder)
    folder, current = newest.folder, newest.run.run_id
    found = [_described(newest, snapshot)]
    for run_id in set(folder.run_ids()) - {current}:
        try:
            found.append(_described(OpenRun(folder, run_id), snapshot) if snapshot.conditions else _run(newest, run_id))
        except TermchurnError as problem:
            # A run that was pruned just now is no loss.
            if run_id in folder.run_ids():
                log.warning(f"Run {run_id} is left out. {problem}")
    return newest.rows("compare/runs", runs=found, current=current, **page(limit, offset))


def _described(run: Snapshot, model: Snapshot) -> dict[str, Any]:
    chosen = sliced_alike(run, model)
    return {column: getattr(run.run, column) for column in COLUMNS} | {
        "documents": chosen.documents,
        "tokens": chosen.tokens,
    }


@remembered
def _run(newest: Snapshot, run_id: str) -> dict[str, Any]:
    return _described(OpenRun(newest.folder, run_id), newest)


def common_lengths(one: Snapshot, other: Snapshot, length: int | None = None) -> tuple[int, int]:
    """The shortest and longest n-grams to compare. Runs can be compared only if they were tokenised the same way."""
    if differing := _differing(one, other, TOKENS):
        raise UsageError(f"These runs cannot be compared: they were tokenised with different {differing}.")
    shortest, longest = zip(one.recorded.ngrams, other.recorded.ngrams, strict=True)
    if max(shortest) > min(longest):
        raise UsageError("These runs cannot be compared: their --ngrams have no length in common.")
    if length is not None:
        stored_length(one, length)
        stored_length(other, length)
    return length or max(shortest), length or min(longest)


def side_by_side(**snapshots: Snapshot) -> duckdb.DuckDBPyConnection:
    """A DuckDB in which each one's database has the name of its keyword."""
    connection = scratch_connection()
    names: dict[Path, str] = {}
    for name, snapshot in snapshots.items():
        if (first := names.setdefault(snapshot.path, name)) == name:
            attach(connection, snapshot.path, name)
        else:
            # A file can be attached only once.
            connection.execute(f"CREATE SCHEMA {name}; CREATE VIEW {name}.ngram_counts AS FROM {first}.ngram_counts")
    return connection


def _differing(one: Snapshot, other: Snapshot, group: str) -> str:
    names = [name for name in Settings().as_dict(group) if name not in _CHANGES_NO_COUNT]
    return ", ".join(flag_name(name) for name in names if getattr(one.recorded, name) != getattr(other.recorded, name))


@contextmanager
def _in_run(run_id: str) -> Iterator[None]:
    try:
        yield
    except UsageError as problem:
        raise UsageError(f"In run {run_id}: {problem}") from None


class Change:
    """Two runs that can be compared. By default the new one is `snapshot`, and the old one is the run before it.

    If `snapshot` is a slice, they are the documents of each run that meet its conditions.
    """

    def __init__(self, snapshot: Snapshot, old: str | None = None, new: str | None = None) -> None:
        folder, own_id = snapshot.folder, snapshot.whole.run.run_id
        self.new = snapshot if new in (None, own_id) else sliced_alike(OpenRun(folder, new), snapshot)
        self.new_id = new or own_id
        earlier = [run_id for run_id in folder.run_ids() if run_id < self.new_id]
        if old is None and not earlier:
            raise UsageError(
                f"{folder.path} keeps no run before {self.new_id}. "
                "Run termchurn again when the corpus has changed, with a --keep of 2 or more."
            )
        self.old_id = old or earlier[-1]
        if self.old_id == self.new_id:
            raise UsageError("Name two different runs. `termchurn runs` lists them.")
        old_run = OpenRun(folder, self.old_id)
        with _in_run(self.old_id):
            self.old = sliced_alike(old_run, snapshot)
        self.lengths = common_lengths(self.old, self.new)

    def require_documents(self) -> None:
        """Refuse if either side has no document, since it then has no rates."""
        for run_id, chosen in ((self.old_id, self.old), (self.new_id, self.new)):
            with _in_run(run_id):
                not_empty(chosen)

    @cached_property
    def only_added(self) -> bool:
        """Whether the new run has every document of the old one, read in the same way, and more."""
        old, new = (set(run.masking_cursor().execute(_CONTENTS).fetchall()) for run in (self.old, self.new))
        return old < new and not _differing(self.old, self.new, READING)

    @property
    def description(self) -> str:
        subject = "What was added by run" if self.only_added else "Run"
        told = f"{subject} {self.new_id}, against run {self.old_id}."
        if self.old.recorded.token_rules != self.new.recorded.token_rules:
            told += " They were tokenised by different versions of the rules, so a few words differ."
        return told
