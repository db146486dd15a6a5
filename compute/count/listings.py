"""The tables that need no pass of their own: documents from the shards, and words from the dictionary."""

import numpy as np

from termchurn.compute.count.site import Site
from termchurn.compute.count.speller import Speller
from termchurn.corpus.shards import strings


def write_documents(site: Site) -> None:
    for placed, shard in site.shards():
        site.output.write(
            "documents",
            doc_id=placed.first_document + np.arange(placed.documents),
            id=shard.ids,
            source_id=placed.first_source + shard.files,
            line=shard.lines,
            tokens=shard.lengths,
            group_name=shard.groups,
        )
        sources = placed.first_source + shard.reject_files
        site.output.write("rejects", source_id=sources, line=shard.reject_lines, reason=shard.reject_reasons)
    if site.team.is_root:
        site.output.write("groups", group_id=range(len(site.group_names)), group_name=site.group_names)


def write_words(site: Site, cutoff: int) -> None:
    """Workers take turns with the dictionary. Words that reach the cut-off are n-grams too, if length 1 is wanted."""
    dictionary, step = site.dictionary, site.job.bounds.batch_rows
    words, speller = strings(dictionary.vocabulary.text, dictionary.vocabulary.offsets), Speller(site)

    def counts(ids: np.ndarray) -> dict[str, np.ndarray]:
        return {"tf": dictionary.tf[ids], "df": dictionary.df[ids], "is_stop": site.is_stop[ids].view(bool)}

    for first in range(1 + site.team.rank * step, len(dictionary), site.team.size * step):
        ids = np.arange(first, min(first + step, len(dictionary)), dtype=np.uint32)
        site.output.write("words", word_id=ids, word=words.slice(first, len(ids)), **counts(ids))
        if site.job.settings.ngrams[0] == 1:
            kept = ids[dictionary.tf[ids] >= cutoff]
            for rows, texts, _ in speller.ngrams(kept.reshape(-1, 1)):
                site.output.write(
                    "ngrams", 1, ngram=texts, n=np.ones(len(texts)), ngram_id=kept[rows], **counts(kept[rows])
                )
