"""Thins a ranking by log-likelihood to one row a finding: no bare numbers or dates, and no fragments.

Whether a row stays depends only on the rows with at least `REACH` of its log-likelihood, so the start of a ranking
can be thinned without the rest.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.snapshot.rows import statement

REACH = 0.5

# The share of a fragment's count that a longer phrase must cover: if it is the stronger, if it is the weaker, and if
# it is the weaker and adds only stop words or numbers.
HALF, MOST, NEARLY_ALL = 0.5, 0.8, 0.95

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?|oct|nov|dec|(sept|nov|dec)ember"
    r"|october)"
)
_DATE_OR_TIME = re.compile(
    rf"\d[-/.]\d\d?[-/.]\d|\d:\d\d|\b((19|20)\d\d[-/]\d\d?|\d\d?/\d\d?)\b|(^| )(19|20)\d\d( |$)"
    rf"|\b{_MONTH}[ -]\d|\d(st|nd|rd|th)?( of |[ -]){_MONTH}\b"
)

Words = tuple[str, ...]


class Finding(NamedTuple):
    """`times` is its count on the side where it is commoner."""

    words: Words
    is_higher: bool
    times: float
    strength: float


def is_bare_number(word: str) -> bool:
    return not any(map(str.isalpha, word)) and any(map(str.isnumeric, word))


def without_numbers(table: pa.Table, stop_words: Collection[str]) -> pa.Table:
    """Leave out dates and times, and numbers with only stop words beside them. `error 503` stays."""

    def is_hidden(ngram: str) -> bool:
        if _DATE_OR_TIME.search(ngram):
            return True
        words = ngram.split(" ")
        return any(map(is_bare_number, words)) and all(is_bare_number(word) or word in stop_words for word in words)

    hidden = pc.match_substring_regex(table["ngram"], r"\pN").to_numpy()
    hidden[hidden] = list(map(is_hidden, table["ngram"].filter(hidden).to_pylist()))
    return table.filter(~hidden)


def folded(table: pa.Table, longest: int, stop_words: Collection[str]) -> pa.Table:
    """Leave out what only pads a stronger row, and then what a longer row covers."""
    times = pc.if_else(table["is_higher"], table["scored"], table["other_scored"])
    columns = (column.to_pylist() for column in (table["ngram"], table["is_higher"], times, table["strength"]))
    findings = [Finding(tuple(ngram.split(" ")), *rest) for ngram, *rest in zip(*columns, strict=True)]
    by_words = {(finding.words, finding.is_higher): finding for finding in findings}
    lengths = {len(finding.words) for finding in findings if len(finding.words) <= longest}

    def parts_of(whole: Finding) -> Iterator[tuple[Finding, int, int]]:
        words = whole.words
        for length in lengths - {len(words)}:
            for start in range(len(words) - length + 1):
                if part := by_words.get((words[start : start + length], whole.is_higher)):
                    yield part, start, start + length

    def only_pads(whole: Finding) -> bool:
        content = [at for at, word in enumerate(whole.words) if not (word in stop_words or is_bare_number(word))]
        return any(
            part.strength > whole.strength
            and whole.times < NEARLY_ALL * part.times
            and (not content or (start <= content[0] and content[-1] < end))
            for part, start, end in parts_of(whole)
        )

    unpadded = [finding for finding in findings if not only_pads(finding)]
    kept = set(unpadded) - {part for whole in unpadded for part, _, _ in parts_of(whole) if _covers(whole, part)}
    return table.filter(pa.array([finding in kept for finding in findings], pa.bool_()))


def _covers(whole: Finding, part: Finding) -> bool:
    share = HALF if whole.strength >= part.strength else MOST
    return whole.times >= share * part.times and whole.strength >= REACH * part.strength


def chained(table: pa.Table, longest: int, cursor: duckdb.DuckDBPyConnection) -> pa.Table:
    """Join n-grams of the longest length that never occur apart, so that the whole has the counts of each."""
    cursor.register("candidates", table.append_column("place", pa.array(np.arange(len(table)))))
    links = cursor.execute(statement("compare/chain_links"), {"longest": longest}).fetchnumpy()
    successors = dict(zip(links["place"].tolist(), links["successor"].tolist(), strict=True))
    if not successors:
        return table
    continued = pc.replace_substring_regex(table["ngram"].take(links["successor"]), "^.* ", " ")
    last_words = dict(zip(successors, continued.to_pylist(), strict=True))
    firsts = np.setdiff1d(links["place"], links["successor"])
    ngrams, lengths = table["ngram"].take(firsts).to_pylist(), []
    for number, place in enumerate(firsts.tolist()):
        added = []
        while place in successors:
            added.append(last_words[place])
            place = successors[place]
        ngrams[number] += "".join(added)
        lengths.append(longest + len(added))
    chains = table.take(firsts).drop_columns(["ngram", "n"])
    chains = chains.append_column("ngram", pa.array(ngrams, pa.string())).append_column(
        "n", pa.array(lengths, pa.int32())
    )
    is_alone = np.ones(len(table), bool)
    is_alone[links["place"]] = is_alone[links["successor"]] = False
    return pa.concat_tables([table.filter(is_alone), chains.select(table.column_names).cast(table.schema)])
