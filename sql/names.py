"""What an expression can name: a document's fields, and then the columns of `documents`."""

import re

import duckdb


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def unique_names(names: list[str]) -> list[str]:
    """Add `_1` to each name that repeats an earlier one. As in SQL, case does not matter."""
    taken: dict[str, str] = {}
    for name in names:
        while name.lower() in taken:
            name += "_1"
        taken[name.lower()] = name
    return list(taken.values())


def described_documents(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyRelation:
    """One row per document, with its fields, and the columns of `documents` whose names they leave free."""
    try:
        fields = connection.sql("FROM fields").columns
    except duckdb.CatalogException:
        return connection.sql("FROM documents")
    taken = {name.lower() for name in fields}
    columns = [f"fields.{quoted(name)}" for name in fields if name != "doc_id"]
    columns += [f"documents.{name}" for name in connection.sql("FROM documents").columns if name not in taken]
    return connection.sql(f"SELECT doc_id, {', '.join(columns)} FROM documents LEFT JOIN fields USING (doc_id)")


def field_named(documents: duckdb.DuckDBPyRelation, name: str) -> str | None:
    """The field's own name. As in SQL, case does not matter."""
    return {column.lower(): column for column in documents.columns}.get(name.strip().lower())


def items_of(column: str, kind: duckdb.sqltypes.DuckDBPyType) -> str:
    """SQL that gives a row for each distinct item of a list, or for any other value. An empty list gives a NULL."""
    return f"unnest(if(list_count({column}) > 0, list_distinct({column}), [NULL]))" if kind.id == "list" else column


def no_such_field(name: str, documents: duckdb.DuckDBPyRelation) -> str:
    names = [name if re.fullmatch(r"[^\W\d][\w.]*", name) else quoted(name) for name in documents.columns]
    message = f"There is no field {name!r}. The fields are: {', '.join(names)}."
    if documents.columns[:3] == ["doc_id", "id", "path"]:
        message += " This run keeps none of the records' own fields. Run again without --lean or --fields none."
    return message
