"""Repeated passages."""

from termchurn.queries.arguments import page
from termchurn.queries.declaring import Job, Layout, question
from termchurn.queries.parameters import Limit, Offset
from termchurn.queries.rows import Rows
from termchurn.queries.snapshot import Snapshot

SHOWN_CHARACTERS = 70

_START = f"left(text, {SHOWN_CHARACTERS}) || if(length(text) > {SHOWN_CHARACTERS}, '…', '')"


@question(
    Job.AUDIT,
    {"text": str, "n": int, "tf": int, "df": int, "id": str, "path": str},
    layout=Layout(first=["n", "tf", "df", "id", "path"], cells={"text": _START, "path": "parse_filename(path)"}),
)
def repeats(snapshot: Snapshot, limit: Limit = 20, offset: Offset = 0) -> Rows:
    """Rank the repeated passages, such as boilerplate.

    The store must be built with --repeats. The table shows how each passage starts; csv and jsonl have all of it.
    """
    snapshot.require("repeats")
    return snapshot.rows("repeats", **page(limit, offset))
