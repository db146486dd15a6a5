"""A worker's part in encoding: it parses and tokenises a batch, and writes its shard."""

import numpy as np
import pyarrow as pa
import xxhash

from termchurn.compute.budget import document_limit
from termchurn.compute.encode.shards import Shard, is_intact, strings
from termchurn.compute.encode.splits import Batch, ShardSummary, Split, read_batches, shard_recipe, size_of
from termchurn.compute.encode.vocabulary import Vocabulary
from termchurn.compute.job import Job
from termchurn.compute.kernels import spans
from termchurn.compute.kernels.native import I64, U32
from termchurn.compute.readers import Documents, parse
from termchurn.compute.texts import Texts
from termchurn.compute.tokenizer import tokenize


class Encoder:
    """Each public method is a kind of work that the manager hands out."""

    def __init__(self, job: Job, rank: int) -> None:
        self._job = job
        self._unfinished = job.work_folder / f"shard-{rank}"
        self._vocabulary = Vocabulary()
        self._starts, self._ends = np.empty((2, job.bounds.span_block), np.int64)

    def check(self, name: str) -> list[ShardSummary] | None:
        """The summary of a shard from an earlier run, or None if it is missing or damaged."""
        path = self._job.shard_folder / name
        return [_summarise(name, Shard.read(path), is_new=False)] if is_intact(path) else None

    def read(self, split: Split) -> list[ShardSummary]:
        return [summary for batch in read_batches(split, self._job) for summary in self.encode(batch)]

    def encode(self, batch: Batch) -> list[ShardSummary]:
        digests = np.zeros(batch[-1].number + 1, np.uint64)
        content = xxhash.xxh3_128(shard_recipe(self._job.settings))
        for portion in batch:
            file, piece = portion.file, portion.piece
            digest = xxhash.xxh3_128(repr((file.name, file.format, piece.line, piece.context)).encode())
            digest.update(piece.data)
            content.update(digest.digest() + portion.number.to_bytes(4))
            digests[portion.number] ^= np.uint64(digest.intdigest() >> 64)
        name = f"{content.hexdigest()}.shard"
        if finished_earlier := self.check(name):
            return finished_earlier
        shard = self._build(batch, digests)
        shard.write(self._job.shard_folder / name, self._unfinished)
        return [_summarise(name, shard, is_new=True)]

    def _build(self, batch: Batch, digests: np.ndarray) -> Shard:
        settings, limit = self._job.settings, document_limit(self._job.memory)
        parsed = [parse(portion.file, portion.piece, settings, limit) for portion in batch]
        tokens, ends, oversized = self._to_ids(tokenize(_joined([found.texts for found in parsed]), settings))

        counts = np.zeros((len(self._vocabulary), 3), np.uint32)
        lengths = np.empty(len(ends), np.int64)
        spans.count_tokens(tokens, ends, counts, lengths)
        counts[0] = 0
        kept = np.flatnonzero(lengths)
        numbers = np.array([portion.number for portion in batch], np.uint32)
        rejects = [reject for found in parsed for reject in found.rejects]
        return Shard(
            tokens=tokens[: ends[kept].max(initial=0)],
            words=strings(self._vocabulary.text, self._vocabulary.offsets),
            tf=counts[:, spans.TF],
            df=counts[:, spans.DF],
            ends=ends[kept],
            lengths=lengths[kept],
            files=numbers.repeat([len(found.texts) for found in parsed])[kept],
            lines=np.concatenate([found.lines for found in parsed])[kept],
            ids=_labels(parsed, "ids", kept),
            groups=_labels(parsed, "groups", kept),
            reject_files=numbers.repeat([len(found.rejects) for found in parsed]),
            reject_lines=np.array([line for line, _ in rejects], np.int64),
            reject_reasons=pa.array([reason for _, reason in rejects], pa.string()),
            digests=digests,
            totals=np.array([size_of(batch), oversized, sum(found.tagged for found in parsed)], np.int64),
        )

    def _to_ids(self, texts: Texts) -> tuple[U32, I64, int]:
        """The ids of tokenised text, where each document ends among them, and the number of oversized tokens."""
        self._vocabulary.clear()
        # Room for a token a byte. Memory that is never written costs nothing.
        tokens = np.empty(len(texts.data) + len(texts), np.uint32)
        document_ends = np.empty(len(texts), np.int64)
        state = np.zeros(4, np.int64)
        state[spans.AT] = texts.offsets[0]
        while state[spans.DOCUMENT] < len(texts):
            done = state[spans.SPANS]
            count = spans.find_spans(texts.data, texts.offsets, state, self._starts, self._ends, document_ends)
            self._vocabulary.intern(texts.data, self._starts[:count], self._ends[:count], tokens[done : done + count])
        return tokens, document_ends, int(state[spans.OVERSIZED])


def _joined(batches: list[Texts]) -> Texts:
    if len(batches) == 1:
        return batches[0]
    data = np.concatenate([texts.data[texts.offsets[0] : texts.offsets[-1]] for texts in batches])
    sizes = [texts.offsets[1:] - texts.offsets[:-1] for texts in batches]
    return Texts(data, np.concatenate([[0], *sizes]).cumsum())


def _labels(parsed: list[Documents], kind: str, kept: I64) -> pa.Array:
    """The ids or groups of the documents that are kept."""
    columns = [(getattr(found, kind), len(found.texts)) for found in parsed]
    if all(column is None for column, _ in columns):
        return pa.nulls(len(kept), pa.string())
    labels = pa.concat_arrays(
        [pa.nulls(size, pa.string()) if column is None else pa.array(column, pa.string()) for column, size in columns]
    )
    return labels if len(kept) == len(labels) else labels.take(kept)


def _summarise(name: str, shard: Shard, is_new: bool) -> ShardSummary:
    text_bytes, oversized, tagged = shard.totals.tolist()
    return ShardSummary(
        name=name,
        is_new=is_new,
        positions=len(shard.tokens),
        words=len(shard.words),
        letters=int(shard.spelling()[1][-1]),
        text_bytes=text_bytes,
        rejected=len(shard.reject_lines),
        oversized=oversized,
        tagged=tagged,
        documents=np.bincount(shard.files, minlength=len(shard.digests)).tolist(),
        tokens=np.bincount(shard.files, shard.lengths, len(shard.digests)).astype(np.int64).tolist(),
        digests=shard.digests.tolist(),
    )
