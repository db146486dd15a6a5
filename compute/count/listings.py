"""The tables that need no pass of their own: documents from the shards, and words from the dictionary."""

import numpy as np

from termchurn.compute.count.speller import Speller
from termchurn.compute.count.state import WorkerState
from termchurn.corpus.shards import strings


def write_documents(worker: WorkerState) -> None:
    for placed, shard in worker.shards():
        worker.output.write(
            "documents",
            doc_id=placed.first_document + np.arange(placed.documents),
            id=shard.ids,
            source_id=placed.first_source + shard.files,
            line=shard.lines,
            tokens=shard.lengths,
            group_name=shard.groups,
        )
        sources = placed.first_source + shard.reject_files
        worker.output.write("rejects", source_id=sources, line=shard.reject_lines, reason=shard.reject_reasons)
    if worker.team.is_root:
        worker.output.write("groups", group_id=range(len(worker.group_names)), group_name=worker.group_names)


def write_words(worker: WorkerState, cutoff: int) -> None:
    """Workers take turns with the dictionary. Words that reach the cut-off are n-grams too, if length 1 is wanted."""
    dictionary, step = worker.dictionary, worker.job.bounds.batch_rows
    words, speller = strings(dictionary.vocabulary.text, dictionary.vocabulary.offsets), Speller(worker)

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
