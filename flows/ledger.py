"""What a store remembers of its spikes, so that each is announced once, and none is lost to a failed delivery."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from termchurn.cache import read_intact, sealed

FILE = "alerts.ledger"
MOST_REMEMBERED = 10_000


@dataclass
class Spike:
    """`sent_to` has the keys of the recipients that know of it. It `is_owed` while a delivery has failed."""

    watch: str
    period: str
    ngram: str
    count: int
    expected: float
    log_likelihood: float
    examples: list[str]
    sent_to: list[str] = field(default_factory=list)
    is_owed: bool = False

    def is_same_as(self, other: "Spike") -> bool:
        """As a period fills, the same documents may come to be listed under a longer or a shorter phrase."""
        mine, theirs = f" {self.ngram} ", f" {other.ngram} "
        is_reworded = (mine in theirs or theirs in mine) and not set(self.examples).isdisjoint(other.examples)
        return (self.watch, self.period) == (other.watch, other.period) and (mine == theirs or is_reworded)


class Ledger:
    """`latest` has the last period that was looked at, for each watched field."""

    def __init__(self, path: Path) -> None:
        self._path = path
        kept = json.loads(read_intact(path) or "{}")
        self.latest: dict[str, str] = kept.get("latest", {})
        self.spikes = [Spike(**spike) for spike in kept.get("spikes", ())]

    def earlier(self, spike: Spike) -> Spike | None:
        return next(filter(spike.is_same_as, self.spikes), None)

    def save(self) -> None:
        # Past periods too: one is the latest again if later documents are removed.
        recent = len(self.spikes) - MOST_REMEMBERED
        needed = [
            spike
            for place, spike in enumerate(self.spikes)
            if spike.is_owed or place >= recent or spike.period >= self.latest[spike.watch]
        ]
        with sealed(self._path) as file:
            file.write(json.dumps({"latest": self.latest, "spikes": list(map(asdict, needed))}).encode())


@contextmanager
def ledger_of(store: Path) -> Iterator[Ledger]:
    with (store / FILE).with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Ledger(store / FILE)
