"""`ngram`: one n-gram's counts and scores."""

from termchurn.questions.arguments import plain_words
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset, Phrase
from termchurn.questions.rank.top import COUNTS
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import BREAK, typed_phrase


@question(COUNTS | {"idf": float, "tfidf": float, "ridf": float, "is_stop": bool}, [{"phrase": "civil war"}])
def ngram(snapshot: Snapshot, phrase: Phrase, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Give an n-gram's counts and scores.

    An n-gram that occurs fewer times than the run's --min-count has no row.
    """
    tokens = typed_phrase(snapshot, plain_words(snapshot, phrase, "`termchurn count` takes a pattern."))
    rows = snapshot.rows("search/ngram", ngram=tokens, n=tokens.count(" ") + 1).page(limit, offset)
    if BREAK in tokens:
        rows.notes.append(f"{phrase!r} has a break, which no n-gram crosses. `search` finds such a phrase.")
    return rows
