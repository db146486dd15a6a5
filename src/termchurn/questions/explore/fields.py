"""The fields of the documents, and their values. Nothing here counts a slice."""

from typing import Annotated

import duckdb
import pyarrow as pa

from termchurn.errors import UsageError
from termchurn.questions.declaration import TableLayout, question, shortened
from termchurn.questions.parameters import Argument, Limit, Offset
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable
from termchurn.sql.conditions import described_documents, no_such_field, quoted

COMMONEST = 5


def field_named(cursor: duckdb.DuckDBPyConnection, name: str) -> str | None:
    """The field's own spelling. As in SQL, case does not matter."""
    return {column.lower(): column for column in described_documents(cursor).columns}.get(encodable(name).lower())


def values_of(cursor: duckdb.DuckDBPyConnection, name: str) -> duckdb.DuckDBPyRelation:
    """`doc_id`, `tokens` and `value` for each of `chosen_documents`: a list gives a row for each distinct item."""
    documents = described_documents(cursor)
    if (field := field_named(cursor, name)) is None:
        raise UsageError(no_such_field(name, documents))
    value = f"described.{quoted(field)}"
    if documents.types[documents.columns.index(field)].id == "list":
        value = f"unnest(if(len(list_distinct({value})) > 0, list_distinct({value}), [NULL]))"
    joined = documents.set_alias("described").join(cursor.sql("FROM chosen_documents").set_alias("chosen"), "doc_id")
    return joined.project(f"chosen.doc_id, chosen.tokens, {value} AS value")


@question(
    {"field": str, "type": str, "documents": int, "distinct": int, "least": str | None, "greatest": str | None}
    | {"commonest": list[str], "counts": list[int]},
    [{}, {"field": "party"}],
    layout=TableLayout(
        first=["field", "type", "value", "documents", "distinct", "least", "greatest", "counts"],
        cells={
            "least": shortened('"least"', 20),
            "greatest": shortened('"greatest"', 20),
            "commonest": f"array_to_string(list_transform(commonest, lambda each: {shortened('each', 20)}), ', ')",
        },
    ),
)
def fields(
    snapshot: Snapshot,
    field: Annotated[str | None, Argument("List this field's values instead.", "FIELD")] = None,
    limit: Limit = 0,
    offset: Offset = 0,
) -> Rows:
    """List the fields, with their types and commonest values.

    These are what --where and --by can name. With a FIELD, the rows are its values: value, documents and tokens.
    """
    cursor = snapshot.masking_cursor()
    if field is not None:
        cursor.register("valued", values_of(cursor, field))
        return Rows(cursor, [cursor.sql(statement("explore/field_values"))], snapshot).page(limit, offset)
    documents = described_documents(cursor)
    types = {name: str(kind) for name, kind in zip(documents.columns, documents.types, strict=True)}

    def summary(name: str) -> duckdb.DuckDBPyRelation:
        cursor.register("valued", values_of(cursor, name))
        parameters = {"field": name, "type": types[name], "values": COMMONEST}
        return cursor.sql(statement("explore/field_summary"), params=parameters)

    summaries = pa.concat_tables(summary(name).to_arrow_table() for name in types if name != "doc_id")
    return Rows(cursor, [cursor.from_arrow(summaries)], snapshot).page(limit, offset)
