"""`tables`: the tables and columns that SQL can ask for."""

from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot


@question({"table": str, "column": str, "type": str, "comment": str | None, "table_comment": str | None})
def tables(snapshot: Snapshot, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """List the tables and columns that SQL can ask for."""
    return snapshot.rows("explore/tables").page(limit, offset)
