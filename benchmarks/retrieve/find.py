"""Times `find` beside bm25s, for each query in a warm process.

    pip install bm25s
    python benchmarks/retrieve/find.py STORE QUERIES.jsonl.gz

bm25s indexes the store's texts, with stop words and stems. Each gives its ten best documents.
"""

import gzip
import json
import sys
import time
from collections import defaultdict

import bm25s
import Stemmer

import termchurn

ROUNDS = 3


def main(path, queries):
    with gzip.open(queries, "rt", encoding="utf-8") as lines:
        queries = [json.loads(line)["text"] for line in lines]
    store, engine = termchurn.Store(path), bm25s.BM25()
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    engine.index(bm25s.tokenize(store.sql("SELECT text FROM texts")["text"].to_list(), **options), show_progress=False)
    ways = {
        "bm25s": lambda query: engine.retrieve(bm25s.tokenize(query, **options), k=10, show_progress=False),
        "find --plain": lambda query: store.find(query, plain=True),
        "find": store.find,
        "rewrite": store.rewrite,
    }
    seconds = defaultdict(float)
    # Each round has other queries, so that no answer is remembered.
    for round in range(ROUNDS):
        for name, ask in ways.items():
            ask("the first query warms up what the others need")
            start = time.perf_counter()
            for query in queries[round::ROUNDS]:
                ask(query)
            seconds[name] += time.perf_counter() - start
    for name, taken in seconds.items():
        print(f"{name:14} {1000 * taken / len(queries):7.1f} ms {taken / seconds['bm25s']:6.1f} times")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
