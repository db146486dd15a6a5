"""The tables that a run leaves in Prefect."""

import logging
import re
from typing import Any

from prefect.artifacts import create_table_artifact

from termchurn.compute.readers.faults import printable
from termchurn.flows.naming import store_label
from termchurn.folder import StoreFolder
from termchurn.pipeline import Outcome

ROWS = 25

TOP_PHRASES = "SELECT rank, ngram AS phrase, tf, df, score FROM phrases ORDER BY rank LIMIT ?"
TOP_NGRAMS = "SELECT ngram, n, tf, df, tfidf FROM top_ngrams ORDER BY round(tfidf, 9) DESC, tf DESC, ngram LIMIT ?"

MARKDOWN = re.compile(r"[\\`*_~<\[@]|&\S+;|://|www\.|^[-+#>]|^\d+[.)]( |$)", re.IGNORECASE)

log = logging.getLogger("termchurn")


def report(outcome: Outcome) -> None:
    """Show the top phrases."""
    import duckdb

    if outcome.is_unchanged:
        log.debug(f"Nothing has changed since run {outcome.run_id}, so nothing was published.")
    else:
        log.debug(f"Published run {outcome.run_id} in {outcome.store}: {outcome.documents:,} documents.")
    with duckdb.connect(StoreFolder(outcome.store).database(outcome.run_id), read_only=True) as store:
        has_phrases = ("phrases",) in store.execute("SHOW TABLES").fetchall()
        top = store.sql(TOP_PHRASES if has_phrases else TOP_NGRAMS, params=[ROWS])
        rows = [dict(zip(top.columns, row, strict=True)) for row in top.fetchall()]
    what = "phrases" if has_phrases else "n-grams"
    _table(rows, f"top-{what.replace('-', '')}", outcome, f"The top {what} of run {outcome.run_id}")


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
