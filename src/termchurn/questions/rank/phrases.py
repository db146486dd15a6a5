"""`phrases`: whole phrases, ranked."""

from termchurn.questions.arguments import page, plain_phrase, stored_length
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Length, Limit, Offset
from termchurn.questions.rank.top import COUNTS, Contains
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot


@question(
    COUNTS | {"tfidf": float, "left_entropy": float | None, "right_entropy": float | None, "score": float, "rank": int},
    [{"contains": "bank"}],
)
def phrases(
    snapshot: Snapshot, length: Length = None, contains: Contains = None, limit: Limit = 20, offset: Offset = 0
) -> Rows:
    """Rank the whole phrases, without fragments."""
    snapshot.require("phrases")
    return snapshot.rows(
        "rank/phrases",
        length=stored_length(snapshot, length),
        contains=plain_phrase(snapshot, contains),
        **page(limit, offset),
    )
