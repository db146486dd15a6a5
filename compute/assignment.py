"""A worker's place in a job, and the shards that are its to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from termchurn.compute.budget import Budget
from termchurn.compute.encoded_corpus import EncodedCorpus, PlacedShard
from termchurn.compute.exchange.partition import balance
from termchurn.compute.exchange.team import Team
from termchurn.compute.job import Job
from termchurn.corpus.shards.shard import Shard


@dataclass(frozen=True)
class Assignment:
    job: Job
    team: Team
    budget: Budget
    corpus: EncodedCorpus
    shards_of_worker: list[list[int]]
    # Of the shards that a slice has only a part of, by their number: that part or, if the slice is large, its file.
    masked: dict[int, Shard | Path]

    @classmethod
    def of(cls, job: Job, team: Team, budget: Budget, corpus: EncodedCorpus) -> Self:
        shards_of_worker = balance([shard.tokens for shard in corpus.shards], team.size)
        masked: dict[int, Shard | Path] = {}
        is_small = corpus.is_small(job.bounds.tokens_without_ranks)
        for number in shards_of_worker[team.rank]:
            if (placed := corpus.shards[number]).kept:
                shard = Shard.read(job.shard_folder / placed.name)
                mask = np.unpackbits(np.frombuffer(placed.kept, np.uint8), count=len(shard.ends)).view(bool)
                masked[number] = shard = shard.only(mask)
                if not is_small:
                    masked[number] = path = job.work_folder / f"{placed.first_document}.shard"
                    shard.write(path, job.work_folder / f"shard-{team.rank}")
        return cls(job, team, budget, corpus, shards_of_worker, masked)

    def shards(self) -> Iterator[tuple[PlacedShard, Shard]]:
        """In a slice, the documents that are left out keep their numbers, and have a length of 0."""
        for number in self.shards_of_worker[self.team.rank]:
            placed = self.corpus.shards[number]
            shard = self.masked.get(number) or self.job.shard_folder / placed.name
            yield placed, Shard.read(shard) if isinstance(shard, Path) else shard

    def report_progress(self, stage: str, done: int, total: int) -> None:
        """The root speaks for all, since the work is even, and once for each percent."""
        if self.team.is_root and total and done * 100 // total != (done - 1) * 100 // total:
            self.team.progress(stage, done, total)
