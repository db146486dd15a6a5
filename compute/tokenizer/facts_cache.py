"""Keeps the table of character facts beside the compiled kernels: building it takes longer than a query may."""

import contextlib
import functools
import importlib.util
import os
import unicodedata
from pathlib import Path

import numpy as np
import xxhash

from termchurn.compute.kernels import text_characters
from termchurn.compute.kernels.native import I64, cache_folder


@functools.cache
def load_facts() -> I64:
    path = cache_folder() / f"characters-{_fingerprint()}.bin"
    if path.exists():
        return np.fromfile(path, np.int64)
    from termchurn.compute.tokenizer.unicode_facts import build_facts

    facts = build_facts()
    # A read-only cache that holds the kernels is still usable.
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.urandom(8).hex()}.partial")
        unfinished.write_bytes(facts.tobytes())
        unfinished.replace(path)
    return facts


def _fingerprint() -> str:
    """Changes with the table's definition and with either library's Unicode data. Does not import `regex`."""
    regex = importlib.util.find_spec("regex")
    installed = Path(regex.origin).stat().st_mtime_ns if regex and regex.origin else None
    digest = xxhash.xxh3_128(f"{unicodedata.unidata_version} {installed}".encode())
    here = Path(__file__).parent
    for source in (here / "unicode_facts.py", here / "cleaning.py", Path(text_characters.__file__)):
        digest.update(source.read_bytes())
    return digest.hexdigest()
