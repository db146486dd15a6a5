"""What sets a group, a slice or a store apart from another."""

import difflib
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.corpus.search.query import Query
from termchurn.errors import UsageError
from termchurn.folder import StoreFolder
from termchurn.questions.choices import Unit
from termchurn.questions.compare.contrasts import RATES, SCORES, By, Contrast, Fragments, Numbers, Ranking, size_of
from termchurn.questions.compare.runs import common_lengths, side_by_side
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Argument, FilePath, Limit, Offset, Option, Texts
from termchurn.snapshot.hits import corpus_of
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import OpenRun, Snapshot
from termchurn.snapshot.slices import Slice, sliced
from termchurn.snapshot.typed_text import encodable

_COLUMNS = {"ngram": str, "n": int, "count": int, "other_count": int} | SCORES


@question(
    _COLUMNS | {"percent": float, "other_percent": float},
    [
        {"group": "Republican", "against": "Democratic"},
        {"where": "year >= 1990", "against_where": "year BETWEEN 1960 AND 1989", "length": 2},
    ],
)
def keyness(
    snapshot: Snapshot,
    group: Annotated[
        str | None, Argument("The group to describe. By default, the slice or the store.", "GROUP")
    ] = None,
    against: Annotated[str | None, Option("The group to compare it with.", "GROUP")] = None,
    by: By = "df",
    limit: Limit = 20,
    offset: Offset = 0,
    numbers: Numbers = False,
    fragments: Fragments = False,
    length: Annotated[int | None, Option("Only n-grams of N tokens.", least=1)] = None,
    against_where: Annotated[Texts | None, Option("The slice to compare it with. Repeatable.", "CONDITION")] = None,
    against_store: Annotated[FilePath | None, Option("The store to compare it with.", "DIR")] = None,
) -> Rows:
    """Rank the n-grams typical of a group, slice or store.

    By default it is compared with the other groups, or with the rest of the store. `percent` is the share of a
    side's documents that hold the n-gram. With --by tf, `per_million` tokens takes its place.
    """
    if against is not None and (against_where, against_store) != (None, None):
        raise UsageError("Give --against, or else --against-where and --against-store.")
    # One length has no fragments to fold or to join.
    options: dict[str, Any] = {"numbers": numbers, "fragments": fragments or length is not None}
    if group is not None and (against_where, against_store) == (None, None):
        ranking = _of_groups(snapshot, group, against, by, length, **options)
    else:
        own = snapshot if group is None else _as_slice(snapshot, group)
        if against is not None:
            other = _as_slice(snapshot.parent, against)
        else:
            store = snapshot.parent if against_store is None else OpenRun(StoreFolder(against_store))
            other = sliced(store, against_where)
        is_the_rest = (against, against_where, against_store) == (None, None, None)
        if not is_the_rest:
            _refuse_shared_documents(own, other)
        ranking = _of_snapshots(own, other, is_the_rest, by, length, **options)
    return ranking.page(", ".join([*_COLUMNS, RATES[by], f"other_{RATES[by]}"]), limit, offset)


def _of_groups(
    snapshot: Snapshot, group: str, against: str | None, by: Unit, length: int | None, **options: Any
) -> Ranking:
    """The ranking of a group, from the counts that --group-by stored."""
    sizes = _group_sizes(snapshot, by)
    group, against = _group(sizes, group), None if against is None else _group(sizes, against)
    if group == against or len(sizes) < 2:
        raise UsageError(f"There is no other group to compare {group!r} with. Name one, or --group-by another field.")
    contrast = Contrast(sizes[group], sum(sizes.values()) - sizes[group] if against is None else sizes[against])
    shortest, longest = common_lengths(snapshot, snapshot, length)

    def candidates(most: int | None) -> pa.Table:
        cursor = snapshot.cursor()
        counts = cursor.sql(statement("compare/keyness_counts"), params={"group": group, "against": against, "by": by})
        return contrast.strongest(cursor, counts.filter(f"n BETWEEN {shortest} AND {longest}"), most)

    return Ranking(snapshot, contrast, candidates, longest, **options)


