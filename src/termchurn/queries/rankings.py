"""N-grams and phrases."""

import math
from dataclasses import replace
from typing import Annotated, Any

from termchurn.errors import UsageError
from termchurn.queries.arguments import BREAK, frequencies, page, stored_length, typed_phrase
from termchurn.queries.choices import Measure
from termchurn.queries.declaring import Heading, question
from termchurn.queries.parameters import Length, Limit, Offset, Option, Phrase
from termchurn.queries.rows import Rows, statement
from termchurn.queries.snapshot import Snapshot

# A word with fewer occurrences is in so few n-grams that scoring them all costs less than a second scan.
COMMON_WORD_TF = 50_000

COMMONEST_FIRST = " etaoinsrhldcumfpgwybvk"

COUNTS = {"ngram": str, "n": int, "tf": int, "df": int}

Contains = Annotated[str | None, Option("Only those that hold these words, side by side.", "WORDS")]


@question(Heading.RANK, COUNTS | {"tfidf": float, "ridf": float}, [{"length": 3, "by": "df"}])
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
        "contains": typed_phrase(snapshot, contains) if contains else None,
        "stop": stop,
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


@question(Heading.SEARCH, COUNTS, [{"phrase": "national bank"}])
def extensions(snapshot: Snapshot, phrase: Phrase, limit: Limit = 10, offset: Offset = 0) -> Rows:
    """List the commonest longer phrases that hold a word or a phrase.

    In a store without phrases, any n-grams stand in.
    """
    if not (spelled := typed_phrase(snapshot, phrase)):
        raise UsageError(f"{phrase!r} has no word to look for.")
    if "phrases" in snapshot.tables:
        return snapshot.rows("extensions", phrase=spelled, clue=_clue(spelled), **page(limit, offset))
    rows = top(snapshot, by="tf", limit=limit and offset + limit + 1, contains=spelled)
    longer = [part.filter(f"n > {spelled.count(' ') + 1}").project("ngram, n, tf, df") for part in rows.parts]
    return replace(rows, parts=longer).page(limit, offset)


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
    return [floor for floor in floors if floor > snapshot.cut_off]


def _ceiling(snapshot: Snapshot, by: str, tf: int) -> float:
    """The most that an n-gram can score with this tf, or a lower one."""
    return {"tfidf": tf * math.log2(snapshot.run["documents"]), "tf": tf, "df": tf, "ridf": math.log2(tf)}[by]


@question(
    Heading.RANK,
    COUNTS | {"tfidf": float, "left_entropy": float | None, "right_entropy": float | None, "score": float, "rank": int},
    [{"contains": "bank"}],
)
def phrases(
    snapshot: Snapshot, length: Length = None, contains: Contains = None, limit: Limit = 20, offset: Offset = 0
) -> Rows:
    """Rank the whole phrases, without fragments."""
    snapshot.require("phrases")
    return snapshot.rows(
        "phrases",
        length=stored_length(snapshot, length),
        contains=typed_phrase(snapshot, contains) if contains else None,
        **page(limit, offset),
    )


@question(
    Heading.SEARCH, COUNTS | {"idf": float, "tfidf": float, "ridf": float, "is_stop": bool}, [{"phrase": "civil war"}]
)
def ngram(snapshot: Snapshot, phrase: Phrase, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Give an n-gram's counts and scores.

    One that is under the cut-off has no row.
    """
    spelled = typed_phrase(snapshot, phrase)
    rows = snapshot.rows("ngram", ngram=spelled, n=spelled.count(" ") + 1).page(limit, offset)
    if BREAK in spelled:
        rows.notes.append(f"{phrase!r} has a break, which no n-gram crosses. `kwic` finds such a phrase.")
    return rows
