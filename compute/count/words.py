"""Single words need no pass: the dictionary has their counts."""

import numpy as np

from termchurn.compute.count.speller import Speller
from termchurn.compute.count.state import WorkerState
from termchurn.corpus.shards.strings import strings


def write_words(worker: WorkerState, cutoff: int) -> None:
    """Workers take turns with the dictionary. Words that reach the cut-off are n-grams too, if length 1 is wanted."""
    dictionary, step = worker.dictionary, worker.job.bounds.batch_rows
    words, speller = strings(dictionary.text, dictionary.offsets), Speller(worker)

    def counts(ids: np.ndarray) -> dict[str, np.ndarray]:
        return {"tf": dictionary.tf[ids], "df": dictionary.df[ids], "is_stop": worker.is_stop[ids].view(bool)}

    for first in range(1 + worker.team.rank * step, len(dictionary), worker.team.size * step):
        ids = np.arange(first, min(first + step, len(dictionary)), dtype=np.uint32)
        worker.output.write("words", word_id=ids, word=words.slice(first, len(ids)), **counts(ids))
        if worker.job.settings.ngrams[0] == 1:
            kept = ids[dictionary.tf[ids] >= cutoff]
            for rows, texts, _ in speller.ngrams(kept.reshape(-1, 1)):
                worker.output.write(
                    "ngrams", 1, ngram=texts, n=np.ones(len(texts)), ngram_id=kept[rows], **counts(kept[rows])
                )
