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
from termchurn.sql.conditions import described_documents, quoted
from termchurn.sql.periods import Grouping


def assign_groups(connection: duckdb.DuckDBPyConnection, settings: Settings) -> None:
    """Name each document's group, and then drop what was kept only for that."""
    _name_groups(connection, settings)
    if settings.lean:
        connection.execute("DROP TABLE fields")
    elif extra := extra_field(settings):
        connection.execute(f"ALTER TABLE fields DROP COLUMN IF EXISTS {quoted(extra)}")


def _name_groups(connection: duckdb.DuckDBPyConnection, settings: Settings) -> None:
    """Fill in `document_rows.group_name` from the table `fields`."""
    grouping, documents = Grouping(settings), described_documents(connection)
    names = {name.lower(): name for name in documents.columns if name != "group_name"}
    wanted = grouping.field.strip().lower()
    if not (field := names.get(wanted) or names.get(unprefixed(wanted))):
        raise InputError(
            f"No document has a field {grouping.field!r} for --group-by. The fields are: {', '.join(names)}."
        )
    connection.register("valued", documents.project(f"doc_id, {quoted(field)}::VARCHAR AS value"))
    values = [value for (value,) in connection.sql("SELECT DISTINCT value FROM valued").fetchall()]
    connection.register("named", pa.table({"value": values, "name": list(map(grouping.name, values))}))
    connection.execute(
        "UPDATE document_rows SET group_name = name FROM valued, named "
        "WHERE valued.doc_id = document_rows.doc_id AND valued.value IS NOT DISTINCT FROM named.value"
    )


def hand_over_groups(connection: duckdb.DuckDBPyConnection, doc_ids: I64, job: Job) -> None:
    """Leave for the ranks each document's group, numbered as the model `group_names` will number it."""
    if not job.settings.group_by:
        return
    connection.register("counted_ids", pa.table({"doc_id": doc_ids}).__arrow_c_stream__())
    ranks = "SELECT dense_rank() OVER (ORDER BY group_name) AS group_id FROM document_rows SEMI JOIN counted_ids"
    group_ids = np.zeros(doc_ids[-1] + 1, np.uint32)
    group_ids[doc_ids] = connection.sql(f"{ranks} USING (doc_id) ORDER BY doc_id").fetchnumpy()["group_id"]
    np.save(job.groups_path, group_ids)
