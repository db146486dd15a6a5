"""`termchurn.run`."""

from typing import Any

from termchurn.runner import execute
from termchurn.settings import Settings
from termchurn.store import Store


def run(inputs: Any, **settings: Any) -> Store:
    """Count a corpus, publish the results, and return the store. Prefect is not involved.

    `inputs` is a path, a list of paths (files, folders or globs), a Polars DataFrame, or an iterable of strings.
    The keywords are the flags of `termchurn run`, such as `store="out"`, `ngrams=(2, 4)` or `phrases=False`.
    """
    return Store(execute(inputs, Settings.from_keywords(**settings)).store)
