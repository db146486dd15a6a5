"""The fields of the documents, and their values. Nothing here counts a slice."""

from collections import defaultdict
from typing import Annotated

import duckdb

from termchurn.errors import UsageError
from termchurn.questions.declaration import TableLayout, question, shortened
from termchurn.questions.parameters import Argument, Limit, Offset, Option
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable
from termchurn.sql.names import described_documents, field_named, no_such_field, quoted
from termchurn.sql.values import label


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
    commonest: Annotated[int, Option("How many of each field's commonest values to give.", least=1, most=1000)] = 5,
) -> Rows:
    """List the fields, with their types and commonest values.

    These are what --where and --by can name. With a FIELD, the rows are its values: value, documents and tokens.
    """
    cursor = snapshot.masking_cursor()
    documents = described_documents(cursor)
    types = dict(zip(documents.columns, documents.types, strict=True))
    if field is not None:
        if (name := field_named(documents, encodable(field))) is None:
            raise UsageError(no_such_field(field, documents))
        _count_values(cursor, documents, [name], types[name])
        return Rows(cursor, [cursor.sql(statement("explore/fields_values"))], snapshot).page(limit, offset)
    # One query for each type, since planning one for each of 200 fields would take seconds.
    names_of_type = defaultdict(list)
    for name in documents.columns[1:]:
        names_of_type[str(types[name])].append(name)
    for number, (kind, names) in enumerate(names_of_type.items()):
        _count_values(cursor, documents, names, types[names[0]])
        into = "INSERT INTO summaries" if number else "CREATE TEMPORARY TABLE summaries AS"
        cursor.execute(f"{into} {statement('explore/fields')}", {"names": names, "type": kind, "values": commonest})
    in_order = cursor.sql("FROM summaries ORDER BY list_position(?, field)", params=[documents.columns])
    return Rows(cursor, [in_order], snapshot).page(limit, offset)


def _count_values(
    cursor: duckdb.DuckDBPyConnection,
    documents: duckdb.DuckDBPyRelation,
    names: list[str],
    kind: duckdb.sqltypes.DuckDBPyType,
) -> None:
    """Make the view `counted` for fields of one type, which it numbers from 0. A list counts for each distinct item.

    `first_in` counts the documents in which a value is the field's first, so that its sum has each document once.
    """
    columns = ", ".join(f"described.{quoted(name)}" for name in names)
    joined = documents.set_alias("described").join(cursor.sql("FROM chosen_documents").set_alias("chosen"), "doc_id")
    cells = joined.project(
        f"chosen.tokens, unnest(range({len(names)})) AS field, unnest([{columns}]) AS value, 1 AS place"
    )
    if kind.id == "list":
        cells = cells.project("field, tokens, list_distinct(value) AS items")
        cells = cells.project("field, tokens, unnest(items) AS value, generate_subscripts(items, 1) AS place")
    counts = "count(*) AS documents, sum(tokens)::BIGINT AS tokens, count(*) FILTER (place = 1) AS first_in"
    name = label("value", str(kind).removesuffix("[]"))
    cursor.register(
        "counted", cells.filter("value NOT NULL").aggregate(f"field, value, {name} AS name, {counts}", "field, value")
    )
