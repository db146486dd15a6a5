"""The runs that a store keeps, and what changed between two of them."""

import logging
from datetime import datetime
from functools import cached_property
from typing import Any

import duckdb

from termchurn.errors import TermchurnError, UsageError
from termchurn.queries.arguments import page
from termchurn.queries.declaring import Job, question
from termchurn.queries.parameters import Limit, Offset
from termchurn.queries.rows import Rows
from termchurn.queries.snapshot import Snapshot, attach, connect, identity, remembered
from termchurn.settings import READING, TOKENS, Settings, flag_name

COLUMNS = {"run_id": str, "started_at": datetime, "finished_at": datetime, "documents": int, "tokens": int}

_CONTENTS = "SELECT path, digest, documents, tokens FROM source_files"
_CHANGES_NO_COUNT = ("id_field", "on_error", "group_by", "date_format")

log = logging.getLogger("termchurn")


@question(Job.COMPARE, COLUMNS | {"current": bool})
def runs(snapshot: Snapshot, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """List the runs that the store keeps, newest first."""
    if snapshot.identity != identity(snapshot.folder.current):
        snapshot = Snapshot(snapshot.folder)
    found = {snapshot.run["run_id"]: snapshot.run}
    for run_id in set(snapshot.folder.run_ids()) - found.keys():
        try:
            found[run_id] = _other_run(snapshot, run_id)
        except TermchurnError as problem:
            # A run that was pruned just now is no loss.
            if run_id in snapshot.folder.run_ids():
                log.warning(f"Run {run_id} is left out. {problem}")
    described = [{column: run[column] for column in COLUMNS} for run in found.values()]
    return snapshot.rows("runs", runs=described, current=snapshot.run["run_id"], **page(limit, offset))


@remembered
def _other_run(snapshot: Snapshot, run_id: str) -> dict[str, Any]:
    return Snapshot(snapshot.folder, run_id).run


class Change:
    """Two runs that can be compared. By default the new one is `snapshot`, and the old one is the run before it."""

    def __init__(self, snapshot: Snapshot, old: str | None = None, new: str | None = None) -> None:
        folder = snapshot.folder
        self.new = snapshot if new in (None, snapshot.run["run_id"]) else Snapshot(folder, new)
        earlier = [run_id for run_id in folder.run_ids() if run_id < self.new.run["run_id"]]
        if old is None and not earlier:
            raise UsageError(
                f"{folder.path} keeps no run before {self.new.run['run_id']}. "
                "Run termchurn again when the corpus has changed, with a --keep of 2 or more."
            )
        self.old = Snapshot(folder, old or earlier[-1])
        if self.old.run["run_id"] == self.new.run["run_id"]:
            raise UsageError("Name two different runs. `termchurn runs` lists them.")
        if differing := self._differing(TOKENS):
            raise UsageError(f"These runs cannot be compared: they were tokenised with different {differing}.")
        shortest, longest = zip(self.old.recorded["ngrams"], self.new.recorded["ngrams"], strict=True)
        self.lengths = max(shortest), min(longest)
        if max(shortest) > min(longest):
            raise UsageError("These runs cannot be compared: their --ngrams have no length in common.")

    @cached_property
    def only_added(self) -> bool:
        """Whether the new run has every document of the old one, read in the same way, and more."""
        old, new = (set(run.cursor().execute(_CONTENTS).fetchall()) for run in (self.old, self.new))
        return old < new and self.old.run["documents"] < self.new.run["documents"] and not self._differing(READING)

    @property
    def description(self) -> str:
        subject = "What was added by run" if self.only_added else "Run"
        return f"{subject} {self.new.run['run_id']}, against run {self.old.run['run_id']}."

    def connect(self) -> duckdb.DuckDBPyConnection:
        """A DuckDB that has the runs as `old` and `new`."""
        connection = connect(self.new.path, name="new")
        attach(connection, self.old.path, "old")
        return connection

    def _differing(self, group: str) -> str:
        names = [name for name in Settings().as_dict(group) if name not in _CHANGES_NO_COUNT]
        return ", ".join(flag_name(name) for name in names if self.old.recorded[name] != self.new.recorded[name])
