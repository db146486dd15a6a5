"""The groups of `--group-by`."""

from termchurn.queries.arguments import page, typed_phrase
from termchurn.queries.declaring import Job, question
from termchurn.queries.parameters import Limit, Offset, Phrase
from termchurn.queries.rows import Rows
from termchurn.queries.snapshot import Snapshot

_GROUP = {"group_name": str, "documents": int, "tokens": int}


@question(Job.COMPARE, _GROUP)
def groups(snapshot: Snapshot, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """List the groups of --group-by, with their sizes."""
    snapshot.require("groups")
    return snapshot.rows("groups", **page(limit, offset))


@question(
    Job.COMPARE,
    _GROUP | {"tf": int | None, "df": int | None, "per_million": float | None},
    [{"phrase": "civil rights"}],
)
def by_group(snapshot: Snapshot, phrase: Phrase, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Count a phrase in each group."""
    snapshot.require("groups")
    return snapshot.rows("by_group", ngram=typed_phrase(snapshot, phrase)).page(limit, offset)
