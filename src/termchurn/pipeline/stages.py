"""The stages of a run, in order."""

import json
import logging
import shutil
import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from termchurn import __version__
from termchurn.compute.budget import MB, Budget, TooLittleMemory
from termchurn.compute.job import Job, load
from termchurn.errors import UsageError
from termchurn.folder import FORMAT_VERSION, syncing
from termchurn.pipeline.launcher import launch
from termchurn.pipeline.resources import available_memory, usable_cores
from termchurn.pipeline.run import Run
from termchurn.text.inputs import gather, warn_if_no_ids
from termchurn.text.stoplists import read_stoplists

# DuckDB's own limit leaves out some of its buffers, the Arrow batches on their way in, and Python.
SQL_RESERVE_BYTES = 150 * MB
SQL_SHARE = 0.7
SQL_BYTES_PER_THREAD = 150 * MB

log = logging.getLogger("termchurn")


def find_inputs(run: Run) -> None:
    """List the files, and fit the job to the machine."""
    settings = run.settings
    with run.timed("inputs"):
        memory = settings.memory or available_memory() // 2
        workers = settings.workers or max(1, min(usable_cores(), Budget(memory, 1).workers_that_fit()))
        # Only the ranks know how a launcher spreads them over hosts.
        Budget(memory, 1 if settings.launcher else workers).require()
        try:
            run.scratch.mkdir(parents=True, exist_ok=True)
        except OSError as problem:
            raise UsageError(f"Cannot use {run.scratch}: {problem.strerror}. Give another --scratch.") from None
        run.job = Job(
            settings=settings,
            stoplist_text=read_stoplists(settings.stoplist),
            files=gather(run.inputs, settings, run.work),
            workers=workers,
            memory=memory,
            shard_folder=run.folder.shards,
            work_folder=run.work,
            scratch_folder=run.scratch,
            last_fingerprint=run.folder.record(run.last_run_id).get("fingerprint") if run.last_run_id else None,
        )


def count(run: Run) -> None:
    """The MPI stage."""
    started = time.perf_counter()
    shutil.rmtree(run.job.output_folder, ignore_errors=True)
    run.job.output_folder.mkdir()
    try:
        launch(run.job, run.progress)
    except TooLittleMemory as refusal:
        if run.settings.workers or run.settings.launcher or not refusal.workers_that_fit:
            raise
        log.info(f"Going on with {refusal.workers_that_fit} worker(s), since each must hold the dictionary.")
        run.job = replace(run.job, workers=refusal.workers_that_fit)
        launch(run.job, run.progress)
    run.report = load(run.job.report_path)

    steps = {row["stage"]: row["seconds"] for row in run.report.ranks if row["rank"] == 1}
    run.stage_seconds |= {"launch": time.perf_counter() - started - sum(steps.values()), **steps}
    _warn(run)


def _warn(run: Run) -> None:
    totals = run.report.totals
    if totals["documents"] == 1:
        log.warning(
            "The corpus is one document, so every idf and tf·idf is 0. "
            "If a text file holds many, say what one is with --docs line or --docs paragraph."
        )
    if totals["tagged"] >= totals["documents"] / 10:
        log.warning(f"{totals['tagged']:,} document(s) hold HTML tags, which count as words. See --markup html.")
    warn_if_no_ids(totals["identified"], run.settings)


def model(run: Run) -> None:
    """Load the counts into a new database, and derive the rest."""
    with run.timed("model"):
        import pyarrow as pa

        from termchurn.compute.output import read_output
        from termchurn.sql.builder import Builder

        run.progress("model", 0, 1)
        if hasattr(run, "builder"):
            run.builder.close()
        for leftover in run.work.glob(f"{run.database.name}*"):
            leftover.unlink()
        memory = int((run.job.memory - SQL_RESERVE_BYTES) * SQL_SHARE)
        threads = max(1, min(usable_cores(), run.job.workers, memory // SQL_BYTES_PER_THREAD))
        run.builder = Builder(run.database, run.sql_scratch, memory, threads)
        run.callback(run.builder.close)

        report = run.report
        inputs = read_output(run.job.output_folder)
        inputs["sources"] = pa.Table.from_pylist([{"source_id": i, **row} for i, row in enumerate(report.sources)])
        inputs["shards"] = pa.Table.from_pylist(report.shards)
        variables = report.totals | report.chosen | {"top": run.settings.top}
        with syncing(run.database):
            run.builder.build(_families(run), inputs, variables)
            if not run.settings.lean:
                from termchurn.pipeline.fields import add_fields

                shards = [
                    (run.folder.shards / row["name"], row["first_doc_id"], row["first_source"]) for row in report.shards
                ]
                run.fields = add_fields(run.builder, shards, [row["path"] for row in report.sources], run.settings)
        run.progress("model", 1, 1)


def check(run: Run) -> None:
    with run.timed("check"):
        run.builder.check(_families(run))


def publish(run: Run) -> None:
    """Record the run in its database, and make that the current one."""
    import pyarrow as pa

    stages = {"stage": list(run.stage_seconds), "seconds": list(run.stage_seconds.values())}
    with run.timed("publish"):
        inputs = {"stages": pa.table(stages), "ranks": pa.Table.from_pylist(run.report.ranks)}
        run.builder.build(["run"], inputs, _description(run))
        run.builder.finish()
        record = {"fingerprint": run.report.fingerprint, "shards": [shard["name"] for shard in run.report.shards]}
        run.folder.publish(run.run_id, run.database, record)


def _families(run: Run) -> list[str]:
    """The folders of models and checks that the settings call for."""
    optional = {"phrases": run.settings.phrases, "groups": run.settings.group_by, "repeats": run.settings.repeats}
    return ["core", *(family for family, is_wanted in optional.items() if is_wanted)]


def _description(run: Run) -> dict[str, Any]:
    chosen = {"workers": run.job.workers, "memory": run.job.memory}
    chosen |= {name: run.report.chosen[name] for name in ("sub", "parts", "min_count")}
    return {
        "run_id": run.run_id,
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "started_at": run.started_at.replace(tzinfo=None),
        "finished_at": datetime.now(UTC).replace(tzinfo=None),
        "settings": json.dumps(run.settings.as_dict() | chosen | {"min_count_auto": run.settings.min_count == "auto"}),
    }
