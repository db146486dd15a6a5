"""`extensions`: the longer phrases that hold a word or a phrase."""

from dataclasses import replace

from termchurn.errors import UsageError
from termchurn.questions.arguments import page, plain_words
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset, Phrase
from termchurn.questions.rank.top import COUNTS, clue_of, top
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import typed_phrase


@question(COUNTS, [{"phrase": "national bank"}])
def extensions(snapshot: Snapshot, phrase: Phrase, limit: Limit = 10, offset: Offset = 0) -> Rows:
    """List the commonest longer phrases that hold a word or a phrase.

    In a store without phrases, it lists n-grams instead.
    """
    if not (tokens := typed_phrase(snapshot, plain_words(snapshot, phrase))):
        raise UsageError(f"{phrase!r} has no word to look for.")
    if "phrases" in snapshot.tables:
        return snapshot.rows("search/extensions", phrase=tokens, clue=clue_of(tokens), **page(limit, offset))
    rows = top(snapshot, by="tf", limit=limit and offset + limit + 1, contains=tokens)
    longer = [part.filter(f"n > {tokens.count(' ') + 1}").project("ngram, n, tf, df") for part in rows.parts]
    return replace(rows, parts=longer).page(limit, offset)
