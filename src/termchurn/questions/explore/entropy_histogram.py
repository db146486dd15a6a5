"""`entropy-histogram`: how many words have each entropy."""

from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset
from termchurn.questions.rank.entropy import MinTf, least_tf
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot

BITS_PER_BIN = 0.25


@question({"from": float, "to": float, "words": int})
def entropy_histogram(snapshot: Snapshot, min_tf: MinTf = None, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Count the words in each quarter of a bit of entropy."""
    bins = snapshot.rows("explore/entropy_histogram", least_tf=least_tf(snapshot, min_tf), width=BITS_PER_BIN)
    return bins.page(limit, offset)
