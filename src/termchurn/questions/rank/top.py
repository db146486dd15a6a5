"""`top`: n-grams, ranked."""

import math
from typing import Annotated, Any

import duckdb

from termchurn.questions.arguments import page, plain_phrase, stored_length
from termchurn.questions.choices import Measure
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Length, Limit, Offset, Option
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import frequencies

# A word with fewer occurrences is in so few n-grams that scoring them all costs less than a second scan.
COMMON_WORD_TF = 50_000

COMMONEST_FIRST = " etaoinsrhldcumfpgwybvk"

COUNTS = {"ngram": str, "n": int, "tf": int, "df": int}

Contains = Annotated[str | None, Option("Only those that hold these words, side by side.", "WORDS")]


@question(COUNTS | {"tfidf": float, "ridf": float}, [{"length": 3, "by": "df"}])
def top(
    snapshot: Snapshot,
    length: Length = None,
    by: Annotated[Measure, Option("What to rank by.")] = "tfidf",
    limit: Limit = 20,
    offset: Offset = 0,
    contains: Contains = None,
    stop: Annotated[bool, Option("Also n-grams that are all stop words.")] = False,
    whole: Annotated[bool, Option("Only single words and whole phrases.")] = False,
) -> Rows:
    """Rank the n-grams."""
    if whole:
        snapshot.require("phrases")
    parameters: dict[str, Any] = page(limit, offset) | {
        "length": stored_length(snapshot, length),
        "by": by,
        "contains": plain_phrase(snapshot, contains),
        "stop": stop,
    }

    def ranking(least_tf: int) -> Rows:
        cursor = _with_candidates(snapshot, whole, least_tf)
        clue = clue_of(parameters["contains"]) if parameters["contains"] and least_tf == 1 else ""
        return Rows(cursor, [cursor.sql(statement("rank/top"), params=parameters | {"clue": clue})], snapshot)

    rows_needed = parameters["limit"] and parameters["limit"] + parameters["offset"]
    if by == "tfidf" and not (contains or stop or whole) and rows_needed and rows_needed <= snapshot.recorded.top:
        [least] = snapshot.rows("rank/least_top_tf", length=parameters["length"], rows=rows_needed).records()
        return ranking(least["tf"])

    # Nearly all n-grams are rare. Rank the others, and see whether a rare one could have reached the last place.
    for least_tf in _floors(snapshot, parameters["contains"]) if 0 < (parameters["limit"] or 0) <= 10_000 else ():
        rows = ranking(least_tf).held()
        found = rows.records()
        if len(found) == parameters["limit"] and found[-1][by] > _ceiling(snapshot, by, least_tf - 1) + 1e-6:
            return rows
    return ranking(1)


def top_row_count(
    snapshot: Snapshot, length: int | None = None, contains: str | None = None, stop: bool = False, whole: bool = False
) -> int:
    parameters = {"length": length, "stop": stop, "contains": plain_phrase(snapshot, contains) or ""}
    return int(_with_candidates(snapshot, whole, 1).execute(statement("rank/top_total"), parameters).fetchall()[0][0])


def _with_candidates(snapshot: Snapshot, whole: bool, least_tf: int) -> duckdb.DuckDBPyConnection:
    cursor, candidates = snapshot.cursor(), statement("rank/whole_ngrams" if whole else "rank/all_ngrams")
    cursor.register("candidates", cursor.sql(candidates, params={"least_tf": least_tf}))
    return cursor


def clue_of(phrase: str) -> str:
    """The phrase from its rarest character on. DuckDB's search pauses wherever the first character occurs."""
    starts = range(max(1, len(phrase) - 2))
    return phrase[max(starts, key=lambda start: _rarity(phrase[start])) :]


def _rarity(character: str) -> int:
    return COMMONEST_FIRST.find(character) if character in COMMONEST_FIRST else len(COMMONEST_FIRST)


def _floors(snapshot: Snapshot, contains: str | None) -> list[int]:
    if contains is not None and min(frequencies(snapshot, contains.split(" "))) < COMMON_WORD_TF:
        return []
    floors = snapshot.run.tokens // 400_000, snapshot.run.tokens // 3_000_000
    return [floor for floor in floors if floor > snapshot.cut_off]


def _ceiling(snapshot: Snapshot, by: str, tf: int) -> float:
    """The most that an n-gram can score with this tf, or a lower one."""
    return {"tfidf": tf * math.log2(snapshot.run.documents), "tf": tf, "df": tf, "ridf": math.log2(tf)}[by]
