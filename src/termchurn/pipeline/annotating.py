"""Fits a job to `--annotate`, whose model takes a thousand times as long over a byte as tokenising does."""

from dataclasses import replace

from termchurn.compute.budget import HOST_BYTES, MB
from termchurn.compute.job import Job
from termchurn.errors import UsageError
from termchurn.pipeline.resources import usable_cores
from termchurn.tokens.spacy_model import folder_of

# Some ten seconds of work, so that the workers finish together.
PIECE_BYTES = 1 << 19
LEAST_BYTES_FOR_A_WORKER = 100_000
# A worker with spaCy and a batch of text, besides the model's files.
WORKER_BYTES = 600 * MB


def for_annotating(job: Job, model: str) -> Job:
    """It refuses a missing model before any rank starts."""
    settings = job.settings
    each = WORKER_BYTES + sum(path.stat().st_size for path in folder_of(model).rglob("*") if path.is_file())
    fitting, size = (job.memory - HOST_BYTES) // each, sum(file.size for file in job.files)
    # Only the ranks know how a launcher spreads them over hosts.
    needed = 1 if settings.launcher else settings.workers or 1
    if fitting < needed:
        raise UsageError(
            f"A memory cap of {job.memory / MB:g}MB is too small for {needed} worker(s) with this model. "
            f"Use --memory {(HOST_BYTES + needed * each) // MB + 1}MB."
        )
    chosen = max(1, min(usable_cores(), fitting, size // LEAST_BYTES_FOR_A_WORKER))
    piece_bytes = min(job.bounds.piece_bytes, PIECE_BYTES)
    bounds = replace(
        job.bounds, piece_bytes=piece_bytes, small_file_bytes=min(job.bounds.small_file_bytes, piece_bytes // 4)
    )
    return replace(job, workers=job.workers if settings.workers or settings.launcher else chosen, bounds=bounds)
