"""A worker's part in encoding: it names a batch after its content, and finds or writes its shard."""

import logging
from pathlib import Path

import numpy as np
import xxhash

from termchurn.compute.budget import document_limit
from termchurn.compute.encode.dispatcher import Result, Stop, Work
from termchurn.compute.encoded_corpus import EncodedCorpus, ShardSummary, Totals
from termchurn.compute.exchange.channel import MANAGER, Channel
from termchurn.compute.job import Job
from termchurn.corpus.shards.annotations import Annotations
from termchurn.corpus.shards.index import Index
from termchurn.corpus.shards.maker import ShardMaker
from termchurn.corpus.shards.original_text import OriginalText
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.splits import Batch, piece_digest, read_batches, reader_digest, shard_name, shard_recipe
from termchurn.corpus.shards.stored import Stored

log = logging.getLogger("termchurn")


class Encoder:
    def __init__(self, job: Job, rank: int) -> None:
        self._job = job
        self._unfinished = job.work_folder / f"shard-{rank}"
        self._reading = job.settings, job.bounds, document_limit(job.memory)
        self._recipe = shard_recipe(job.settings)
        self._kinds: list[type[Stored]] = [Shard] if job.settings.lean else [Shard, OriginalText, Index]
        self._maker = ShardMaker(*self._reading, job.shard_folder)

    def serve(self, world: Channel) -> EncodedCorpus | None:
        """Do what the manager hands out, until it says stop."""
        result = None
        while True:
            world.send(result, MANAGER)
            message: Work | Stop = world.receive(MANAGER)
            if isinstance(message, Stop):
                return message.corpus
            result = self._do(message)
            del message

    def _do(self, work: Work) -> Result:
        if work.check:
            path = self._job.shard_folder / work.check
            return [_summarise(work.check, Shard.read(path))] if self._is_whole(path) else None
        batches = [work.encode] if work.encode else read_batches(work.read or [], *self._reading)
        return [self._encode(batch) for batch in batches]

    def _encode(self, batch: Batch) -> ShardSummary:
        digests = [0] * (batch[-1].number + 1)
        readers = sorted(map(reader_digest, {portion.file.format for portion in batch}))
        content = xxhash.xxh3_128("".join([self._recipe, *readers]).encode())
        for portion in batch:
            digest = piece_digest(portion.file, portion.piece)
            content.update(digest.to_bytes(16) + portion.number.to_bytes(4))
            digests[portion.number] = (digests[portion.number] + (digest >> 64)) % 2**64
        name = shard_name(content.hexdigest())
        path = self._job.shard_folder / name
        is_cut_short = any(portion.piece.ends_file_early for portion in batch)
        if self._is_whole(path):
            return _summarise(name, Shard.read(path), is_cut_short=is_cut_short)
        if path.exists():
            log.warning(f"The shard {path.stem} was damaged, so it is built again.")
        for stored in self._maker.make_files(batch, digests):
            stored.write(path, self._unfinished)
            del stored
        return _summarise(name, Shard.read(path), is_new=True, is_cut_short=is_cut_short)

    def _is_whole(self, path: Path) -> bool:
        if not all(kind.is_intact(path) for kind in self._kinds):
            return False
        return not len(Shard.read(path).annotated) or Annotations.is_intact(path)


def _summarise(name: str, shard: Shard, is_new: bool = False, is_cut_short: bool = False) -> ShardSummary:
    return ShardSummary(
        name=name,
        is_new=is_new,
        is_cut_short=is_cut_short,
        totals=Totals._make([*shard.totals.tolist(), len(shard.reject_lines), shard.identified]),
        documents=np.bincount(shard.files, minlength=len(shard.digests)).tolist(),
        tokens=np.bincount(shard.files, shard.lengths, len(shard.digests)).astype(np.int64).tolist(),
        digests=shard.digests.tolist(),
    )
