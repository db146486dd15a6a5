"""N-grams, phrases and repeated passages."""

import math
from dataclasses import replace
from typing import Any

from termchurn import parsing
from termchurn.errors import UsageError
from termchurn.queries.arguments import checked, count, page, stored_length, typed_phrase
from termchurn.queries.rows import Rows, statement
from termchurn.queries.snapshot import Snapshot

MEASURES = ("tfidf", "tf", "df", "ridf")

# A word with fewer occurrences is in so few n-grams that scoring them all costs less than a second scan.
COMMON_WORD_TF = 50_000


def top(
    snapshot: Snapshot,
    length: int | None = None,
    by: str = "tfidf",
    limit: int = 20,
    offset: int = 0,
    contains: str | None = None,
    stop: bool = False,
    whole: bool = False,
) -> Rows:
    if whole:
        snapshot.require("phrases")
    parameters: dict[str, Any] = page(limit, offset) | {
        "length": stored_length(snapshot, length),
        "by": checked("by", by, parsing.one_of(MEASURES)),
        "contains": typed_phrase(snapshot, contains) if contains else None,
        "stop": bool(stop),
    }

    def ranking(least_tf: int) -> Rows:
        cursor = snapshot.cursor()
        candidates = statement("whole_ngrams" if whole else "all_ngrams")
        cursor.register("candidates", cursor.sql(candidates, params={"least_tf": least_tf}))
        return Rows(cursor, [cursor.sql(statement("top"), params=parameters)], snapshot)

    # Nearly all n-grams are rare. Rank the others, and see whether a rare one could have reached the last place.
    for least_tf in _floors(snapshot, parameters["contains"]) if 0 < (parameters["limit"] or 0) <= 10_000 else ():
        rows = ranking(least_tf).held()
        found = rows.records()
        if len(found) == parameters["limit"] and found[-1][by] > _ceiling(snapshot, by, least_tf - 1) + 1e-6:
            return rows
    return ranking(1)


def extensions(snapshot: Snapshot, phrase: str, limit: int = 10) -> Rows:
    """The commonest longer n-grams that hold it: whole phrases, if the store has them."""
    spelled, most = typed_phrase(snapshot, phrase), count("limit", limit)
    if not spelled:
        raise UsageError(f"{phrase!r} has no word to look for.")
    rows = top(snapshot, by="tf", limit=most and most + 1, contains=spelled, whole="phrases" in snapshot.tables)
    longer = [part.filter(f"n > {spelled.count(' ') + 1}").project("ngram, n, tf, df") for part in rows.parts]
    return replace(rows, parts=[part.limit(most) if most else part for part in longer])


def _floors(snapshot: Snapshot, contains: str | None) -> list[int]:
    if contains is not None:
        words = snapshot.rows("entropy_of_words", words=contains.split(" "), **page(0)).records()
        if min(word["tf"] for word in words) < COMMON_WORD_TF:
            return []
    floors = snapshot.run["tokens"] // 400_000, snapshot.run["tokens"] // 3_000_000
    return [floor for floor in floors if floor > snapshot.recorded["min_count"]]


def _ceiling(snapshot: Snapshot, by: str, tf: int) -> float:
    """The most that an n-gram can score with this tf, or a lower one."""
    return {"tfidf": tf * math.log2(snapshot.run["documents"]), "tf": tf, "df": tf, "ridf": math.log2(tf)}[by]


def phrases(
    snapshot: Snapshot, length: int | None = None, contains: str | None = None, limit: int = 20, offset: int = 0
) -> Rows:
    snapshot.require("phrases")
    return snapshot.rows(
        "phrases",
        length=stored_length(snapshot, length),
        contains=typed_phrase(snapshot, contains) if contains else None,
        **page(limit, offset),
    )


def repeats(snapshot: Snapshot, limit: int = 20, offset: int = 0) -> Rows:
    snapshot.require("repeats")
    return snapshot.rows("repeats", **page(limit, offset))


def ngram(snapshot: Snapshot, phrase: str) -> Rows:
    return snapshot.rows("ngram", ngram=typed_phrase(snapshot, phrase))


def groups(snapshot: Snapshot, limit: int = 0) -> Rows:
    snapshot.require("groups")
    return snapshot.rows("groups", **page(limit))


def by_group(snapshot: Snapshot, phrase: str) -> Rows:
    snapshot.require("groups")
    return snapshot.rows("by_group", ngram=typed_phrase(snapshot, phrase))
