"""A worker's place in a job, and the shards that are its to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from termchurn.compute.budget import Budget
from termchurn.compute.encode.corpus import EncodedCorpus, PlacedShard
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

    @classmethod
    def of(cls, job: Job, team: Team, budget: Budget, corpus: EncodedCorpus) -> Self:
        assignment = cls(job, team, budget, corpus, balance([shard.tokens for shard in corpus.shards], team.size))
        for number in assignment.shards_of_worker[team.rank]:
            placed = corpus.shards[number]
            if placed.kept:
                shard = Shard.read(job.shard_folder / placed.name)
                mask = np.unpackbits(np.frombuffer(placed.kept, np.uint8), count=len(shard.ends)).view(bool)
                shard.only(mask).write(assignment._path(placed), job.work_folder / f"shard-{team.rank}")
        return assignment

    def shards(self) -> Iterator[tuple[PlacedShard, Shard]]:
        """In a slice, the documents that are left out keep their numbers, and have a length of 0."""
        for number in self.shards_of_worker[self.team.rank]:
            placed = self.corpus.shards[number]
            yield placed, Shard.read(self._path(placed))

    def _path(self, placed: PlacedShard) -> Path:
        """Every round reads the shards, so a slice's are masked once, into the work folder."""
        if placed.kept:
            return self.job.work_folder / f"{placed.first_document}.shard"
        return self.job.shard_folder / placed.name

    def report_progress(self, stage: str, done: int, total: int) -> None:
        """The root speaks for all, since the work is even, and once for each percent."""
        if self.team.is_root and total and done * 100 // total != (done - 1) * 100 // total:
            self.team.progress(stage, done, total)
