"""Reads a run's files again, checks that they have not changed, and gives each record its `doc_id`."""

import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from termchurn.bounds import Bounds
from termchurn.compute.budget import document_limit
from termchurn.corpus.shards.splits import piece_digest
from termchurn.errors import InputError, UsageError
from termchurn.inputs.gathering import gather
from termchurn.inputs.places import is_url, location
from termchurn.native import I64
from termchurn.readers import Documents, InputFile, Piece, cut, parse
from termchurn.readers.kept_fields import whole_values
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.run import Snapshot

_AGAIN = "Run termchurn again, and then clean."


class LostSource(UsageError):
    """A file cannot be read again as the run read it."""


def _changed(name: str) -> LostSource:
    return LostSource(f"{name} has changed since the run, or this termchurn reads it differently. {_AGAIN}")


@dataclass(frozen=True)
class Reread:
    """A piece of a file. For each of its records, the number of its tokens, and its `doc_id` if it has any."""

    piece: Piece
    documents: Documents
    tokens: list[int]
    doc_ids: list[int | None]


class Sources:
    def __init__(self, run: Snapshot) -> None:
        self._run, self.settings = run, run.recorded
        self._limit = document_limit(run.recorded.memory)

    @cached_property
    def files(self) -> list[tuple[InputFile, Path]]:
        """In the run's order, each with its name below the folder that they all share."""
        rows = self._run.cursor().execute("SELECT path, bytes, digest FROM source_files ORDER BY source_id").fetchall()
        names = [name for name, *_ in rows]
        found = self._find(names)
        for name, size, digest in rows:
            if name not in found or found[name].size != size:
                raise _changed(name)
            # In a slice, more follows the hash.
            if self._run.run.has_digests and not digest.startswith(self._digest(found[name])):
                raise _changed(name)
        return list(zip(map(found.__getitem__, names), _relative(names), strict=True))

    def texts(self, doc_ids: I64) -> Iterator[bytes]:
        """The original text of some documents, in order. A lean store has none, so its files are read again."""
        if not self.settings.lean:
            yield from corpus_of(self._run).texts(doc_ids.tolist())
        elif len(doc_ids):
            wanted = set(doc_ids.tolist())
            for read in (read for _, _, pieces in self.reread() for read in pieces):
                yield from (read.documents.texts[at] for at, doc_id in enumerate(read.doc_ids) if doc_id in wanted)

    def reread(self) -> Iterator[tuple[InputFile, Path, Iterator[Reread]]]:
        """Each of `files` with its pieces, which must be taken in turn.

        Lines do not tell records apart, as in a JSON array or an archive. Their order and their tokens do.
        """
        from termchurn.writers import tokens_of

        stored = corpus_of(self._run).tokenized_documents(breaks=False)
        waiting, numbers = next(stored, None), corpus_of(self._run).listed_doc_ids()
        last_of = dict(self._run.cursor().execute("SELECT path, max(doc_id) FROM documents GROUP BY path").fetchall())

        def pieces(file: InputFile) -> Iterator[Reread]:
            nonlocal waiting
            for piece, documents in self._parsed(file):
                every = list(tokens_of(documents.texts, self.settings))
                # A record that the run's own --where left out has a number too, and nothing else in the store.
                doc_ids = [next(numbers) if tokens else None for tokens in every]
                for record in zip(doc_ids, documents.lines.tolist(), every, strict=True):
                    if waiting and record[0] == waiting[0]:
                        if record != waiting:
                            raise _changed(file.name)
                        waiting = next(stored, None)
                yield Reread(piece, documents, [tokens.count(b" ") + bool(tokens) for tokens in every], doc_ids)
            if waiting and waiting[0] <= last_of.get(file.name, -1):
                raise _changed(file.name)

        return ((file, name, pieces(file)) for file, name in self.files)

    def _parsed(self, file: InputFile) -> Iterator[tuple[Piece, Documents]]:
        piece_bytes = Bounds.from_environment().piece_bytes
        pieces = cut(file, replace(self.settings, fields=(), lean=False), piece_bytes, self._limit)
        while True:
            with whole_values():
                if not (piece := next(pieces, None)):
                    return
            yield piece, parse(file, piece, replace(self.settings, fields=("none",)), self._limit)

    def _find(self, names: list[str]) -> dict[str, InputFile]:
        for name in names:
            if name.startswith(("<", "/dev/", "/proc/")):
                raise LostSource(
                    f"The run read {name}, which cannot be read again. Save it as a file, and run on that."
                )
            if not (is_url(name) or Path(name).is_file()):
                raise LostSource(f"{name} has gone since the run. Put it back, or run termchurn again.")
        with tempfile.TemporaryDirectory(prefix="termchurn-") as spool:
            return {file.name: file for file in gather([*map(location, names)], self.settings, Path(spool))}

    def _digest(self, file: InputFile) -> str:
        pieces = cut(file, self.settings, Bounds.from_environment().piece_bytes, self._limit)
        try:
            return f"{sum(piece_digest(file, piece) >> 64 for piece in pieces) % 2**64:016x}"
        except InputError as problem:
            raise LostSource(f"{problem} The run could read it. {_AGAIN}") from None


def _relative(names: list[str]) -> list[Path]:
    """A folder such as `year=2024` is a field of its files, so it is never left out."""
    paths = [Path(*(step for step in re.split("/|://", name) if step != "..")) for name in names]
    shared = Path(os.path.commonpath([path.parent for path in paths]))
    while "=" in shared.name[1:]:
        shared = shared.parent
    return [path.relative_to(shared) for path in paths]
