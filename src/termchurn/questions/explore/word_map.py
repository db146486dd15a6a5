"""`word-map`: a sample of words of all frequencies."""

from termchurn.questions.arguments import page
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot


@question({"word": str, "tf": int, "entropy": float, "is_stop": bool}, [{"limit": 50}])
def word_map(snapshot: Snapshot, limit: Limit = 2000, offset: Offset = 0) -> Rows:
    """Sample the words of all frequencies, repeatably."""
    return snapshot.rows("explore/word_map", **page(limit, offset))
