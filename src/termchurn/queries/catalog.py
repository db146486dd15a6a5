"""Finds the questions that this package's modules declare.

It reads their source, and imports a module only when its question is wanted. So `termchurn --help` loads no library,
and no command waits for the imports of another.
"""

import functools
import importlib
import re
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from termchurn.errors import UsageError

if TYPE_CHECKING:
    from termchurn.queries.declaring import Question

_DECLARATION = re.compile(r'\n@question\(\s*Heading\.(\w+).*?\ndef (\w+)\(.*?"""([^\n]*?)(?:"""|\n)', re.DOTALL)


class Heading(Enum):
    """The headings of `--help` and of the reference, in order."""

    COUNT = "Count a corpus"
    RANK = "Rank words and phrases"
    SEARCH = "Search and look up"
    COMPARE = "Compare and follow over time"
    AUDIT = "Audit and clean"
    APPLY = "Tag documents and improve queries"
    EXPLORE = "Explore the store"


class Entry(NamedTuple):
    module: str
    heading: Heading
    summary: str


@functools.cache
def entries() -> dict[str, Entry]:
    """By the question's name."""
    return {
        name: Entry(path.stem, Heading[heading], summary)
        for path in sorted(Path(__file__).parent.glob("*.py"))
        for heading, name, summary in _DECLARATION.findall(path.read_text(encoding="utf-8"))
    }


def find(name: str) -> "Question":
    if name not in entries():
        raise UsageError(f"There is no question {name!r}. The questions are: {', '.join(sorted(entries()))}.")
    return getattr(importlib.import_module(f"{__package__}.{entries()[name].module}"), name)
