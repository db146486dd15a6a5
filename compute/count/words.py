"""Single words need no pass: the dictionary has their counts."""

import numpy as np

from termchurn.compute.count.state import WorkerState
from termchurn.compute.count.text_output import TextOutput
from termchurn.corpus.shards.strings import strings


def write_words(worker: WorkerState, cutoff: int, output: TextOutput) -> None:
    """Workers take turns with the dictionary. Words that reach the cut-off are n-grams too, if length 1 is wanted."""
    dictionary, step = worker.dictionary, worker.job.bounds.batch_rows
    words = strings(dictionary.text, dictionary.offsets)
    for first in range(1 + worker.team.rank * step, len(dictionary), worker.team.size * step):
        ids = np.arange(first, min(first + step, len(dictionary)), dtype=np.uint32)
        counts = {"tf": dictionary.tf[ids], "df": dictionary.df[ids], "is_stop": worker.is_stop[ids].view(bool)}
        worker.output.write("words", word_id=ids, word=words.slice(first, len(ids)), **counts)
        if worker.job.settings.ngrams[0] == 1:
            kept = ids[dictionary.tf[ids] >= cutoff]
            tf, df = dictionary.tf[kept], dictionary.df[kept]
            output.ngrams("ngrams", 1, kept.reshape(-1, 1), tf=tf, signed_df=df, ngram_id=kept)
