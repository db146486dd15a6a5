"""What a store is called in Prefect."""

import re
from pathlib import Path

import xxhash


def store_label(store: Path) -> str:
    """Different for each store, and fit for a key: only lower-case letters, digits and dashes."""
    words = re.findall("[a-z0-9]+", store.name.lower()[:40])
    return "-".join([*words, xxhash.xxh3_64_hexdigest(bytes(store.resolve()))[:8]])
