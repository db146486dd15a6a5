"""Marks the stop words, as an array over word ids."""

import numpy as np

from termchurn.compute.count.site import Site
from termchurn.native import F64
from termchurn.text.tokenizer import segments

AUTO_STOP_WORDS = 160


def mark_stop_words(site: Site, sums: F64 | None) -> None:
    """Mark the listed words and, given this worker's (total, partial) for each word, those of highest entropy."""
    listed = {word for segment in segments(site.job.stoplist_text, site.job.settings) for word in segment}
    site.is_stop[list(site.dictionary.find(listed))] = 1
    if sums is not None:
        sums = site.team.reduce(sums, np.add)
        generic = site.team.broadcast(_most_generic(sums) if site.team.is_root else None)
        site.is_stop[generic] = 1
        listed.update(site.dictionary.word(word_id).decode() for word_id in generic)
    if site.team.is_root:
        site.output.write("stoplist", word=sorted(listed))


def _most_generic(sums: F64) -> list[int]:
    word_ids = np.flatnonzero(sums[:, 0])
    total, partial = sums[word_ids].T
    entropy = np.round(np.log2(total) - partial / total, 9)
    # Ids are in the order of bytes, which breaks the ties.
    return word_ids[np.argsort(-entropy, kind="stable")[:AUTO_STOP_WORDS]].tolist()
