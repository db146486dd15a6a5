"""Expressions on a snapshot's documents: `--where`, `--by`, `--prefer` and `--show`. See sql/expressions.py."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import duckdb

from termchurn.errors import UsageError
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable
from termchurn.sql.expressions import Content, Evaluator
from termchurn.sql.names import unique_names

if TYPE_CHECKING:
    from termchurn.native import I64


def evaluator_of(snapshot: Snapshot) -> Evaluator:
    def content() -> Content:
        from termchurn.snapshot.content import SnapshotContent

        return SnapshotContent(snapshot.whole)

    return Evaluator(snapshot.whole.cursor(), content, snapshot.recorded.date_format, snapshot.doc_ids)


def matching(snapshot: Snapshot, condition: str) -> "I64":
    """The sorted doc_ids of the documents that meet a condition."""
    return evaluator_of(snapshot).matching(encodable(condition))


def in_order(snapshot: Snapshot, order_by: str) -> "I64":
    """The snapshot's doc_ids, by an `ORDER BY` list such as `created, tokens DESC`. Ties keep the corpus's order."""
    return evaluator_of(snapshot).in_order(encodable(order_by))


def with_shown(snapshot: Snapshot, rows: Rows, shown: str | Iterable[str] | None) -> Rows:
    """The rows, which have a `doc_id`, with one more column for each expression."""
    if not shown:
        return rows
    import numpy as np

    evaluator = evaluator_of(snapshot)
    expressions = [evaluator.parse(encodable(text)) for text in ([shown] if isinstance(shown, str) else shown)]

    def extended(part: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
        table = part.to_arrow_table()
        doc_ids = table["doc_id"].to_numpy()
        for expression in expressions:
            found = evaluator.values(expression, among=np.unique(doc_ids))
            if (np.diff(its_ids := found["doc_id"].to_numpy()) == 0).any() or not np.isin(doc_ids, its_ids).all():
                raise UsageError(
                    f"--show needs one value for each document, which {expression.written!r} does not give."
                )
            name = unique_names([*table.column_names, expression.name])[-1]
            table = table.append_column(name, found["value"].take(its_ids.searchsorted(doc_ids)))
        return rows.cursor.from_arrow(table)

    return replace(rows, parts=map(extended, rows.parts))
