"""The groups of `--group-by`."""

from termchurn.questions.arguments import page
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset, Phrase
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import typed_phrase

_GROUP = {"group_name": str, "documents": int, "tokens": int}


@question(_GROUP)
def groups(snapshot: Snapshot, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """List the groups of --group-by, with their sizes."""
    snapshot.whole.require("groups")
    cursor = snapshot.masking_cursor()
    return Rows(cursor, [cursor.sql(statement("compare/groups"), params=page(limit, offset))], snapshot)


@question(
    _GROUP | {"tf": int, "df": int, "per_million": float},
    [{"phrase": "civil rights"}],
)
def by_group(snapshot: Snapshot, phrase: Phrase, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Count any phrase in each group."""
    # Imported here, so that `groups` answers at once.
    from termchurn.corpus.shards.array_file import MissingShard
    from termchurn.questions.compare.buckets import Buckets
    from termchurn.snapshot.patterns import compiled

    snapshot.whole.require("groups")
    try:
        counts = Buckets.of_groups(snapshot).counts(snapshot, compiled(snapshot, [phrase], literal=True))
    except MissingShard:
        return snapshot.rows("compare/stored_by_group", ngram=typed_phrase(snapshot, phrase)).page(limit, offset)
    cursor = snapshot.whole.cursor()
    named = cursor.from_arrow(counts.rename_columns({"bucket": "group_name"}))
    return Rows(cursor, [named.order("group_name")], snapshot).page(limit, offset)
