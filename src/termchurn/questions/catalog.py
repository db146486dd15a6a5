"""The table of questions.

A question's module is imported only when it is asked. So `termchurn --help` loads no library, and no command waits
for the imports of another.
"""

import importlib
from enum import Enum
from typing import TYPE_CHECKING

from termchurn.errors import UsageError

if TYPE_CHECKING:
    from termchurn.questions.declaration import Question


class Heading(Enum):
    """The headings of `--help` and of the reference, in order. Each has a folder of questions, with its name."""

    COUNT = "Count a corpus"
    RANK = "Rank words and phrases"
    SEARCH = "Search and look up"
    COMPARE = "Compare and follow over time"
    AUDIT = "Audit and clean"
    RETRIEVE = "Retrieve and tag documents, and improve queries"
    EXPLORE = "Explore the store"


# Each question's line in `--help`, which is the first line of its docstring.
SUMMARIES = {
    Heading.RANK: {
        "entropy": "Show how varied the neighbours of words are, in bits.",
        "phrases": "Rank the whole phrases, without fragments.",
        "similar": "Rank the words that have the same neighbours as a word.",
        "top": "Rank the n-grams.",
    },
    Heading.SEARCH: {
        "collocates": "Rank the words that stand near a pattern's hits.",
        "count": "Count any phrases or patterns, exactly.",
        "extensions": "List the commonest longer phrases that hold a word or a phrase.",
        "neighbors": "List a word's 20 most frequent neighbours.",
        "ngram": "Give an n-gram's counts and scores.",
        "search": "Find a pattern's hits, and quote them in their original text.",
        "show": "Show a document's text and fields. Documents that share the id get a row each.",
    },
    Heading.COMPARE: {
        "diff": "Rank the n-grams that rose or fell between two runs.",
        "keyness": "Rank the n-grams typical of a group, slice or store.",
        "runs": "List the runs that the store keeps, newest first.",
        "spikes": "Find what one period has far more of than those before.",
        "trend": "Count patterns in each period, or value, of a field.",
    },
    Heading.AUDIT: {
        "clean": "Write a cleaned copy of the corpus.",
        "duplicates": "Find the clusters of near-duplicate documents.",
        "overlap": "Find how much of each given document the corpus has.",
        "repeats": "Rank the repeated passages, such as boilerplate.",
    },
    Heading.RETRIEVE: {
        "expansions": "List the phrases that extend the words which `refine` keeps of a search query.",
        "find": "Rank the documents for a search query, or by their likeness to one.",
        "refine": "Weigh a search query's words, and drop the empty ones.",
        "rewrite": "Expand a search query into weighted terms.",
        "tag": "Find the best keyphrases of each document, whether or not the store has seen it.",
    },
    Heading.EXPLORE: {
        "entropy_histogram": "Count the words in each quarter of a bit of entropy.",
        "export": "Write a table to a .parquet, .csv, .jsonl or .txt file.",
        "fields": "List the fields, with their types and commonest values.",
        "info": "Describe the run that answers: its id, size and settings.",
        "sql": "Ask the store in DuckDB's SQL.",
        "tables": "List the tables and columns that SQL can ask for.",
        "word_map": "Sample the words of all frequencies, repeatably.",
    },
}

HEADINGS = {name: heading for heading, summaries in SUMMARIES.items() for name in summaries}


def find(name: str) -> "Question":
    if name not in HEADINGS:
        raise UsageError(f"There is no question {name!r}. The questions are: {', '.join(sorted(HEADINGS))}.")
    return getattr(importlib.import_module(f"{__package__}.{HEADINGS[name].name.lower()}.{name}"), name)
