"""The tables that a run leaves in Prefect."""

import logging
import re
from typing import Any

from prefect.artifacts import create_table_artifact

from termchurn.errors import UsageError
from termchurn.escaping import printable
from termchurn.flows.naming import store_label
from termchurn.folder import StoreFolder
from termchurn.pipeline import Outcome

ROWS = 25

MARKDOWN = re.compile(r"[\\`*_~<\[@]|&\S+;|://|www\.|^[-+#>]|^\d+[.)]( |$)", re.IGNORECASE)

log = logging.getLogger("termchurn")


def report(outcome: Outcome) -> None:
    """Show the top phrases, and what changed since the run before."""
    from termchurn.queries import comparisons, history, rankings
    from termchurn.queries.snapshot import Snapshot

    if outcome.is_unchanged:
        log.debug(f"Nothing has changed since run {outcome.run_id}, so nothing was published.")
    else:
        log.debug(f"Published run {outcome.run_id} in {outcome.store}: {outcome.documents:,} documents.")
    snapshot = Snapshot(StoreFolder(outcome.store), outcome.run_id)
    if "phrases" in snapshot.tables:
        top = rankings.phrases(snapshot, limit=ROWS).project("rank, ngram AS phrase, tf, df, score")
        _table(top.records(), "top-phrases", outcome, f"The top phrases of run {outcome.run_id}")
    else:
        top = rankings.top(snapshot, limit=ROWS)
        _table(top.records(), "top-ngrams", outcome, f"The top n-grams of run {outcome.run_id}")

    if outcome.is_unchanged:
        return
    try:
        change = history.Change(snapshot)
    except UsageError as refusal:
        log.debug(f"There is no table of changes. {refusal}")
        return
    rising, falling = (comparisons.diff(change, limit=ROWS, direction=way).records() for way in ("rising", "falling"))
    _table(rising + falling, "changes", outcome, change.description)


def _table(rows: list[dict[str, Any]], name: str, outcome: Outcome, description: str) -> None:
    cells = [{column: _cell(value) for column, value in row.items()} for row in rows]
    create_table_artifact(cells, key=f"{name}-{store_label(outcome.store)}", description=description)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return _as_text(printable(value))
    return round(value, 2) if isinstance(value, float) else value


def _as_text(text: str) -> str:
    """Prefect's V1 UI reads a cell as Markdown, and only a code span keeps it from making links of addresses."""
    if not MARKDOWN.search(text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"
