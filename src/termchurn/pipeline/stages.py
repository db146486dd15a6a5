"""The stages of a run, in order. Each takes what the one before it gave."""

import functools
import logging
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from termchurn import __version__
from termchurn.cache import key
from termchurn.compute.encoded_corpus import EncodedCorpus, Encoding
from termchurn.compute.job import Job
from termchurn.compute.tasks import Count
from termchurn.folder import FORMAT_VERSION
from termchurn.inputs.gathering import check_flags, survey, warn_if_no_ids
from termchurn.inputs.places import is_url
from termchurn.permissions import OWNER, audience_of, restrict
from termchurn.pipeline.database import Counts, build, check_counts, new_builder, record_run
from termchurn.pipeline.jobs import do_job, new_job
from termchurn.pipeline.run import Run
from termchurn.settings import Settings
from termchurn.stoplists import read_stoplists

if TYPE_CHECKING:
    from termchurn.pipeline.slices import Selection
    from termchurn.sql.builder import Builder

log = logging.getLogger("termchurn")


@dataclass(frozen=True)
class Counted:
    """There are no `counts` if nothing has changed, and a `slice` only with `--where` or `--group-by`."""

    encoding: Encoding
    counts: Counts | None
    slice: "Selection | None" = None

    @property
    def corpus(self) -> EncodedCorpus:
        return self.slice.corpus if self.slice else self.encoding.corpus


def find_inputs(run: Run, inputs: object, last_run_id: str | None) -> Job:
    """List the files, and fit the job to the machine."""
    with run.timed("inputs"):
        last = run.folder.record(last_run_id) if last_run_id and not run.settings.force else {}
        stoplist_text, found = read_stoplists(run.settings.stoplist), survey(inputs, run.settings, run.work)
        check_flags(found.files, run.settings)
        _close_store(run, [file.path for file in found.files])
        job = replace(new_job(run, sum(file.size for file in found.files)), files=found.files, left_out=found.left_out)
        if model := run.settings.annotation_model:
            from termchurn.pipeline.annotating import for_annotating

            job = for_annotating(job, model)
        return replace(job, stoplist_text=stoplist_text, last_fingerprint=last.get("fingerprint"))


def _close_store(run: Run, inputs: list[str]) -> None:
    """Close it to those who cannot read every input, and again at the end for the files that are written meanwhile.

    URLs, pipes and Python's objects do not say who may read them, so a store that starts with one is private.
    """
    local = [path for path in inputs if not is_url(path) and not path.startswith(f"{run.work}/")]
    run.audience = audience_of(local) if len(local) == len(inputs) or run.folder.run_ids() else OWNER
    restrict(run.folder.path, run.audience)
    run.callback(restrict, run.folder.path, run.audience)


def count(run: Run, job: Job) -> Counted:
    """The MPI stage."""
    needs_fields = run.settings.where or run.settings.group_by
    job, report = do_job(run, job, None if needs_fields else Count(), functools.partial(_begin_model, run, job))
    assert report.encoding
    run.has_counts = True
    _warn(report.encoding, run.settings)
    if needs_fields:
        return _count_by_fields(run, job, report.encoding)
    return Counted(report.encoding, Counts.of(job, report.encoding.corpus, report) if report.result else None)


def _begin_model(run: Run, job: Job, encoding: Encoding) -> None:
    """A memory cap that was asked for leaves no room for DuckDB beside the ranks."""
    if run.settings.memory is None:
        from termchurn.pipeline.head_start import HeadStart

        run.head_start = HeadStart(new_builder(run, job, run.database), job, encoding)
        run.open_builders.callback(run.head_start.abandon)


def _count_by_fields(run: Run, job: Job, encoding: Encoding) -> Counted:
    """A condition or a group needs the fields of all documents, so the ranks stop after encoding, and start again."""
    from termchurn.pipeline.exclusion import exclude_others
    from termchurn.pipeline.groups import hand_over_groups
    from termchurn.pipeline.listings import list_corpus
    from termchurn.pipeline.slices import Selection
    from termchurn.pipeline.uncounted import documents_meeting

    condition = run.settings.where
    with run.timed("where" if condition else "fields"):
        builder = new_builder(run, job, listings := run.work / "listings.duckdb")
        list_corpus(builder, encoding, job.shard_folder, run.settings)
        doc_ids = documents_meeting(condition, run, builder.connection, encoding.corpus) if condition else None
        if doc_ids is not None:
            encoding = replace(encoding, corpus=exclude_others(builder.connection, encoding.corpus, doc_ids, job))
        chosen = Selection.of(builder.connection, listings, doc_ids)
        hand_over_groups(builder.connection, chosen.doc_ids, job)
        builder.finish()
    # The same condition may choose other documents tomorrow.
    encoding = replace(encoding, fingerprint=key(encoding.fingerprint, chosen.corpus))
    if encoding.fingerprint == job.last_fingerprint:
        return Counted(encoding, None, chosen)
    job, report = do_job(run, replace(job, files=[], corpus=chosen.corpus), Count())
    return Counted(encoding, Counts.of(job, chosen.corpus, report), chosen)


def _warn(encoding: Encoding, settings: Settings) -> None:
    documents, html = encoding.corpus.documents, encoding.totals.html_documents
    if documents == 1:
        log.warning(
            "The corpus is one document, so every idf and tf·idf is 0. "
            "If a text file holds many, say what one is with --docs line or --docs paragraph."
        )
    if html >= documents / 10:
        log.warning(f"{html:,} document(s) hold HTML tags, which count as words. See --markup html.")
    if (garbled := encoding.totals.decoded_twice) and garbled >= documents / 100:
        from termchurn.tokens.mojibake import decoded_twice_warning

        log.warning(decoded_twice_warning(garbled))
    warn_if_no_ids(encoding.totals.documents_with_id, settings)


def model(run: Run, counted: Counted, counts: Counts) -> "Builder":
    """Load the counts into a new database, and derive the rest."""
    with run.timed("model"):
        from termchurn.pipeline.listings import list_corpus

        # A second try starts from nothing.
        if not run.has_counts:
            do_job(run, replace(counts.job, files=[], corpus=counts.corpus), Count())
        head_start, run.head_start, run.has_counts = run.head_start, None, False
        if head_start:
            builder = head_start.finish()
        else:
            builder = new_builder(run, counts.job, run.database)
            if counted.slice:
                counted.slice.list_in(builder, with_all_inputs=True)
            else:
                list_corpus(builder, counted.encoding, run.folder.shards, run.settings)
        build(run, builder, counts)
    return builder


def check(run: Run, builder: "Builder") -> None:
    with run.timed("check"):
        check_counts(run, builder)


def publish(run: Run, run_id: str, encoding: Encoding, counts: Counts, builder: "Builder") -> None:
    """Record the run in its database, and make that the current one."""
    with run.timed("publish"):
        builder.set(
            run_id=run_id,
            format_version=FORMAT_VERSION,
            version=__version__,
            started_at=run.started_at.replace(tzinfo=None),
            finished_at=datetime.now(UTC).replace(tzinfo=None),
            oversized_tokens=encoding.totals.oversized_tokens,
        )
        record_run(run, builder, counts)
        record = {"fingerprint": encoding.fingerprint, "shards": [shard.name for shard in encoding.corpus.shards]}
        run.folder.keep_ignore_patterns(run_id, run.settings.ignore)
        restrict(run.database, run.audience)
        run.folder.publish(run_id, run.database, record | {"tokenizer": run.settings.tokenizer})
