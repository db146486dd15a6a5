"""What a store remembers of its spikes, so that each is announced once, and none is lost to a failed delivery.

It holds hashes in place of words and ids, so nothing of a document stays here when the document is removed.
"""

import fcntl
import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from termchurn.cache import read_intact, write_checked

FILE = "alerts.ledger"
MOST_REMEMBERED = 10_000


@dataclass
class Entry:
    """`sent_to` has the keys of the recipients that know of the spike. It `is_owed` while a delivery has failed."""

    watch: str
    period: str
    word_hashes: str
    example_hashes: list[str]
    sent_to: list[str] = field(default_factory=list)
    is_owed: bool = False

    def is_same_as(self, other: "Entry") -> bool:
        """As a period fills, the same documents may come to be listed under a longer or a shorter phrase."""
        mine, theirs = f" {self.word_hashes} ", f" {other.word_hashes} "
        share_examples = not set(self.example_hashes).isdisjoint(other.example_hashes)
        is_reworded = (mine in theirs or theirs in mine) and share_examples
        return (self.watch, self.period) == (other.watch, other.period) and (mine == theirs or is_reworded)


class Ledger:
    """`latest` has the last period that was looked at, for each watched field."""

    def __init__(self, path: Path) -> None:
        self._path = path
        kept = json.loads(read_intact(path) or "{}")
        self._salt: str = kept.get("salt") or os.urandom(16).hex()
        self.latest: dict[str, str] = kept.get("latest", {})
        self.entries = [self._read(entry) for entry in kept.get("spikes", ())]

    def entry(self, watch: str, period: str, ngram: str, examples: Iterable[str]) -> Entry:
        return Entry(watch, period, " ".join(map(self._hash, ngram.split(" "))), list(map(self._hash, examples)))

    def earlier(self, entry: Entry) -> Entry | None:
        return next(filter(entry.is_same_as, self.entries), None)

    def save(self) -> None:
        # Past periods too: one is the latest again if later documents are removed.
        recent = len(self.entries) - MOST_REMEMBERED
        needed = [
            asdict(entry)
            for place, entry in enumerate(self.entries)
            if entry.is_owed or place >= recent or entry.period >= self.latest[entry.watch]
        ]
        write_checked(self._path, json.dumps({"salt": self._salt, "latest": self.latest, "spikes": needed}).encode())

    def _hash(self, text: str) -> str:
        return hashlib.blake2b(text.encode(), digest_size=6, key=self._salt.encode()).hexdigest()

    def _read(self, kept: dict[str, Any]) -> Entry:
        if "ngram" not in kept:
            return Entry(**kept)
        # A store of format 2 has the words themselves.
        entry = self.entry(kept["watch"], kept["period"], kept["ngram"], kept["examples"])
        entry.sent_to, entry.is_owed = kept["sent_to"], kept["is_owed"]
        return entry


@contextmanager
def ledger_of(store: Path) -> Iterator[Ledger]:
    with (store / FILE).with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Ledger(store / FILE)
