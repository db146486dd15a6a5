"""The settings that say what is counted."""

from dataclasses import dataclass
from typing import Literal

from termchurn.settings import parsing
from termchurn.settings.declaring import setting

LONGEST_NGRAM = 64


@dataclass(frozen=True)
class Counting:
    ngrams: tuple[int, int] = setting(
        (1, 5), "M-N", parsing.span(LONGEST_NGRAM), f"N-gram lengths, up to {LONGEST_NGRAM}."
    )
    min_count: int | Literal["auto"] = setting(
        2, "K|auto", parsing.count_or_auto, "The smallest tf to keep. auto picks the largest that changes no ranking."
    )
    top: int = setting(1000, "K", parsing.whole(1, 500_000), "Rows per length in `top_ngrams`.")
    window: int = setting(1, "W", parsing.whole(1, 10), "How far away a neighbour may be, up to 10.")
    stoplist: tuple[str, ...] = setting(
        (),
        "LIST",
        parsing.texts,
        "english or another language, none, auto, or a file of words. Repeatable. By default, the language's.",
    )
    phrases: bool = setting(True, "", parsing.switch, "Build the `phrases` table.")
    repeats: int | None = setting(
        None, "L", parsing.whole(2, LONGEST_NGRAM), "Report repeated passages of at least L tokens."
    )
    tags: int | None = setting(
        None, "K", parsing.whole(1, 1000), "Put each document's K best keyphrases in the table `tags`."
    )
    where: str | None = setting(
        None, "CONDITION", parsing.conditions, "Count only the documents that meet this, as `year >= 1900`. Repeatable."
    )
