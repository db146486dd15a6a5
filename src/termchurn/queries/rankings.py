"""N-grams, phrases and repeated passages."""

import math
from dataclasses import replace
from typing import Any

from termchurn.errors import UsageError
from termchurn.queries.arguments import choice, count, frequencies, page, stored_length, typed_phrase
from termchurn.queries.choices import Measure
from termchurn.queries.rows import Rows, statement
from termchurn.queries.snapshot import Snapshot

# A word with fewer occurrences is in so few n-grams that scoring them all costs less than a second scan.
COMMON_WORD_TF = 50_000

COMMONEST_FIRST = " etaoinsrhldcumfpgwybvk"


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
        "by": choice("by", by, Measure),
        "contains": typed_phrase(snapshot, contains) if contains else None,
        "stop": bool(stop),
    }

    def ranking(least_tf: int) -> Rows:
        cursor = snapshot.cursor()
        candidates = statement("whole_ngrams" if whole else "all_ngrams")
        cursor.register("candidates", cursor.sql(candidates, params={"least_tf": least_tf}))
        clue = _clue(parameters["contains"]) if parameters["contains"] and least_tf == 1 else ""
        return Rows(cursor, [cursor.sql(statement("top"), params=parameters | {"clue": clue})], snapshot)

    rows_needed = parameters["limit"] and parameters["limit"] + parameters["offset"]
    if by == "tfidf" and not (contains or stop or whole) and rows_needed and rows_needed <= snapshot.recorded["top"]:
        [least] = snapshot.rows("least_top_tf", length=parameters["length"], rows=rows_needed).records()
        return ranking(least["tf"])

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
    if "phrases" in snapshot.tables:
        return snapshot.rows("extensions", phrase=spelled, clue=_clue(spelled), **page(most))
    rows = top(snapshot, by="tf", limit=most and most + 1, contains=spelled)
    longer = [part.filter(f"n > {spelled.count(' ') + 1}").project("ngram, n, tf, df") for part in rows.parts]
    return replace(rows, parts=[part.limit(most) if most else part for part in longer])


def _clue(phrase: str) -> str:
    """Its end, from its rarest character on. DuckDB's search stops at every copy of the first one."""
    starts = range(max(1, len(phrase) - 2))
    return phrase[max(starts, key=lambda start: _rarity(phrase[start])) :]


def _rarity(character: str) -> int:
    return COMMONEST_FIRST.find(character) if character in COMMONEST_FIRST else len(COMMONEST_FIRST)


def _floors(snapshot: Snapshot, contains: str | None) -> list[int]:
    if contains is not None and min(frequencies(snapshot, contains.split(" "))) < COMMON_WORD_TF:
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
    spelled = typed_phrase(snapshot, phrase)
    return snapshot.rows("ngram", ngram=spelled, n=spelled.count(" ") + 1)


def groups(snapshot: Snapshot, limit: int = 0) -> Rows:
    snapshot.require("groups")
    return snapshot.rows("groups", **page(limit))


def by_group(snapshot: Snapshot, phrase: str) -> Rows:
    snapshot.require("groups")
    return snapshot.rows("by_group", ngram=typed_phrase(snapshot, phrase))
