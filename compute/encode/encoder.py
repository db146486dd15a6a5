"""A worker's part in encoding: it names a batch after its content, and finds or writes its shard."""

from pathlib import Path

import numpy as np
import xxhash

from termchurn.cache import is_intact
from termchurn.compute.budget import document_limit
from termchurn.compute.job import Job
from termchurn.corpus.index import Index
from termchurn.corpus.maker import ShardMaker
from termchurn.corpus.shards import Shard
from termchurn.corpus.splits import Batch, ShardSummary, Split, read_batches, shard_recipe
from termchurn.corpus.wording import Wording


class Encoder:
    """Each public method is a kind of work that the manager hands out."""

    def __init__(self, job: Job, rank: int) -> None:
        self._job = job
        self._unfinished = job.work_folder / f"shard-{rank}"
        self._reading = job.settings, job.bounds, document_limit(job.memory)
        self._recipe = shard_recipe(job.settings)
        self._kinds = [Shard] if job.settings.lean else [Shard, Wording, Index]
        self._maker = ShardMaker(*self._reading)

    def check(self, name: str) -> list[ShardSummary] | None:
        """The summary of a shard from an earlier run, or None if it is missing or damaged."""
        path = self._job.shard_folder / name
        return [_summarise(name, Shard.read(path))] if self._is_whole(path) else None

    def read(self, split: Split) -> list[ShardSummary]:
        return [summary for batch in read_batches(split, *self._reading) for summary in self.encode(batch)]

    def encode(self, batch: Batch) -> list[ShardSummary]:
        digests = [0] * (batch[-1].number + 1)
        content = xxhash.xxh3_128(self._recipe.encode())
        for portion in batch:
            file, piece = portion.file, portion.piece
            digest = xxhash.xxh3_128(repr((file.format, piece.line, piece.context)).encode())
            digest.update(piece.data)
            content.update(digest.digest() + portion.number.to_bytes(4))
            digests[portion.number] ^= digest.intdigest() >> 64
        name = f"{content.hexdigest()}.shard"
        path = self._job.shard_folder / name
        is_cut_short = any(portion.piece.ends_file_early for portion in batch)
        if self._is_whole(path):
            return [_summarise(name, Shard.read(path), is_cut_short=is_cut_short)]
        for stored in self._maker.make_files(batch, digests):
            stored.write(path, self._unfinished)
            del stored
        return [_summarise(name, Shard.read(path), is_new=True, is_cut_short=is_cut_short)]

    def _is_whole(self, path: Path) -> bool:
        return all(is_intact(path.with_suffix(kind.SUFFIX)) for kind in self._kinds)


def _summarise(name: str, shard: Shard, is_new: bool = False, is_cut_short: bool = False) -> ShardSummary:
    text_bytes, oversized, tagged = shard.totals.tolist()
    return ShardSummary(
        name=name,
        is_new=is_new,
        is_cut_short=is_cut_short,
        positions=len(shard.tokens),
        words=len(shard.words),
        letters=int(shard.spelling()[1][-1]),
        text_bytes=text_bytes,
        rejected=len(shard.reject_lines),
        oversized=oversized,
        tagged=tagged,
        identified=shard.identified,
        documents=np.bincount(shard.files, minlength=len(shard.digests)).tolist(),
        tokens=np.bincount(shard.files, shard.lengths, len(shard.digests)).astype(np.int64).tolist(),
        digests=shard.digests.tolist(),
    )
