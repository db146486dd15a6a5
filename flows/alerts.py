"""Looks for spikes after a run, and announces each once: as an artifact, as an event, and to each recipient."""

import logging
import shlex
from dataclasses import asdict, dataclass, fields
from pathlib import PurePath

import polars as pl
from prefect.events import emit_event

from termchurn.errors import UsageError
from termchurn.flows.artifacts import ROWS, show_table
from termchurn.flows.ledger import Entry, Ledger, ledger_of
from termchurn.flows.naming import store_label
from termchurn.flows.notifying import Recipient, recipients
from termchurn.questions.compare.buckets import Buckets
from termchurn.store import Store

EVENT = "termchurn.spikes.found"
# After a long pause or a backfill, older periods are history, not news.
MOST_PERIODS = 8

log = logging.getLogger("termchurn")


@dataclass(frozen=True)
class Spike:
    """A row of `spikes`."""

    period: str
    ngram: str
    count: int
    expected: float
    log_likelihood: float
    examples: list[str]


def look_for_spikes(store: Store, watch: str) -> None:
    """Announce what the latest period has far more of than those before it."""
    with ledger_of(store.path) as ledger:
        _deliver(store, ledger, _announce(store, watch, ledger), recipients())


def _announce(store: Store, watch: str, ledger: Ledger) -> list[tuple[Spike, Entry]]:
    """Return all that spikes now, strongest first, each with its entry in the ledger."""
    # What is still owed is found again in this run, so that no message quotes a document that has been removed.
    owed = [entry for entry in ledger.entries if entry.is_owed and entry.watch == watch]
    periods = _periods_to_watch(store, watch, ledger.latest.get(watch), {entry.period for entry in owed})
    columns = [column.name for column in fields(Spike)]
    found = pl.concat(store.spikes(by=watch, period=period, limit=0).select(columns) for period in periods)
    found = found.sort("log_likelihood", descending=True, maintain_order=True)
    listed = found.head(ROWS).with_columns(pl.col("examples").list.join(", "))
    show_table(listed, "spikes", store, f"The spikes of {', '.join(periods)} in run {store.run}")

    current, new = [], []
    for spike in (Spike(**row) for row in found.to_dicts()):
        entry = ledger.entry(watch, spike.period, spike.ngram, spike.examples)
        if not (known := ledger.earlier(entry)):
            new.append((spike, entry))
        current.append((spike, known or entry))
    log.debug(f"{len(current):,} spike(s) in {', '.join(periods)}, of which {len(new):,} are new.")
    if new:
        resource = {"prefect.resource.id": f"termchurn.store.{store_label(store.path)}"}
        about = {"store": str(store.path), "run_id": store.run, "watch": watch, "count": len(new)}
        emit_event(EVENT, resource, payload=about | {"spikes": [asdict(spike) for spike, _ in new[:ROWS]]})
    ledger.entries += [entry for _, entry in new]
    ledger.latest[watch] = periods[-1]
    for entry in owed:
        entry.is_owed = any(entry is still_there for _, still_there in current)
    return current


def _periods_to_watch(store: Store, watch: str, last_seen: str | None, owed: set[str]) -> list[str]:
    """The latest, those with undelivered spikes, and those from the last look on, which was unfinished then."""
    if not (periods := Buckets.of(store.snapshot(), watch, reach=0).periods_so_far()):
        raise UsageError(f"No document has a date for --watch {watch}. `termchurn fields` lists the fields.")
    recent = {period for period in periods[-MOST_PERIODS:] if last_seen and period >= last_seen}
    return [period for period in periods if period == periods[-1] or period in recent | owed]


def _deliver(store: Store, ledger: Ledger, current: list[tuple[Spike, Entry]], everyone: list[Recipient]) -> None:
    for _, entry in current:
        entry.is_owed |= bool(everyone)
    ledger.save()
    for recipient in everyone:
        if not (news := [(spike, entry) for spike, entry in current if recipient.key not in entry.sent_to]):
            continue
        lines = message([spike for spike, _ in news], news[0][1].watch)
        if failure := recipient.send(f"{len(news):,} new spike(s) in {store.path.name}", lines):
            log.warning(f"Could not notify {recipient.name}: {failure}. It will be tried again after the next run.")
            continue
        for _, entry in news:
            entry.sent_to.append(recipient.key)
        ledger.save()
    for _, entry in current if everyone else ():
        entry.is_owed = any(recipient.key not in entry.sent_to for recipient in everyone)
    ledger.save()


def message(news: list[Spike], watch: str) -> list[str]:
    """It leaves this machine, so it names no folder."""
    lines = [
        f'{spike.period}: "{spike.ngram}" in {spike.count:,} documents, against {spike.expected:,.1f} expected. '
        f"Examples: {', '.join(map(_without_folder, spike.examples))}"
        for spike in news[:ROWS]
    ]
    if len(news) > ROWS:
        command = ["termchurn", "spikes", "--by", watch, "--limit", "0"]
        lines.append(f"And {len(news) - ROWS:,} weaker ones: {shlex.join(command)}")
    return lines


def _without_folder(document_id: str) -> str:
    """A document with no id of its own is named after its file."""
    return PurePath(document_id).name if PurePath(document_id).is_absolute() else document_id
