"""Fits a job to the machine, and has the ranks do it."""

import logging
import shutil
import time
from collections.abc import Callable
from dataclasses import replace

from termchurn.compute.budget import Budget, TooLittleMemory
from termchurn.compute.encoded_corpus import Encoding
from termchurn.compute.job import Job, Report, load
from termchurn.compute.tasks import Result, Task
from termchurn.errors import UsageError
from termchurn.pipeline.launcher import launch
from termchurn.pipeline.resources import available_memory, usable_cores
from termchurn.pipeline.run import Run

# With less of the input, even of a compressed one, a worker takes longer to start than it saves.
LEAST_BYTES_FOR_A_WORKER = 1_000_000

log = logging.getLogger("termchurn")


def new_job(run: Run, size: int) -> Job:
    """It still lacks its files or its corpus. `size` is about how many bytes those have."""
    settings = run.settings
    memory = settings.memory or available_memory() // 2
    worth_starting = usable_cores() if settings.launcher else min(usable_cores(), size // LEAST_BYTES_FOR_A_WORKER)
    workers = settings.workers or max(1, Budget(memory, worth_starting).workers_that_fit())
    # Only the ranks know how a launcher spreads them over hosts.
    Budget(memory, 1 if settings.launcher else workers).require()
    try:
        run.scratch.mkdir(parents=True, exist_ok=True)
    except OSError as problem:
        raise UsageError(f"Cannot use {run.scratch}: {problem.strerror}. Give another --scratch.") from None
    return Job(settings, workers, memory, run.folder.shards, run.work, run.scratch)


def do_job(
    run: Run, job: Job, task: Task[Result] | None, meanwhile: Callable[[Encoding], None] = lambda _: None
) -> tuple[Job, Report[Result]]:
    """Also return the job as it was done, which may be with fewer workers. `launch` says when `meanwhile` is called."""
    started = time.perf_counter()
    shutil.rmtree(job.output_folder, ignore_errors=True)
    job.output_folder.mkdir()
    is_small = job.corpus and job.corpus.is_small(job.bounds.tokens_without_ranks)
    if task and is_small and not (run.settings.workers or run.settings.launcher):
        from termchurn.compute.alone import work_alone

        job = replace(job, workers=1)
        report = work_alone(job, task, run.progress)
    else:
        job, report = _on_ranks(run, job, task, meanwhile)

    steps = {cost.stage: cost.seconds for cost in report.costs if cost.rank == 1}
    steps = {"launch": time.perf_counter() - started - sum(steps.values()), **steps}
    run.stage_seconds |= {step: run.stage_seconds.get(step, 0) + seconds for step, seconds in steps.items()}
    return job, report


def _on_ranks(
    run: Run, job: Job, task: Task[Result] | None, meanwhile: Callable[[Encoding], None]
) -> tuple[Job, Report[Result]]:
    def start(job: Job) -> None:
        # The builder of an earlier try would take the files of this one.
        run.open_builders.close()
        launch(job, task, run.progress, meanwhile)

    try:
        start(job)
    except TooLittleMemory as refusal:
        if run.settings.workers or run.settings.launcher or not refusal.workers_that_fit:
            raise
        log.info(f"Going on with {refusal.workers_that_fit} worker(s), to leave room for the dictionary.")
        job = replace(job, workers=refusal.workers_that_fit)
        start(job)
    return job, load(job.report_path)
