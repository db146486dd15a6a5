"""Keeps each table of character facts beside the compiled kernels: building one takes longer than a query may."""

import contextlib
import functools
import importlib.util
import unicodedata
from pathlib import Path

import numpy as np

from termchurn.cache import cache_folder, files_digest, key, read_intact, write_checked
from termchurn.native import I64
from termchurn.tokens.rules import Rules


@functools.cache
def load_facts(rules: Rules) -> I64:
    path = cache_folder() / f"characters-{_fingerprint(rules)}.bin"
    if table := read_intact(path):
        return np.frombuffer(table, np.int64)
    from termchurn.tokens.unicode_facts import build_facts

    facts = build_facts(rules)
    # A read-only cache that holds the kernels is still usable.
    with contextlib.suppress(OSError):
        write_checked(path, facts.tobytes())
    return facts


def _fingerprint(rules: Rules) -> str:
    """Changes with the table's definition and with either library's Unicode data. Does not import `regex`."""
    regex = importlib.util.find_spec("regex")
    installed = Path(regex.origin).stat().st_mtime_ns if regex and regex.origin else None
    modules = "unicode_facts", "cleaning", "dictionary_words", "rules", "kernels/characters"
    return key(rules, unicodedata.unidata_version, installed, files_digest(*(f"tokens/{name}.py" for name in modules)))
