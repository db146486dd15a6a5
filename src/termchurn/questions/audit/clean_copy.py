"""Writes a run's sources again, each record as its verdict says, into a folder that appears whole or not at all."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import duckdb
import orjson
import pyarrow as pa

from termchurn.errors import TermchurnError, UsageError
from termchurn.inputs.files import listed
from termchurn.inputs.places import is_url
from termchurn.permissions import audience_of, restrict
from termchurn.questions.audit.sources import Reread, Sources
from termchurn.readers import InputFile
from termchurn.snapshot.rows import BATCH_ROWS
from termchurn.snapshot.run import Snapshot
from termchurn.writers import KEEP, Cuts, Judged, Mismatch, rewrite

# The columns of the list of what was removed.
REMOVED = (
    {"id": str | None, "path": str, "line": int, "reason": str, "tokens": int | None}
    | {"kept_id": str | None, "similarity": float | None, "item_id": str | None, "passage": str | None}
    | {"doc_id": int | None, "kept_doc_id": int | None}
)


def reason_for_rejects(snapshot: Snapshot) -> str:
    """A fault stops a run by default. Its rejects are then sound parts, such as attachments and an archive's copies."""
    return "unreadable" if snapshot.recorded.on_error == "skip" else "skipped"


class CleanCopy:
    """The cleaned folder. The constructor checks it and the sources, so that a refusal comes before any long work."""

    def __init__(self, snapshot: Snapshot, sources: Sources, folder: Path) -> None:
        self._snapshot, self._sources, self.folder = snapshot, sources, folder.expanduser().resolve()
        self.listing = self.folder.parent / f"{self.folder.name}.removed.jsonl"
        _remove_abandoned(self.folder.parent)
        self._require_room()
        self._local_files = [Path(file.path) for file, _ in sources.files if not is_url(file.name)]

    def _require_room(self) -> None:
        try:
            held = next(self.folder.iterdir(), None) if self.folder.exists() else None
        except OSError as problem:
            raise UsageError(f"Cannot write to {self.folder}: {problem.strerror}. Give another --out.") from None
        if held:
            raise UsageError(f"{self.folder} is not empty: it has {held.name}. Give --out a new or empty folder.")
        if os.path.lexists(self.listing):
            raise UsageError(f"{self.listing} exists, and is where the removals would be listed. Give another --out.")

    def write(self, verdicts: duckdb.DuckDBPyRelation, quoted_files: list[Path]) -> None:
        """`verdicts` has a row for each document of the run, in order. They may quote the `quoted_files`."""
        try:
            with _work_folder(self.folder) as work:
                with (work / "listing").open("wb") as listing:
                    self._rewrite(_Judge(self._snapshot, verdicts, listing), work / "folder")
                audience = audience_of([*self._local_files, self._snapshot.whole.path])
                restrict(work / "folder", audience)
                restrict(work / "listing", audience & audience_of(quoted_files))
                self._require_room()
                self._publish(work)
        except FileExistsError as clash:
            twice = Path(clash.filename).name
            raise UsageError(f"Two sources would both be written as {twice}. Rename one, and run again.") from None
        except (OSError, UnicodeError, RecursionError, pa.ArrowException) as problem:
            raise TermchurnError(f"Cannot write {self.folder} ({problem}). Nothing was written.") from None

    def _rewrite(self, judge: "_Judge", folder: Path) -> None:
        for file, name, pieces in self._sources.reread():
            try:
                rewrite(file, (judge.judged(file, read) for read in pieces), folder / name, self._sources.settings)
            except Mismatch as problem:
                raise TermchurnError(
                    f"The cleaned copy of {file.name}, line {problem.line}, did not read back as the original less "
                    "its cuts, so nothing was written. Leave that record out with --where, or leave out --drop-repeats."
                ) from None

    def _publish(self, work: Path) -> None:
        if self.folder.exists():
            # It keeps its owner and permissions, and may be somebody's working directory.
            for path in list((work / "folder").iterdir()):
                shutil.move(path, self.folder)
        else:
            (work / "folder").rename(self.folder)
        (work / "listing").rename(self.listing)


@contextmanager
def _work_folder(target: Path) -> Iterator[Path]:
    """A private folder beside the target. Its lock is taken before anything is put in it, and held to the end."""
    target.parent.mkdir(parents=True, exist_ok=True)
    work = Path(tempfile.mkdtemp(prefix=f".{target.name}.unfinished-", dir=target.parent))
    with (work / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
            (work / "folder").mkdir()
            yield work
        finally:
            shutil.rmtree(work, ignore_errors=True)


def _remove_abandoned(parent: Path) -> None:
    """Remove the work folders that killed commands left behind. Their locks are free."""
    for work in parent.glob(".*.unfinished-*"):
        with suppress(OSError):
            if not work.is_symlink() and {"folder", "listing"} & {path.name for path in work.iterdir()}:
                with (work / "lock").open("a") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(work)


class _Judge:
    """Gives each record its verdict, and lists what is removed."""

    def __init__(self, snapshot: Snapshot, verdicts: duckdb.DuckDBPyRelation, listing: BinaryIO) -> None:
        self._listing, self._rejected = listing, reason_for_rejects(snapshot)
        self._keeps_empty = snapshot.doc_ids is None and not snapshot.recorded.where
        self._rows = (row for batch in verdicts.to_arrow_reader(BATCH_ROWS) for row in batch.to_pylist())
        self._next = next(self._rows, None)
        unread_files = "SELECT path, line FROM rejects ANTI JOIN source_files USING (path) ORDER BY ALL"
        for path, line in snapshot.whole.cursor().execute(unread_files).fetchall():
            self._list({"path": path, "line": line, "reason": "skipped"})

    def judged(self, file: InputFile, read: Reread) -> Judged:
        documents, verdicts = read.documents, list[Cuts | None]()
        for line, _ in documents.rejects:
            self._list({"path": file.name, "line": line, "reason": self._rejected})
        ids = listed(documents.ids, len(read.doc_ids))
        for at, (doc_id, tokens) in enumerate(zip(read.doc_ids, read.tokens, strict=True)):
            if self._next and self._next["doc_id"] == doc_id:
                row, self._next = self._next, next(self._rows, None)
            else:
                reason = None if self._keeps_empty else "where"
                row = {"id": ids[at], "path": file.name, "line": int(documents.lines[at]), "reason": reason}
                row["tokens"] = tokens
            if row["reason"]:
                self._list(row)
            cuts = Cuts(documents.texts[at], row["ranges"]) if row["reason"] == "repeats" else None
            verdicts.append(cuts if row["reason"] else KEEP)
        return Judged(read.piece, documents, verdicts)

    def _list(self, row: dict[str, Any]) -> None:
        self._listing.write(orjson.dumps({name: row.get(name) for name in REMOVED}, option=orjson.OPT_APPEND_NEWLINE))
