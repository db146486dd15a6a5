"""Writes a run's sources again, each record as its verdict says, into a folder that appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import duckdb
import orjson
import pyarrow as pa

from termchurn.bounds import Bounds
from termchurn.corpus.search.hits import Corpus
from termchurn.errors import TermchurnError, UsageError
from termchurn.questions.audit.sources import Sources, changed
from termchurn.readers import InputFile, cut, parse
from termchurn.readers.kept_fields import whole_values
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import BATCH_ROWS
from termchurn.snapshot.run import Snapshot
from termchurn.writers import KEEP, Cuts, Judged, rewrite, tokens_of

LISTED = ("id", "path", "line", "reason", "tokens", "kept_id")


class CleanCopy:
    """Making one checks the folder and the sources, so that a refusal comes before any long work."""

    def __init__(self, snapshot: Snapshot, folder: Path) -> None:
        self._snapshot, self.folder = snapshot, folder.expanduser().resolve()
        self.listing = self.folder.parent / f"{self.folder.name}.removed.jsonl"
        self._require_room()
        self._sources = Sources(snapshot.whole)

    def _require_room(self) -> None:
        try:
            held = next(self.folder.iterdir(), None) if self.folder.exists() else None
        except OSError as problem:
            raise UsageError(f"Cannot write to {self.folder}: {problem.strerror}. Give another --out.") from None
        if held:
            raise UsageError(f"{self.folder} is not empty: it has {held.name}. Give --out a new or empty folder.")
        if os.path.lexists(self.listing):
            raise UsageError(f"{self.listing} is in the way of the list of what is removed. Give another --out.")

    def write(self, verdicts: duckdb.DuckDBPyRelation) -> None:
        """`verdicts` has a row for each document of the run, in order."""
        try:
            with ExitStack() as undo:
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                work = Path(tempfile.mkdtemp(prefix=f".{self.folder.name}.unfinished-", dir=self.folder.parent))
                undo.callback(shutil.rmtree, work, ignore_errors=True)
                (work / "folder").mkdir()
                with (work / "listing").open("wb") as listing:
                    judge = _Judge(self._snapshot, self._sources, verdicts, listing)
                    for file, name in self._sources.files:
                        rewrite(file, judge.pieces_of(file), work / "folder" / name, self._sources.settings)
                self._require_room()
                self._publish(work)
        except FileExistsError as clash:
            twice = Path(clash.filename).name
            raise UsageError(f"Two sources would both be written as {twice}. Rename one, and run again.") from None
        except (OSError, UnicodeError, pa.ArrowException) as problem:
            raise TermchurnError(f"Cannot write {self.folder} ({problem}). Nothing was written.") from None

    def _publish(self, work: Path) -> None:
        if self.folder.exists():
            # It keeps its owner and permissions, and may be somebody's working directory.
            for path in list((work / "folder").iterdir()):
                shutil.move(path, self.folder)
        else:
            (work / "folder").rename(self.folder)
        (work / "listing").rename(self.listing)


class _Judge:
    """Meets each record that is read with the document that it was in the run, and lists what is removed.

    Lines do not tell records apart, as in a JSON array or an archive. Their order and their tokens do.
    """

    def __init__(self, snapshot: Snapshot, sources: Sources, verdicts: duckdb.DuckDBPyRelation, out: BinaryIO) -> None:
        self._sources, self._listing = sources, out
        self._keeps_empty = snapshot.doc_ids is None and not snapshot.recorded.where
        self._documents = _stored(snapshot.whole, verdicts)
        self._next = next(self._documents, None)

    def pieces_of(self, file: InputFile) -> Iterator[Judged]:
        settings, limit = self._sources.settings, self._sources.document_limit
        pieces = cut(file, replace(settings, fields=(), lean=False), Bounds.from_environment().piece_bytes, limit)
        while True:
            with whole_values():
                if not (piece := next(pieces, None)):
                    break
            documents = parse(file, piece, replace(settings, fields=("none",)), limit)
            for line, _ in documents.rejects:
                self._list({"path": file.name, "line": line, "reason": "unreadable"})
            records = zip(documents.lines.tolist(), tokens_of(documents.texts, settings), strict=True)
            yield Judged(piece, documents, [self._verdict(file, *record) for record in records])
        if self._next and self._next.verdict and self._next.verdict["path"] == file.name:
            raise changed(file.name)

    def _verdict(self, file: InputFile, line: int, tokens: bytes) -> Cuts | None:
        row = None
        if tokens:
            if not self._next or (self._next.line, self._next.tokens) != (line, tokens):
                raise changed(file.name)
            row, self._next = self._next.verdict, next(self._documents, None)
        elif self._keeps_empty:
            return KEEP
        row = row or {"path": file.name, "line": line, "reason": "where", "tokens": len(tokens.split())}
        if not row["reason"]:
            return KEEP
        self._list(row)
        return Cuts(tokens, row["stretches"]) if row["reason"] == "repeats" else None

    def _list(self, row: dict[str, Any]) -> None:
        self._listing.write(orjson.dumps({name: row.get(name) for name in LISTED}, option=orjson.OPT_APPEND_NEWLINE))


class _Stored(NamedTuple):
    """A document of the shards. `verdict` is None if the run's own --where left it out."""

    line: int
    tokens: bytes
    verdict: dict[str, Any] | None


def _stored(run: Snapshot, verdicts: duckdb.DuckDBPyRelation) -> Iterator[_Stored]:
    rows = (row for batch in verdicts.to_arrow_reader(BATCH_ROWS) for row in batch.to_pylist())
    row = next(rows, None)
    for doc_id, line, tokens in Corpus(corpus_of(run).parts).spelled_documents(breaks=False):
        if row and row["doc_id"] == doc_id:
            yield _Stored(line, tokens, row)
            row = next(rows, None)
        else:
            yield _Stored(line, tokens, None)
