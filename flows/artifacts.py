"""The tables that a run leaves in Prefect."""

import logging
import re
from typing import Any

import polars as pl
from prefect import get_client
from prefect.artifacts import create_table_artifact
from prefect.client.schemas.filters import ArtifactFilter, ArtifactFilterKey

from termchurn.errors import UsageError
from termchurn.escaping import printable
from termchurn.flows.naming import store_label
from termchurn.pipeline.run import Outcome
from termchurn.store import Store

ROWS = 25
FALLING_CANDIDATES = 200

MARKDOWN = re.compile(r"[\\`*_~<\[@]|&\S+;|://|www\.|^[-+#>]|^\d+[.)]( |$)", re.IGNORECASE)

log = logging.getLogger("termchurn")


def report(outcome: Outcome, keep: int) -> None:
    """Show the top phrases, and what changed since the run before."""
    if outcome.is_unchanged:
        log.debug(f"Nothing has changed since run {outcome.run_id}, so nothing was published.")
    else:
        log.debug(f"Published run {outcome.run_id} in {outcome.store}: {outcome.documents:,} documents.")
    store = Store(outcome.store, outcome.run_id)
    if keep == 1:
        # The store keeps nothing of earlier runs, and so neither does Prefect.
        _delete_tables(store)
    if "phrases" in store.tables()["table"]:
        top = store.phrases(limit=ROWS).select("rank", pl.col("ngram").alias("phrase"), "tf", "df", "score")
        show_table(top, "top-phrases", store, f"The top phrases of run {store.run}")
    else:
        show_table(store.top(limit=ROWS), "top-ngrams", store, f"The top n-grams of run {store.run}")

    if outcome.is_unchanged:
        return
    try:
        rising = store.ask("diff", limit=ROWS, direction="rising")
        falling = store.diff(limit=FALLING_CANDIDATES, direction="falling")
    except UsageError as refusal:
        log.debug(f"There is no table of changes. {refusal}")
    else:
        # An n-gram that this run lacks may be the words of a document that was removed.
        falling = falling.filter(pl.col("new_count") > 0).head(ROWS)
        show_table(pl.concat([rising.value, falling]), "changes", store, " ".join(rising.notes))


def _delete_tables(store: Store) -> None:
    keys = [_key(name, store) for name in ("top-phrases", "top-ngrams", "changes", "spikes")]
    with get_client(sync_client=True) as client:
        while tables := client.read_artifacts(artifact_filter=ArtifactFilter(key=ArtifactFilterKey(any_=keys))):
            for table in tables:
                client.delete_artifact(table.id)


def _key(name: str, store: Store) -> str:
    return f"{name}-{store_label(store.path)}"


def show_table(rows: pl.DataFrame, name: str, store: Store, description: str) -> None:
    cells = [{column: _cell(value) for column, value in row.items()} for row in rows.to_dicts()]
    create_table_artifact(cells, key=_key(name, store), description=description)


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
