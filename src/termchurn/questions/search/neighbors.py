"""`neighbors`: a word's most frequent neighbours."""

from typing import Annotated

from termchurn.errors import UsageError
from termchurn.questions.arguments import plain_words
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Argument, Limit, Offset
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import typed_phrase

Word = Annotated[str, Argument("A word, which is tokenised as the corpus was.", "WORD", route_name="q")]


@question({"neighbor": str, "count": int, "left_count": int, "right_count": int}, [{"word": "tariff"}])
def neighbors(snapshot: Snapshot, word: Word, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """List a word's 20 most frequent neighbours."""
    remedy = "`termchurn collocates --left 1 --right 1` gives the neighbours of any phrase or pattern."
    if " " in (token := typed_phrase(snapshot, plain_words(snapshot, word, remedy))):
        raise UsageError(f"{word!r} is more than one token. {remedy}")
    return snapshot.rows("search/neighbors", word=token).page(limit, offset)
