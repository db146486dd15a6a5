"""Rank 0: hands out the encoding, waits for the workers, and writes the report."""

from termchurn.compute import events
from termchurn.compute.exchange.channel import FIRST_WORKER, Channel
from termchurn.compute.job import Job, Report, save


def manage(job: Job, has_task: bool, world: Channel) -> None:
    encoding = None
    if job.corpus is None:
        from termchurn.compute.encode.encoding import encode

        encoding = encode(job, world)
        if has_task and encoding.fingerprint != job.last_fingerprint:
            save(encoding, job.encoding_path)
            events.emit("encoded")
    result, costs = world.receive(FIRST_WORKER)
    save(Report(encoding, result, world.metrics.costs + costs), job.report_path)
