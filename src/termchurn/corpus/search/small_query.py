"""A query of a few patterns, which a few blocks of each shard's index can answer or narrow down."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from termchurn.corpus.kernels import matching
from termchurn.corpus.search.index_reader import IndexReader
from termchurn.corpus.search.query import Query
from termchurn.native import I64, Rows

# Beyond these numbers, it is quicker to read a shard whole.
MOST_READINGS, MOST_MEMBERS, MOST_LOOK_UPS, MOST_DOCUMENTS = 8, 200, 6, 48

# Words, or pairs of words, of which a hit must hold one. They are numbers of the query's words.
Need = list[tuple[int, ...]]


@dataclass(frozen=True)
class SmallQuery:
    """`phrases` is None unless all patterns are plain words in a row. `needs` has a list for each reading."""

    phrases: list[list[int]] | None
    needs: list[list[Need]]

    @classmethod
    def of(cls, query: Query) -> Self | None:
        if len(query.edges) > MOST_READINGS + 1 or query.conditions:
            return None
        readings = np.split(query.steps, query.edges[1:-1]) if len(query.steps) else []
        phrases = (
            [query.members[steps[:, matching.FIRST]].tolist() for steps in readings]
            if query.are_phrases().all()
            else None
        )
        return cls(phrases, [_needs(steps, query) for steps in readings])

    def may_match(self, ids: list[int]) -> bool:
        """Whether a shard has the words that some reading needs. `ids` are the shard's."""

        def is_met(need: Need) -> bool:
            return any(all(ids[word] for word in words) for words in need)

        return any(all(map(is_met, needs)) for needs in self.needs)

    def candidates(self, reader: IndexReader, ids: list[int]) -> I64 | None:
        """The documents that may have a hit, in order, or None if they are many."""
        found = [np.empty(0, np.int64)]
        for needs in self.needs:
            own = ([tuple(ids[word] for word in words) for words in need] for need in needs)
            present = [[words for words in need if all(words)] for need in own]
            few = [(sum(map(reader.rarity, need)), need) for need in present if len(need) <= MOST_LOOK_UPS]
            if not few or (rarest := min(few))[0] > MOST_DOCUMENTS:
                return None
            found += map(reader.documents, rarest[1])
        documents = np.unique(np.concatenate(found))
        return documents if len(documents) <= MOST_DOCUMENTS else None


def _needs(steps: Rows, query: Query) -> list[Need]:
    # The index pairs words past any break.
    steps = steps[steps[:, matching.KIND] != matching.BREAKS]
    kinds, needs = [*steps[:, matching.KIND].tolist(), None], list[Need]()
    for at, step in enumerate(steps):
        words = query.members[step[matching.FIRST] : step[matching.STOP]].tolist()
        if kinds[at] == kinds[at + 1] == matching.WORD:
            needs.append([(*words, int(query.members[steps[at + 1, matching.FIRST]]))])
        elif kinds[at] in (matching.WORD, matching.CLASS) and len(words) <= MOST_MEMBERS:
            needs.append([(word,) for word in words])
    return needs
