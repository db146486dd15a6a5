"""The groups of `--group-by`, which are the values of one field."""

import duckdb
import numpy as np
import pyarrow as pa

from termchurn.compute.job import Job
from termchurn.errors import InputError
from termchurn.native import I64
from termchurn.readers.field_paths import unprefixed
from termchurn.readers.kept_fields import extra_field
from termchurn.settings import Settings
from termchurn.settings.values import field_and_unit
from termchurn.sql.names import described_documents, field_named, quoted
from termchurn.sql.periods import format_for, group_name
from termchurn.sql.values import Unsettled


def assign_groups(connection: duckdb.DuckDBPyConnection, settings: Settings) -> None:
    """Name each document's group, and then drop what was kept only for that."""
    _name_groups(connection, settings)
    if settings.lean:
        connection.execute("DROP TABLE fields")
    elif extra := extra_field(settings):
        connection.execute(f"ALTER TABLE fields DROP COLUMN IF EXISTS {quoted(extra)}")


def _name_groups(connection: duckdb.DuckDBPyConnection, settings: Settings) -> None:
    """Fill in `document_rows.group_name` from the table `fields`."""
    (path, unit), documents = field_and_unit(str(settings.group_by)), described_documents(connection)
    field = field_named(documents, path) or field_named(documents, unprefixed(path))
    if field is None or (field == "group_name" and not field_named(connection.table("fields"), field)):
        names = ", ".join(name for name in documents.columns if name not in ("doc_id", "group_name"))
        raise InputError(f"No document has a field {path!r} for --group-by. The fields are: {names}.")
    if documents.types[documents.columns.index(field)].id == "list":
        raise InputError(f"The field {field!r} is a list, and a document has one group. Use --group-by {field}.0.")
    connection.execute(
        f"CREATE TEMPORARY TABLE valued AS {documents.project(f'doc_id, {quoted(field)} AS value').sql_query()}"
    )
    connection.execute("CREATE TEMPORARY TABLE distinct_values AS SELECT DISTINCT value FROM valued")
    format = format_for(connection, "distinct_values", field, settings.date_format) if unit else None
    try:
        name = group_name(connection, "distinct_values", field, unit, format, skips=settings.on_error == "skip")
    except Unsettled as problem:
        raise InputError(f"Cannot use --group-by {settings.group_by}. {problem}") from None
    connection.execute(
        "UPDATE document_rows SET group_name = name "
        f"FROM valued, (SELECT value, {name} AS name FROM distinct_values) named "
        "WHERE valued.doc_id = document_rows.doc_id AND valued.value IS NOT DISTINCT FROM named.value"
    )


def hand_over_groups(connection: duckdb.DuckDBPyConnection, doc_ids: I64, job: Job) -> None:
    """Leave for the ranks each document's group, numbered as the model `group_names` will number it."""
    if not job.settings.group_by:
        return
    connection.register("counted_ids", pa.table({"doc_id": doc_ids}).__arrow_c_stream__())
    ranks = "SELECT dense_rank() OVER (ORDER BY group_name) AS group_id FROM document_rows SEMI JOIN counted_ids"
    # A shard keeps a place for each document that a slice leaves out.
    [(documents,)] = connection.sql("SELECT max(first_doc_id + documents) FROM shards").fetchall()
    group_ids = np.zeros(documents, np.uint32)
    group_ids[doc_ids] = connection.sql(f"{ranks} USING (doc_id) ORDER BY doc_id").fetchnumpy()["group_id"]
    np.save(job.groups_path, group_ids)
