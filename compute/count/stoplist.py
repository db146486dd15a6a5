"""Marks the stop words, as an array over word ids."""

import numpy as np

from termchurn.compute.count.state import WorkerState
from termchurn.native import F64
from termchurn.text.tokenizer import segments

AUTO_STOP_WORDS = 160


def mark_stop_words(worker: WorkerState, sums: F64 | None) -> None:
    """Mark the listed words and, given this worker's (total, partial) for each word, those of highest entropy."""
    listed = {word for segment in segments(worker.job.stoplist_text, worker.job.settings) for word in segment}
    worker.is_stop[list(worker.dictionary.find(listed))] = 1
    if sums is not None:
        sums = worker.team.reduce(sums, np.add)
        generic = worker.team.broadcast(_most_generic(sums) if worker.team.is_root else None)
        worker.is_stop[generic] = 1
        listed.update(worker.dictionary.word(word_id).decode() for word_id in generic)
    if worker.team.is_root:
        worker.output.write("stoplist", word=sorted(listed))


def _most_generic(sums: F64) -> list[int]:
    word_ids = np.flatnonzero(sums[:, 0])
    total, partial = sums[word_ids].T
    entropy = np.round(np.log2(total) - partial / total, 9)
    # Ids are in the order of bytes, which breaks the ties.
    return word_ids[np.argsort(-entropy, kind="stable")[:AUTO_STOP_WORDS]].tolist()
