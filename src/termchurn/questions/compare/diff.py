"""What changed between two runs."""

import threading
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import xxhash

from termchurn.questions.choices import Direction, Unit
from termchurn.questions.compare import contrasts
from termchurn.questions.compare.contrasts import RATES, SCORES, By, Contrast, Fragments, Numbers, Ranking, size_of
from termchurn.questions.compare.runs import Change, side_by_side
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Argument, Limit, Offset, Option
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot, remembered

_COUNTS = {"ngram": str, "n": int, "old_count": int | None, "new_count": int | None}

# Pairing every n-gram of two runs takes seconds, and much memory.
_PAIRING = threading.Lock()


@question(
    _COUNTS | SCORES | dict.fromkeys(("compared_old", "compared_new", "old_percent", "new_percent"), float),
    [{"direction": "rising"}, {"documents": True}],
    beside={"old": str, "new": str, "only_added": bool},
)
def diff(
    snapshot: Snapshot,
    old: Annotated[str | None, Argument("A run's id. By default, the one before the new run.", "OLD")] = None,
    new: Annotated[str | None, Argument("A run's id. By default, the newest.", "NEW")] = None,
    by: By = "df",
    limit: Limit = 20,
    offset: Offset = 0,
    direction: Annotated[Direction, Option("Which changes to list.")] = "both",
    numbers: Numbers = False,
    fragments: Fragments = False,
    documents: Annotated[bool, Option("List the documents that were added and removed instead.")] = False,
) -> Rows:
    """Rank the n-grams that rose or fell between two runs.

    OLD and NEW are ids from `termchurn runs`. By default they are the last two. What fell has a negative log_ratio.
    The rates are in `percent` of documents or, with --by tf, `per_million` tokens.
    With --documents, the columns are change, doc_id, id, path, line and tokens.
    """
    change = Change(snapshot, old, new)
    if documents:
        rows = _changed_documents(change, direction).page(limit, offset)
    else:
        columns = [*_COUNTS, *SCORES, "other_scored AS compared_old", "scored AS compared_new"]
        columns += [f"other_{RATES[by]} AS old_{RATES[by]}", f"{RATES[by]} AS new_{RATES[by]}"]
        rows = _ranking(change, by, direction, numbers, fragments).page(", ".join(columns), limit, offset)
    runs = {"old": change.old_id, "new": change.new_id, "only_added": change.only_added}
    return replace(rows, notes=[change.description], beside=runs)


def _ranking(change: Change, by: Unit, direction: Direction, numbers: bool, fragments: bool) -> Ranking:
    change.require_documents()
    old, new = change.old, change.new
    contrast = Contrast(size_of(new, by) - size_of(old, by) * change.only_added, size_of(old, by), direction)
    shortest, longest = change.lengths
    parameters: dict[str, Any] = {"by": by, "shortest": shortest, "longest": longest, "only_added": change.only_added}
    for name, run in (("old", old), ("new", new)):
        parameters |= {f"{name}_size": float(size_of(run, by)), f"{name}_cut_off": run.cut_off}

    def candidates(most: int | None) -> pa.Table:
        known = _first_pages(new) if most == contrasts.WIDENING * contrasts.FIRST_CANDIDATES else {}
        with _PAIRING:
            if (key := (old.path, by, direction)) not in known:
                with side_by_side(old=old, new=new) as both:
                    known[key] = contrast.strongest(
                        both, both.sql(statement("compare/diff_counts"), params=parameters), most
                    )
            return known[key]

    return Ranking(new, contrast, candidates, longest, numbers, fragments)


@remembered
def _first_pages(new: Snapshot) -> dict[tuple, pa.Table]:
    """The candidates for the usual questions, which are therefore paired once."""
    return {}


def _changed_documents(change: Change, direction: Direction) -> Rows:
    both = side_by_side(old=change.old.whole, new=change.new.whole)
    both.register("old_digests", _digests(change.old))
    both.register("new_digests", _digests(change.new))
    return Rows(both, [both.sql(statement("compare/diff_documents"), params={"direction": direction})])


def _digests(snapshot: Snapshot) -> pa.Table:
    """A hash of each document's tokens and breaks."""
    documents = corpus_of(snapshot).tokenized_documents(breaks=True)
    digests = ((doc_id, xxhash.xxh3_64_intdigest(tokens)) for doc_id, _, tokens in documents)
    rows = np.fromiter(digests, [("doc_id", np.int64), ("digest", np.uint64)], snapshot.documents)
    return pa.table({name: rows[name] for name in ("doc_id", "digest")})
