"""Looks for spikes after a run, and announces each once: as an artifact, as an event, and to each recipient."""

import logging
import shlex
from datetime import date, timedelta

import polars as pl
from prefect.events import emit_event

from termchurn.errors import UsageError
from termchurn.flows.artifacts import ROWS, show_table
from termchurn.flows.ledger import Ledger, Spike, ledger_of
from termchurn.flows.naming import store_label
from termchurn.flows.notifying import Recipient, recipients
from termchurn.questions.compare.buckets import Buckets
from termchurn.settings import Settings
from termchurn.sql.periods import NO_GROUP, Grouping
from termchurn.store import Store

EVENT = "termchurn.spikes.found"
COLUMNS = ["period", "ngram", "count", "expected", "log_likelihood", "examples"]
# After a long pause or a backfill, older periods are history, not news.
MOST_PERIODS = 8

log = logging.getLogger("termchurn")


def look_for_spikes(store: Store, watch: str) -> None:
    """Announce what the latest period has far more of than those before it."""
    with ledger_of(store.path) as ledger:
        current: list[Spike] = []
        try:
            current = _announce(store, watch, ledger)
        finally:
            _deliver(store, ledger, current, recipients())


def _announce(store: Store, watch: str, ledger: Ledger) -> list[Spike]:
    """Return the ledger's entries for all that spikes now."""
    periods = _periods_to_watch(store, watch, ledger.latest.get(watch))
    found = pl.concat(store.spikes(by=watch, period=period, limit=0).select(COLUMNS) for period in periods)
    found = found.sort("log_likelihood", descending=True, maintain_order=True)
    listed = found.head(ROWS).with_columns(pl.col("examples").list.join(", "))
    show_table(listed, "spikes", store, f"The spikes of {', '.join(periods)} in run {store.run}")

    rows = found.to_dicts()
    spikes = [Spike(watch, **row) for row in rows]
    earlier = list(map(ledger.earlier, spikes))
    new = [place for place, known in enumerate(earlier) if not known]
    log.debug(f"{len(spikes):,} spike(s) in {', '.join(periods)}, of which {len(new):,} are new.")
    if new:
        resource = {"prefect.resource.id": f"termchurn.store.{store_label(store.path)}"}
        about = {"store": str(store.path), "run_id": store.run, "watch": watch, "count": len(new)}
        emit_event(EVENT, resource, payload=about | {"spikes": [rows[place] for place in new[:ROWS]]})
    ledger.spikes += [spikes[place] for place in new]
    ledger.latest[watch] = periods[-1]
    return [known or spike for known, spike in zip(earlier, spikes, strict=True)]


def _periods_to_watch(store: Store, watch: str, last_seen: str | None) -> list[str]:
    """The latest, and those since the last look. That one was unfinished then, so it is looked at again."""
    if not (dated := [name for name in Buckets.of(store.snapshot(), watch, reach=0).names if name != NO_GROUP]):
        raise UsageError(f"No document has a date for --watch {watch}. `termchurn fields` lists the fields.")
    # One wrongly dated document must not hide the present. In some time zones it is tomorrow already.
    present = Grouping(Settings(group_by=watch)).name(date.today() + timedelta(days=1))
    periods = [period for period in dated if period <= present] or dated
    return [period for period in periods[-MOST_PERIODS:] if period == periods[-1] or period >= (last_seen or "~")]


def _deliver(store: Store, ledger: Ledger, current: list[Spike], everyone: list[Recipient]) -> None:
    for spike in current:
        spike.is_owed |= bool(everyone)
    ledger.save()
    owed = [spike for spike in ledger.spikes if spike.is_owed]
    for recipient in everyone:
        if not (news := [spike for spike in owed if recipient.key not in spike.sent_to]):
            continue
        if failure := recipient.send(f"{len(news):,} new spike(s) in {store.path.name}", _message(news, store)):
            log.warning(f"Could not notify {recipient.name}: {failure}. It will be tried again after the next run.")
            continue
        for spike in news:
            spike.sent_to.append(recipient.key)
        ledger.save()
    for spike in owed:
        spike.is_owed = not everyone or any(recipient.key not in spike.sent_to for recipient in everyone)
    ledger.save()


def _message(news: list[Spike], store: Store) -> list[str]:
    lines = [
        f'{spike.period}: "{spike.ngram}" in {spike.count:,} documents, against {spike.expected:,.1f} expected. '
        f"Examples: {', '.join(spike.examples)}"
        for spike in sorted(news, key=lambda spike: -spike.log_likelihood)[:ROWS]
    ]
    if len(news) > ROWS:
        command = ["termchurn", "spikes", "--by", news[-1].watch, "--limit", "0", "--store", str(store.path)]
        lines.append(f"And {len(news) - ROWS:,} weaker ones: {shlex.join(command)}")
    return lines
