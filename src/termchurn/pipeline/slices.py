"""Has the ranks work on the shards of a finished run, or on some of its documents. Nothing in the store is written."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol, Self, cast

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.compute.encoded_corpus import EncodedCorpus, PlacedShard
from termchurn.compute.job import Job
from termchurn.compute.tasks import Count, Result, Task
from termchurn.folder import StoreFolder
from termchurn.native import I64
from termchurn.pipeline.database import Counts, build, check_counts, new_builder, record_run
from termchurn.pipeline.groups import hand_over_groups
from termchurn.pipeline.jobs import do_job, new_job
from termchurn.pipeline.resources import available_memory
from termchurn.pipeline.run import Progress, Run, explaining_failures
from termchurn.settings import TUNING, Settings
from termchurn.settings.recorded import Recorded
from termchurn.sql.builder import Builder
from termchurn.sql.run_record import RunRecord

BYTES_PER_TOKEN = 4


class FinishedRun(Protocol):
    """An open run, as the questions above this package have it."""

    folder: StoreFolder

    @property
    def path(self) -> Path: ...

    @property
    def run(self) -> RunRecord: ...

    def cursor(self) -> duckdb.DuckDBPyConnection: ...


@dataclass(frozen=True)
class Selection:
    """Some documents of the database `parent`, and the corpus that the ranks take them as."""

    parent: Path
    doc_ids: I64
    corpus: EncodedCorpus

    @classmethod
    def of(cls, connection: duckdb.DuckDBPyConnection, parent: Path, doc_ids: I64 | None) -> Self:
        """`connection` has the parent open. Without `doc_ids`, the slice is all of it."""
        rows = "document_rows"
        if doc_ids is not None:
            connection.register("selected_ids", pa.table({"doc_id": doc_ids}).__arrow_c_stream__())
            rows += " SEMI JOIN selected_ids USING (doc_id)"
        found, tokens = connection.sql(f"SELECT doc_id, tokens FROM {rows} ORDER BY doc_id").fetchnumpy().values()
        shards = []
        for name, first, size in connection.sql(
            "SELECT name, first_doc_id, documents FROM shards ORDER BY 2"
        ).fetchall():
            start, stop = found.searchsorted([first, first + size]).tolist()
            if start < stop:
                mask = np.zeros(size, bool)
                mask[found[start:stop] - first] = True
                kept = None if mask.all() else np.packbits(mask).tobytes()
                shards.append(PlacedShard(name, first, stop - start, int(tokens[start:stop].sum()), kept=kept))
        return cls(parent, found, EncodedCorpus(shards, len(found), int(tokens.sum())))

    def list_in(self, builder: Builder, with_all_inputs: bool) -> None:
        builder.list_slice(self.parent, pa.table({"doc_id": self.doc_ids}), with_all_inputs)


def count_slice(parent: FinishedRun, doc_ids: I64, target: Path, progress: Progress) -> None:
    """Leave at `target` the database of a store of these documents alone, in which they keep their doc_ids."""
    with _revisiting(parent, doc_ids, target.parent, progress) as (run, job, chosen):
        job, report = do_job(run, job, Count())
        counts = Counts.of(job, chosen.corpus, report)
        with run.timed("model"):
            builder = new_builder(run, job, run.database)
            chosen.list_in(builder, with_all_inputs=False)
            build(run, builder, counts)
        check_counts(run, builder)
        builder.set(**parent.cursor().sql("FROM run").to_arrow_table().to_pylist()[0])
        record_run(run, builder, counts)
        run.database.replace(target)


def run_task(
    parent: FinishedRun,
    task: Task[Result],
    scratch: Path,
    progress: Progress,
    doc_ids: I64 | None = None,
    tuning: Mapping[str, Any] | None = None,
) -> Result:
    """Have every worker do a task on a run's documents, and return what it gave on the first."""
    with _revisiting(parent, doc_ids, scratch, progress, **tuning or {}) as (run, job, _):
        return cast(Result, do_job(run, job, task)[1].result)


@contextmanager
def _revisiting(
    parent: FinishedRun, doc_ids: I64 | None, scratch: Path, progress: Progress, /, **tuning: Any
) -> Iterator[tuple[Run, Job, Selection]]:
    """A run with the settings of a finished one, a job on its shards, and the documents."""
    with explaining_failures(), parent.cursor() as cursor:
        chosen, record = Selection.of(cursor, parent.path, doc_ids), parent.run
        work = scratch.absolute() / f"work-{os.urandom(8).hex()}"
        with Run(_settings_for(record.settings, tuning), parent.folder, work, progress) as run:
            job = new_job(run, BYTES_PER_TOKEN * chosen.corpus.tokens)
            hand_over_groups(cursor, chosen.doc_ids, job)
            yield run, replace(job, corpus=chosen.corpus, stoplist_text=record.stoplist_text(cursor)), chosen


def _settings_for(recorded: Recorded, tuning: Mapping[str, Any]) -> Settings:
    """The run may have had other machines, so only its memory cap is kept of its tuning."""
    values = Settings.from_keywords(**tuning).as_dict(TUNING)
    values["memory"] = values["memory"] or min(recorded.memory, available_memory() // 2)
    if recorded.min_count_auto:
        values["min_count"] = "auto"
    return replace(recorded, **values)
