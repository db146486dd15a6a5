"""Rank 0: hands out the encoding by SamudraManthan's ready / work / stop handshake, and writes the report."""

import logging
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from termchurn import __version__
from termchurn.cache import folder_digest, key
from termchurn.compute import events
from termchurn.compute.budget import document_limit
from termchurn.compute.encode.catalog import Catalog, signature_of
from termchurn.compute.encode.corpus import Corpus
from termchurn.compute.exchange.channel import Channel
from termchurn.compute.job import Job, Report
from termchurn.corpus.splits import ShardSummary, Split, read_batches, shard_recipe, size_of, split_files
from termchurn.errors import InputError
from termchurn.settings import COUNTING

MANAGER, FIRST_WORKER = 0, 1
ATTENTIVE_NAP_SECONDS = 0.0005

log = logging.getLogger("termchurn")


@dataclass(frozen=True)
class Work:
    """A call of one of `Encoder`'s methods, for the split with this number."""

    split: int
    method: str
    argument: Any
    text_bytes: int = 0


@dataclass(frozen=True)
class Stop:
    """Encoding is over. There is no corpus where nothing needs counting."""

    corpus: Corpus | None


class Dispatcher:
    """A worker says that it is ready by sending the result of its last work, which at first is None."""

    def __init__(self, world: Channel, most_text_bytes: int) -> None:
        self._world, self._most_text_bytes = world, most_text_bytes
        self._starting = set(range(FIRST_WORKER, world.size))
        self._ready: deque[int] = deque()
        self._busy: dict[int, tuple[int, int]] = {}
        self._results: dict[int, Any] = {}

    def run(self, works: Iterator[Work]) -> list[tuple[int, Any]]:
        """Have all the work done, and return each split's number and result, in the order given."""
        splits: list[int] = []
        for work in works:
            while not self._ready or self._is_too_much(work):
                self._hear()
            worker = self._ready.popleft()
            self._busy[worker] = len(splits), work.text_bytes
            splits.append(work.split)
            self._world.send(work, worker)
            del work
        while self._busy:
            self._hear()
        return [(split, self._results.pop(number)) for number, split in enumerate(splits)]

    def stop(self, corpus: Corpus | None) -> None:
        while self._starting:
            self._hear()
        for worker in self._ready:
            self._world.send(Stop(corpus), worker)

    def _is_too_much(self, work: Work) -> bool:
        """Huge documents take turns, since each costs its worker several times its size."""
        under_way = sum(text_bytes for _, text_bytes in self._busy.values())
        return bool(under_way and work.text_bytes) and under_way + work.text_bytes > self._most_text_bytes

    def _hear(self) -> None:
        worker = self._world.next_sender(longest_nap=ATTENTIVE_NAP_SECONDS)
        result = self._world.receive(worker)
        if worker in self._starting:
            self._starting.remove(worker)
        else:
            self._results[self._busy.pop(worker)[0]] = result
        self._ready.append(worker)


def manage(job: Job, world: Channel) -> Report:
    dispatcher = Dispatcher(world, document_limit(job.memory))
    splits = split_files(job.files, job.bounds)
    with world.metrics.stage("encode"):
        summaries, cached = _encode(job, splits, dispatcher)
    corpus = Corpus.of(splits, summaries)
    every = [summary for its_summaries in summaries for summary in its_summaries]
    totals = {
        "documents": corpus.documents,
        "tokens": corpus.tokens,
        "oversized_tokens": sum(summary.oversized for summary in every),
        "text_bytes": sum(summary.text_bytes for summary in every),
        "rejected": sum(summary.rejected for summary in every),
        "tagged": sum(summary.tagged for summary in every),
        "identified": sum(summary.identified for summary in every),
    }
    if not corpus.documents:
        skipped = f" All {totals['rejected']:,} records were skipped: run without --on-error skip to see why."
        raise InputError(
            "The corpus is empty: no document holds a token."
            + (skipped if totals["rejected"] else " Check the input, and --text-field.")
        )

    fingerprint = _fingerprint(job, corpus)
    is_unchanged = fingerprint == job.last_fingerprint
    dispatcher.stop(None if is_unchanged else corpus)
    chosen, ranks = ({}, []) if is_unchanged else world.receive(FIRST_WORKER)
    shards = [
        {
            "name": shard.name,
            "first_doc_id": shard.first_document,
            "documents": shard.documents,
            "first_source": shard.first_source,
        }
        for shard in corpus.shards
    ]
    sources = [row for arguments in zip(splits, summaries, cached, strict=True) for row in _source_rows(*arguments)]
    return Report(fingerprint, is_unchanged, totals, chosen, sources, shards, world.metrics.rows + ranks)


