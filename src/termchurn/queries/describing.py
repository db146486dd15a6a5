"""What a run is, and what it has."""

import json
from dataclasses import replace
from typing import Any

from termchurn.queries import history
from termchurn.queries.declaring import Heading, question
from termchurn.queries.parameters import Limit, Offset
from termchurn.queries.rows import Rows
from termchurn.queries.snapshot import Snapshot

_RUN = history.COLUMNS | {"version": str, "format_version": int, "oversized_tokens": int, "rejected": int}


@question(Heading.EXPLORE, _RUN | {"settings": str}, beside=_RUN | {"settings": dict[str, Any]})
def info(snapshot: Snapshot, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Describe the run that answers: its id, size and settings."""
    described = snapshot.run | {"settings": json.loads(snapshot.run["settings"])}
    return replace(snapshot.rows("info").page(limit, offset), beside=described)


@question(
    Heading.EXPLORE, {"table": str, "column": str, "type": str, "comment": str | None, "table_comment": str | None}
)
def tables(snapshot: Snapshot, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """List the tables and columns that SQL can ask for."""
    return snapshot.rows("tables").page(limit, offset)