def _of_snapshots(
    own: Snapshot, other: Snapshot, is_the_rest: bool, by: Unit, length: int | None, **options: Any
) -> Ranking:
    """With `is_the_rest`, `other` includes `own`, whose counts are subtracted, so the rest need not be counted."""
    if is_the_rest and own.documents == other.documents:
        raise UsageError(
            "All documents are on one side, so there are none to compare them with. "
            "Name a GROUP or give --where, or else --against-where or --against-store."
        )
    contrast = Contrast(size_of(own, by), size_of(other, by) - size_of(own, by) * is_the_rest)
    shortest, longest = common_lengths(own, other, length)
    parameters = {"by": by, "holds_own": is_the_rest, "shortest": shortest, "longest": longest}

    def candidates(most: int | None) -> pa.Table:
        with side_by_side(own=own, other=other) as both:
            return contrast.strongest(both, both.sql(statement("compare/keyness_pairs"), params=parameters), most)

    def settled(table: pa.Table) -> pa.Table:
        """The index has the exact counts of what is under the other's cut-off."""
        is_unknown = pc.is_null(table["other_count"])
        if not len(unknown := table.filter(is_unknown)):
            return table
        query = Query.of_readings(unknown["ngram"].to_pylist())
        counts = corpus_of(other).count(query)[by == "df"] - unknown["count"].to_numpy() * is_the_rest
        known = unknown.select(["ngram", "n", "count", "totals", "scored"])
        known = known.append_column("other_count", pa.array(counts))
        known = known.append_column("other_scored", pa.array(counts.astype(np.float64)))
        cursor = own.whole.cursor()
        scored = contrast.strongest(cursor, cursor.from_arrow(known)).select(table.column_names).cast(table.schema)
        return pa.concat_tables([table.filter(pc.invert(is_unknown)), scored])

    return Ranking(own, contrast, candidates, longest, settled=settled, **options)


def _as_slice(snapshot: Snapshot, group: str) -> Snapshot:
    sizes, cursor = _group_sizes(snapshot, "df"), snapshot.masking_cursor()
    members = "SELECT doc_id::BIGINT AS doc_id FROM chosen_documents WHERE group_name = ? ORDER BY doc_id"
    doc_ids = cursor.execute(members, [_group(sizes, group)]).fetchnumpy()["doc_id"]
    return Slice(snapshot.whole, doc_ids, snapshot.conditions)


def _group_sizes(snapshot: Snapshot, by: Unit) -> dict[str, int]:
    snapshot.whole.require("groups")
    size = "count(*)" if by == "df" else "sum(tokens)"
    sizes = f"SELECT group_name, {size} FROM chosen_documents GROUP BY ALL ORDER BY ALL"
    return dict(snapshot.masking_cursor().execute(sizes).fetchall())


def _refuse_shared_documents(own: Snapshot, other: Snapshot) -> None:
    """The test takes the sides as independent samples, so a document that is on both hides a difference."""
    if own.whole.identity != other.whole.identity:
        return
    if own.doc_ids is None or other.doc_ids is None:
        shared = min(own.documents, other.documents)
    else:
        shared = len(np.intersect1d(own.doc_ids, other.doc_ids, assume_unique=True))
    if shared:
        raise UsageError(
            f"The two sides share {shared:,} document(s), which would count on both. Make them exclude each other, "
            "or leave out --against-where to compare with the rest of the store."
        )


def _group(sizes: dict[str, int], name: Any) -> str:
    name = encodable(str(name))
    if name not in sizes:
        offered = difflib.get_close_matches(name, sizes, 5) or list(sizes)[:5]
        raise UsageError(
            f"There is no group {name!r}. Of the {len(sizes):,} that `termchurn fields group_name` lists, "
            f"try {', '.join(map(repr, offered))}."
        )
    return name
