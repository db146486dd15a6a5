"""Marks the stop words, as an array over word ids."""

import logging

import numpy as np

from termchurn.compute.count.state import WorkerState
from termchurn.compute.encode.dictionary import Dictionary
from termchurn.native import F64
from termchurn.settings.languages import stoplists_of
from termchurn.stoplists import built_in_list, read_stoplists
from termchurn.stoplists.fitting import COMMONEST_WORDS, languages_of, misfit, recognised
from termchurn.tokens import stop_tokens

# For text that no built-in list fits. The first few candidates are surely function words, and show how bursty one is.
CANDIDATES, SURE_CANDIDATES = 160, 20
SPARE_BITS = 0.1

log = logging.getLogger("termchurn")


def mark_stop_words(worker: WorkerState, sums: F64 | None) -> tuple[str, ...]:
    """Mark the listed words, and return the languages that were recognised, if the run was given none.

    For `--stoplist auto`, `sums` has this worker's (total, partial) for each word.
    """
    team, dictionary, settings = worker.team, worker.dictionary, worker.job.settings
    counts = _commonest(dictionary) if team.is_root else {}
    languages: tuple[str, ...] = team.broadcast(
        recognised(counts, worker.corpus.tokens, settings) if team.is_root else None
    )
    text = worker.job.stoplist_text if settings.stoplist else read_stoplists(stoplists_of(languages))
    listed = stop_tokens(text, settings)
    if sums is not None:
        sums = team.reduce(sums, np.add)
        listed |= team.broadcast(_automatic(worker, sums) if team.is_root else None)
    worker.is_stop[list(dictionary.find(listed))] = 1
    if team.is_root:
        worker.output.write("stoplist", word=sorted(listed))
        if warning := misfit(counts, worker.corpus.tokens, listed, settings):
            log.warning(warning)
    return languages


def _commonest(dictionary: Dictionary) -> dict[str, int]:
    tf = dictionary.tf
    least = np.partition(tf, -COMMONEST_WORDS)[-COMMONEST_WORDS] if len(tf) > COMMONEST_WORDS else 1
    word_ids = np.concatenate([np.flatnonzero(tf > least), np.flatnonzero(tf == least)])[:COMMONEST_WORDS]
    return {dictionary.word(word_id).decode(): int(tf[word_id]) for word_id in word_ids.tolist()}


def _automatic(worker: WorkerState, sums: F64) -> set[str]:
    """The lists of the corpus's languages or, where none fits, the words that behave like function words."""
    dictionary, settings, counts = worker.dictionary, worker.job.settings, _commonest(worker.dictionary)
    if not settings.model and (codes := languages_of(counts, worker.corpus.tokens)):
        listed = stop_tokens("\n".join(map(built_in_list, codes)), settings)
        # Text that is tokenised already may have kept its capitals.
        return listed | {word for word in counts if word.lower() in listed}
    return {dictionary.word(word_id).decode() for word_id in _generic(sums, dictionary, worker.corpus.documents)}


def _generic(sums: F64, dictionary: Dictionary, documents: int) -> list[int]:
    """Words of high entropy. Topic words have that too, but crowd into few documents: their residual idf is high."""
    word_ids = np.flatnonzero(sums[:, 0])
    if not len(word_ids):
        return []
    total, partial = sums[word_ids].T
    entropy = np.round(np.log2(total) - partial / total, 9)
    # Ids are in the order of bytes, which breaks the ties.
    word_ids = word_ids[np.argsort(-entropy, kind="stable")[:CANDIDATES]]
    ridf = np.log2(documents / dictionary.df[word_ids]) + np.log2(-np.expm1(-(dictionary.tf[word_ids] / documents)))
    return word_ids[ridf <= np.median(ridf[:SURE_CANDIDATES]) + SPARE_BITS].tolist()
