"""Thins a ranking by log-likelihood to one row a finding: no bare numbers or dates, and no fragments.

Whether a row stays depends only on the rows with at least `REACH` of its log-likelihood, so the start of a ranking
can be thinned without the rest.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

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


@dataclass(frozen=True)
class Finding:
    """`count` is on the side where it is commoner. `totals` is its tf in each corpus, and `row` is what is listed."""

    words: Words
    is_higher: bool
    count: float
    strength: float
    totals: list[int | None]
    row: dict[str, Any]


def is_bare_number(word: str) -> bool:
    return not any(map(str.isalpha, word)) and any(map(str.isnumeric, word))


def without_numbers(findings: list[Finding], stop_words: Collection[str]) -> list[Finding]:
    """Leave out dates and times, and numbers with only stop words beside them. `error 503` stays."""

    def is_hidden(words: Words) -> bool:
        if _DATE_OR_TIME.search(" ".join(words)):
            return True
        return any(map(is_bare_number, words)) and all(is_bare_number(word) or word in stop_words for word in words)

    return [finding for finding in findings if not is_hidden(finding.words)]


def folded(findings: list[Finding], longest: int, stop_words: Collection[str]) -> list[Finding]:
    """Leave out what only pads a stronger row, and then what a longer row covers."""
    by_words = {(finding.words, finding.is_higher): finding for finding in findings}

    def parts_of(whole: Finding) -> Iterator[tuple[Finding, Words]]:
        words = whole.words
        for start in range(len(words)):
            for end in range(start + 1, min(len(words) + (start > 0), start + longest + 1)):
                if part := by_words.get((words[start:end], whole.is_higher)):
                    yield part, words[:start] + words[end:]

    def only_pads(whole: Finding) -> bool:
        return any(
            part.strength > whole.strength
            and whole.count < NEARLY_ALL * part.count
            and all(word in stop_words or is_bare_number(word) for word in rest)
            for part, rest in parts_of(whole)
        )

    unpadded = [finding for finding in findings if not only_pads(finding)]
    covered = {id(part) for whole in unpadded for part, _ in parts_of(whole) if _covers(whole, part)}
    return [finding for finding in unpadded if id(finding) not in covered]


def _covers(whole: Finding, part: Finding) -> bool:
    share = HALF if whole.strength >= part.strength else MOST
    return whole.count >= share * part.count and whole.strength >= REACH * part.strength


def chained(findings: list[Finding], longest: int) -> list[Finding]:
    """Join n-grams of the longest length that never occur apart, so that the whole has the counts of each."""
    totals = {finding.words: finding.totals for finding in findings}
    links = [finding for finding in findings if len(finding.words) == longest]
    by_start = {link.words[:-1]: link for link in links if totals.get(link.words[:-1]) == link.totals}
    successors = {
        link.words: successor.words
        for link in links
        if (successor := by_start.get(link.words[1:])) and successor.totals == link.totals
    }
    continuations = set(successors.values())

    def whole_chain(first: Finding) -> Finding:
        words, last = list(first.words), first.words
        while last in successors:
            last = successors[last]
            words.append(last[-1])
        return replace(first, words=tuple(words), row=first.row | {"ngram": " ".join(words), "n": len(words)})

    return [
        whole_chain(finding) if finding.words in successors else finding
        for finding in findings
        if finding.words not in continuations
    ]
