"""What sets one group apart from others, and one run from another."""

import difflib
import threading
from collections.abc import Callable
from typing import Annotated, Any

import duckdb
import pyarrow as pa

from termchurn.errors import UsageError
from termchurn.queries import folding
from termchurn.queries.arguments import encodable, page
from termchurn.queries.choices import Unit
from termchurn.queries.declaring import Job, question
from termchurn.queries.folding import Finding
from termchurn.queries.grouping import groups
from termchurn.queries.history import Change
from termchurn.queries.parameters import Argument, Limit, Offset, Option
from termchurn.queries.rows import Rows, statement
from termchurn.queries.snapshot import Snapshot, remembered

SIZES = {"df": "documents", "tf": "tokens"}

FIRST_CANDIDATES = 3000

_ONLY_FOR_FOLDING = ["scored", "other_scored", "totals", "is_higher"]
_PAIRING = threading.Lock()

SCORES = {"log_likelihood": float, "log_ratio": float}

By = Annotated[Unit, Option("Count documents, or occurrences.")]
Numbers = Annotated[bool, Option("Do not hide bare numbers and dates.")]
Fragments = Annotated[bool, Option("Do not fold fragments into longer phrases.")]


@question(
    Job.COMPARE,
    {"ngram": str, "n": int, "count": int, "other_count": int} | SCORES,
    [{"group": "Republican", "against": "Democratic"}],
)
def keyness(
    snapshot: Snapshot,
    group: Annotated[str, Argument("The group to describe.", "GROUP")],
    against: Annotated[str | None, Option("The group to compare it with. By default, all the others.", "GROUP")] = None,
    by: By = "df",
    limit: Limit = 20,
    offset: Offset = 0,
    numbers: Numbers = False,
    fragments: Fragments = False,
) -> Rows:
    """Rank the n-grams that are typical of a group."""
    unit = SIZES[by]
    sizes = {row["group_name"]: row[unit] for row in groups(snapshot).records()}
    group, against = _group(sizes, group), None if against is None else _group(sizes, against)
    if group == against or len(sizes) < 2:
        raise UsageError(f"There is no other group to compare {group!r} with. Name one, or --group-by another field.")
    other_size = sum(sizes.values()) - sizes[group] if against is None else sizes[against]

    def candidates(most: int | None) -> pa.Table:
        cursor = snapshot.cursor()
        counts = cursor.sql(statement("keyness_counts"), params={"group": group, "against": against, "by": by})
        return _contrast(cursor, counts, sizes[group], other_size, "rising", most)

    longest = snapshot.recorded["ngrams"][1]
    return _ranking(snapshot, candidates, longest, numbers, fragments, **page(limit, offset))


def diff(
    change: Change,
    by: str = "df",
    limit: int = 20,
    offset: int = 0,
    direction: str = "both",
    numbers: bool = False,
    fragments: bool = False,
) -> Rows:
    old, new, unit = change.old, change.new, SIZES[by]
    shortest, longest = change.lengths
    parameters = {"by": by, "shortest": shortest, "longest": longest, "only_added": change.only_added}
    for name, run in (("old", old), ("new", new)):
        parameters |= {f"{name}_size": float(run.run[unit]), f"{name}_cut_off": run.cut_off}

    def candidates(most: int | None) -> pa.Table:
        # Pairing every n-gram of two runs takes seconds, so the usual question is answered once.
        known = _first_changes(new) if most == FIRST_CANDIDATES else {}
        with _PAIRING:
            if (key := (old.run["run_id"], by, direction)) not in known:
                with change.connect() as both:
                    counts = both.sql(statement("diff_counts"), params=parameters)
                    size = new.run[unit] - old.run[unit] * change.only_added
                    known[key] = _contrast(both, counts, size, old.run[unit], direction, most)
        return known[key]

    return _ranking(new, candidates, longest, numbers, fragments, **page(limit, offset))


@remembered
def _first_changes(new: Snapshot) -> dict[tuple[str, str, str], pa.Table]:
    return {}


def _group(sizes: dict[str, int], name: Any) -> str:
    name = encodable(str(name))
    if name not in sizes:
        offered = difflib.get_close_matches(name, sizes, 5) or list(sizes)[:5]
        raise UsageError(
            f"There is no group {name!r}. Of the {len(sizes):,} that `termchurn groups` lists, "
            f"try {', '.join(map(repr, offered))}."
        )
    return name


def _contrast(
    cursor: duckdb.DuckDBPyConnection,
    counts: duckdb.DuckDBPyRelation,
    size: int,
    other_size: int,
    direction: str,
    most: int | None,
) -> pa.Table:
    cursor.register("counts", counts)
    sizes = {"size": float(size), "other_size": float(other_size)}
    return cursor.sql(statement("contrast"), params=sizes | {"direction": direction, "limit": most}).to_arrow_table()


def _ranking(
    snapshot: Snapshot,
    candidates: Callable[[int | None], pa.Table],
    longest: int,
    numbers: bool,
    fragments: bool,
    limit: int | None,
    offset: int,
) -> Rows:
    """Thin ever more candidates, until those that were not seen could not change the page."""
    end = limit and offset + limit
    most = end and max(FIRST_CANDIDATES, 30 * end)
    while True:
        table = candidates(most)
        findings = every = [_finding(row) for row in table.to_pylist()]
        if not numbers:
            findings = folding.without_numbers(findings, snapshot.stop_words)
        if not fragments:
            findings = folding.folded(folding.chained(findings, longest), longest, snapshot.stop_words)
        if not end or len(every) != most:
            break
        if len(findings) >= end and every[-1].strength < folding.REACH * findings[end - 1].strength:
            break
        most = 8 * len(every)
    listed = table.drop_columns(_ONLY_FOR_FOLDING).schema
    cursor = snapshot.cursor()
    rows = pa.Table.from_pylist([finding.row for finding in findings[offset:end]], listed)
    return Rows(cursor, [cursor.from_arrow(rows)], snapshot)


def _finding(row: dict[str, Any]) -> Finding:
    count = row["scored"] if row["is_higher"] else row["other_scored"]
    words = tuple(row["ngram"].split(" "))
    return Finding(words, row["is_higher"], count, round(row["log_likelihood"], 9), row["totals"], row)
