"""`expansions`: the phrases that extend a search query."""

from termchurn.questions.arguments import page
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset, SearchQuery
from termchurn.questions.rank.top import COUNTS
from termchurn.questions.retrieve.query_words import is_function_word, judged
from termchurn.snapshot.rows import Rows, statement
from termchurn.snapshot.run import Snapshot


@question(COUNTS, [{"query": "the tariff"}])
def expansions(snapshot: Snapshot, query: SearchQuery, limit: Limit = 10, offset: Offset = 0) -> Rows:
    """List the phrases that extend the words which `refine` keeps of a search query.

    In a store without phrases, it lists ranked n-grams instead.
    """
    kept = [word.word for segment in judged(snapshot, query) for word in segment if not word.reason]
    words = [word for word in kept if not is_function_word(snapshot, word)] or kept
    cursor = snapshot.cursor()
    cursor.register("candidates", cursor.table("phrases" if "phrases" in snapshot.tables else "top_ngrams"))
    parameters = {"words": words, **page(limit, offset)}
    return Rows(cursor, [cursor.sql(statement("retrieve/expansions"), params=parameters)], snapshot)
