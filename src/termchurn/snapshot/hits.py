"""What the questions about patterns share: a run's corpus, and notes on patterns that have no hit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from termchurn.corpus.search.hints import no_hit_hint
from termchurn.corpus.search.hits import Corpus
from termchurn.corpus.search.open_shard import Part
from termchurn.corpus.search.query import Query
from termchurn.corpus.search.units import Unit, has_attribute, require_attribute
from termchurn.errors import UsageError
from termchurn.snapshot.run import Snapshot, remembered

MOST_HINTS = 3
HOW_TO_KEEP_TEXT = "This run keeps none: run termchurn again without --lean."


@remembered
def corpus_of(snapshot: Snapshot) -> Corpus:
    """The run's shards, masked if the snapshot is a slice. It counts nothing."""
    if snapshot.doc_ids is not None:
        return corpus_of(snapshot.whole).only(snapshot.doc_ids)
    cursor = snapshot.cursor()
    shards = cursor.execute(
        "SELECT name, first_doc_id, documents FROM shards WHERE documents > 0 ORDER BY 2"
    ).fetchall()
    folder, is_lean = snapshot.folder.shards, snapshot.recorded.lean
    corpus = Corpus([Part(folder / name, first, documents, is_lean) for name, first, documents in shards])
    if sum(part.documents for part in corpus.parts) == snapshot.run.documents:
        return corpus
    # A slice that was published as a store has the shards of all the documents.
    return corpus.only(cursor.sql("SELECT doc_id FROM document_rows ORDER BY doc_id").fetchnumpy()["doc_id"])


def require_text(snapshot: Snapshot, what: str) -> None:
    if snapshot.whole.recorded.lean:
        raise UsageError(f"{what} needs the documents' text. {HOW_TO_KEEP_TEXT}")


def has_annotations(snapshot: Snapshot) -> bool:
    """Whether all its documents have lemmas and parts of speech."""
    return all(has_attribute(*masked, name) for masked in corpus_of(snapshot).masked_parts for name in ("lemma", "pos"))


def require_unit(snapshot: Snapshot, unit: Unit) -> None:
    for part, mask in corpus_of(snapshot).masked_parts:
        require_attribute(part, mask, unit)


def no_hit_notes(snapshot: Snapshot, query: Query, patterns: Sequence[str]) -> list[str]:
    """For patterns that have no hit: the query's own notes, what may have been meant, and the hits across breaks."""
    notes = [*query.notes, *islice(filter(None, map(no_hit_hint, patterns)), MOST_HINTS)]
    if query.across_breaks or not (tf := corpus_of(snapshot).count(replace(query, across_breaks=True))[0]).any():
        return notes
    first, *others = np.flatnonzero(tf).tolist()
    note = f"{patterns[first]!r} has no hit as typed, but {tf[first]:,} where breaks such as punctuation are ignored."
    return [*notes, note + f" The same is true of {len(others):,} more." * bool(others) + " See --across-breaks."]
