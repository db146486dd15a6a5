"""`entropy`: how varied the neighbours of words are."""

import math
from typing import Annotated

from termchurn.errors import UsageError
from termchurn.questions.arguments import each_text, page, plain_words
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Argument, Offset, Option, OptionalLimit, Texts
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import typed_tokens

Words = Annotated[Texts, Argument("Words, which are tokenised as the corpus was.", "WORD", route_name="q")]
MinTf = Annotated[int | None, Option("Fewest occurrences.  [default: 50; less in a small corpus]", "K")]


def least_tf(snapshot: Snapshot, min_tf: int | None) -> int:
    """A rare word has few neighbours, and so a low entropy whatever it means."""
    if min_tf is not None:
        return min_tf
    return max(2, min(50, math.isqrt(snapshot.tokens) // 20))


@question(
    {"word": str, "tf": int, "df": int} | dict.fromkeys(("entropy", "left_entropy", "right_entropy"), float | None),
    [{"words": ["the", "tariff"]}, {"specific": True, "min_tf": 100}],
)
def entropy(
    snapshot: Snapshot,
    words: Words = (),
    specific: Annotated[bool, Option("List the words of lowest entropy.")] = False,
    generic: Annotated[bool, Option("List the words of highest entropy.")] = False,
    min_tf: MinTf = None,
    limit: OptionalLimit = None,
    offset: Offset = 0,
) -> Rows:
    """Show how varied the neighbours of words are, in bits.

    It lists the words that you give. With --specific or --generic, it lists 20 words by default.
    """
    texts = each_text(words)
    if bool(texts) + specific + generic != 1:
        raise UsageError("Give one of: some words, --specific, or --generic.")
    if texts and min_tf is not None:
        raise UsageError("--min-tf is for --specific and --generic. Words that are given are all listed.")
    if texts:
        tokens = [token for text in texts for token in typed_tokens(snapshot, plain_words(snapshot, text))]
        return snapshot.rows("rank/entropy_of_words", words=tokens, **page(limit or 0, offset))
    return snapshot.rows(
        "rank/entropy_ranking",
        generic=generic,
        least_tf=least_tf(snapshot, min_tf),
        **page(20 if limit is None else limit, offset),
    )
