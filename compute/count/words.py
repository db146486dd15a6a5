"""Single words need no pass: the dictionary has their counts."""

import numpy as np

from termchurn.compute.count.state import WorkerState
from termchurn.compute.count.text_builder import TextBuilder
from termchurn.compute.output import signed_df
from termchurn.corpus.shards.strings import strings


def write_words(worker: WorkerState, cutoff: int) -> None:
    """Workers take turns with the dictionary. Words that reach the cut-off are n-grams too, if length 1 is wanted."""
    dictionary, step = worker.dictionary, worker.job.bounds.batch_rows
    words, text_builder = strings(dictionary.text, dictionary.offsets), TextBuilder(worker)
    for first in range(1 + worker.team.rank * step, len(dictionary), worker.team.size * step):
        ids = np.arange(first, min(first + step, len(dictionary)), dtype=np.uint32)
        counts = {"tf": dictionary.tf[ids], "df": dictionary.df[ids], "is_stop": worker.is_stop[ids].view(bool)}
        worker.output.write("words", word_id=ids, word=words.slice(first, len(ids)), **counts)
        if worker.job.settings.ngrams[0] == 1:
            kept = ids[dictionary.tf[ids] >= cutoff]
            for rows, texts, is_stop in text_builder.ngrams(kept.reshape(-1, 1)):
                tf, df = dictionary.tf[kept[rows]], signed_df(dictionary.df[kept[rows]], is_stop)
                worker.output.write(
                    "ngrams", 1, ngram=texts, n=np.ones_like(tf), tf=tf, signed_df=df, ngram_id=kept[rows]
                )
