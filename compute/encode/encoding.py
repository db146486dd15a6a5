"""The manager's part in encoding: it decides what must be read, hands that out, and sums up the shards."""

import logging
from collections.abc import Iterator

from termchurn import __version__
from termchurn.cache import files_digest, key
from termchurn.compute import events
from termchurn.compute.budget import document_limit
from termchurn.compute.encode.catalog import Catalog, change_times, signature_of
from termchurn.compute.encode.dispatcher import Dispatcher, Work
from termchurn.compute.encoded_corpus import EncodedCorpus, Encoding, ShardSummary, Source, Totals
from termchurn.compute.exchange.channel import Channel
from termchurn.compute.job import Job
from termchurn.corpus.shards.splits import Split, read_batches, shard_recipe, size_of, split_files
from termchurn.errors import InputError
from termchurn.settings import COUNTING, VALUES

log = logging.getLogger("termchurn")


def encode(job: Job, world: Channel) -> Encoding:
    """The workers go on to the job's task, unless the result would be that of the last run."""
    dispatcher = Dispatcher(world, document_limit(job.memory))
    splits = split_files(job.files, job.bounds)
    with world.metrics.stage("encode"):
        summaries, cached = _find_shards(job, splits, dispatcher)
    corpus = EncodedCorpus.of(list(map(len, splits)), summaries)
    totals = Totals(*map(sum, zip(Totals(), *(summary.totals for own in summaries for summary in own), strict=True)))
    if not corpus.documents:
        skipped = f" All {totals.rejected:,} records were skipped: run without --on-error skip to see why."
        raise InputError(
            "The corpus is empty: no document holds a token."
            + (skipped if totals.rejected else " Check the input, and --text-field.")
        )
    fingerprint = _fingerprint(job, corpus)
    dispatcher.stop(None if fingerprint == job.last_fingerprint else corpus)
    sources = [source for arguments in zip(splits, summaries, cached, strict=True) for source in _sources(*arguments)]
    totals = totals._replace(rejected=totals.rejected + len(job.left_out))
    return Encoding(corpus, sources, totals, fingerprint, job.left_out)


def _find_shards(job: Job, splits: list[Split], dispatcher: Dispatcher) -> tuple[list[list[ShardSummary]], list[bool]]:
    """The shards of each split, and whether they all came from earlier runs."""
    catalog = Catalog(job)
    signatures = [signature_of(split) for split in splits]
    known = [catalog.shards_of(signature) for signature in signatures]
    unread = {number for number, names in enumerate(known) if names is None}

    summaries: list[list[ShardSummary]] = [[] for _ in splits]
    checks = (Work(number, check=name) for number, names in enumerate(known) for name in names or ())
    for number, found in dispatcher.run(checks):
        if found is None:
            unread.add(number)
        summaries[number] += found or []
    before = {number: change_times(splits[number]) for number in unread}
    for number in unread:
        summaries[number] = []
    for number, found in dispatcher.run(_reading(job, {number: splits[number] for number in sorted(unread)})):
        summaries[number] += found or []

    cached = [True] * len(splits)
    for number in unread:
        cached[number] = bool(summaries[number]) and not any(summary.is_new for summary in summaries[number])
        if changed := before[number] - change_times(splits[number]):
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
            yield Work(number, _if_huge(size * is_one_document, job), read=split)
        else:
            streamed = 0
            for batch in read_batches(split, job.settings, job.bounds, document_limit(job.memory)):
                text_bytes = size_of(batch)
                yield Work(number, _if_huge(text_bytes, job), encode=batch)
                del batch
                streamed += text_bytes
                # How much of a compressed file remains is not known.
                events.progress("encode", done + min(streamed, size * 9 // 10), total)
        done += size
        events.progress("encode", done, total)


def _if_huge(text_bytes: int, job: Job) -> int:
    return text_bytes if text_bytes > 2 * job.bounds.piece_bytes else 0


def _fingerprint(job: Job, corpus: EncodedCorpus) -> str:
    """A hash of everything that a run's result depends on."""
    inputs = [file.name for file in job.files], [shard.name for shard in corpus.shards], job.stoplist_text
    code = __version__, files_digest("compute/**/*.py", "sql/**/*.*")
    return key(code, shard_recipe(job.settings), job.settings.as_dict(VALUES, COUNTING), inputs, job.left_out)


def _sources(split: Split, summaries: list[ShardSummary], cached: bool) -> Iterator[Source]:
    for number, file in enumerate(split):
        own = [summary for summary in summaries if number < len(summary.digests)]
        documents, tokens = sum(each.documents[number] for each in own), sum(each.tokens[number] for each in own)
        digest = sum(each.digests[number] for each in own) % 2**64
        yield Source(file.name, file.size, documents, tokens, cached, f"{digest:016x}")
