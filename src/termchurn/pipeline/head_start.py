"""The part of the model stage that a thread can do while the ranks are still counting."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from termchurn.compute.encoded_corpus import Encoding
from termchurn.compute.job import Job
from termchurn.compute.output import follow_output
from termchurn.folder import syncing
from termchurn.pipeline.listings import list_corpus
from termchurn.sql.builder import Builder


class HeadStart:
    """Lists the corpus, much of which can use only one core, and loads the n-grams, which keeps the disk busy."""

    def __init__(self, builder: Builder, job: Job, encoding: Encoding) -> None:
        self._builder, self._job = builder, job
        self._have_ranks_ended = threading.Event()
        self._thread = ThreadPoolExecutor(1)
        # The context tells a flow that the thread's warnings are its own.
        self._work = self._thread.submit(copy_context().run, self._build, encoding)

    def _build(self, encoding: Encoding) -> None:
        builder, job = self._builder, self._job
        list_corpus(builder, encoding, job.shard_folder, job.settings)
        # An automatic cut-off is known only at the end.
        if job.settings.min_count != "auto":
            builder.set(min_count=job.settings.min_count)
            with syncing(builder.path):
                builder.build(
                    ["ngrams"], {"ngrams": follow_output(job.output_folder, "ngrams", self._have_ranks_ended)}
                )

    def finish(self) -> Builder:
        """Call it when the ranks have ended."""
        self._have_ranks_ended.set()
        self._work.result()
        return self._builder

    def abandon(self) -> None:
        self._have_ranks_ended.set()
        if not self._work.done():
            self._builder.connection.interrupt()
        self._thread.shutdown()