def _encode(job: Job, splits: list[Split], dispatcher: Dispatcher) -> tuple[list[list[ShardSummary]], list[bool]]:
    """The shards of each split, and whether they all came from earlier runs."""
    catalog = Catalog(job)
    signatures = [signature_of(split) for split in splits]
    known = [catalog.shards_of(signature) for signature in signatures]
    unread = {number for number, names in enumerate(known) if names is None}

    summaries: list[list[ShardSummary]] = [[] for _ in splits]
    checks = (Work(number, "check", name) for number, names in enumerate(known) for name in names or ())
    for number, found in dispatcher.run(checks):
        if found is None:
            unread.add(number)
        summaries[number] += found or []
    for number in unread:
        summaries[number] = []
    for number, found in dispatcher.run(_reading(job, {number: splits[number] for number in sorted(unread)})):
        summaries[number] += found

    cached = [True] * len(splits)
    for number in unread:
        cached[number] = bool(summaries[number]) and not any(summary.is_new for summary in summaries[number])
        if changed := set(signatures[number]) - set(signature_of(splits[number])):
            log.warning(f"{min(changed)[0]} changed while it was read. It counts as read, until the next run.")
        elif not any(summary.is_cut_short for summary in summaries[number]):
            catalog.remember(signatures[number], [summary.name for summary in summaries[number]])
    catalog.save()
    return summaries, cached


def _reading(job: Job, splits: dict[int, Split]) -> Iterator[Work]:
    """The manager streams a large file to all workers, unless there are so many that it would hold them up."""
    total = sum(file.size for split in splits.values() for file in split)
    largest_whole = max(job.bounds.small_file_bytes, total // (4 * job.workers) if job.workers > 4 else 0)
    done = 0
    for number, split in splits.items():
        size = sum(file.size for file in split)
        if split[0].size < largest_whole:
            is_one_document = split[0].format == "text" and job.settings.docs == "file"
            yield Work(number, "read", split, _if_huge(size * is_one_document, job))
        else:
            streamed = 0
            for batch in read_batches(split, job.settings, job.bounds, document_limit(job.memory)):
                text_bytes = size_of(batch)
                yield Work(number, "encode", batch, _if_huge(text_bytes, job))
                del batch
                streamed += text_bytes
                # How much of a compressed file remains is not known.
                events.progress("encode", done + min(streamed, size * 9 // 10), total)
        done += size
        events.progress("encode", done, total)


def _if_huge(text_bytes: int, job: Job) -> int:
    return text_bytes if text_bytes > 2 * job.bounds.piece_bytes else 0


def _fingerprint(job: Job, corpus: Corpus) -> str:
    """A hash of everything that a run's result depends on."""
    inputs = [file.name for file in job.files], [shard.name for shard in corpus.shards], job.stoplist_text
    code = __version__, folder_digest("termchurn.compute"), folder_digest("termchurn.sql")
    return key(code, shard_recipe(job.settings), job.settings.as_dict(COUNTING), inputs)


def _source_rows(split: Split, summaries: list[ShardSummary], cached: bool) -> Iterator[dict[str, Any]]:
    for number, file in enumerate(split):
        own = [summary for summary in summaries if number < len(summary.digests)]
        yield {
            "path": file.name,
            "bytes": file.size,
            "documents": sum(summary.documents[number] for summary in own),
            "tokens": sum(summary.tokens[number] for summary in own),
            "cached": cached,
            "digest": f"{sum(summary.digests[number] for summary in own) % 2**64:016x}",
        }
