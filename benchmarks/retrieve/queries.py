"""Scores `refine`, `rewrite` and `find` by what they retrieve: the mean average precision.

    python benchmarks/retrieve/queries.py DOCUMENTS.jsonl.gz QUERIES.jsonl.gz [--long]

Documents have `id` and `text`, and queries `text` and `relevant`, a list of ids. For `refine` and `rewrite` the engine
is tantivy's BM25, which gets each query as a Lucene string. The constants were chosen on the odd queries, so the even
ones are held out. With --long, a query is the text of one of its relevant documents, which leaves the collection.
"""

import argparse
import gzip
import json
import tempfile

import numpy as np
import polars as pl
import tantivy

import termchurn
from termchurn.questions.retrieve.query_syntax import lucene
from termchurn.questions.retrieve.terms import RELATED_WORDS, Wanted, by_stems, rewritten

DEPTH = 1000


def records(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def indexed(documents):
    schema = tantivy.SchemaBuilder().add_text_field("id", stored=True).add_text_field("text").build()
    index = tantivy.Index(schema)
    writer = index.writer(num_threads=1)
    for document in documents:
        writer.add_document(tantivy.Document(id=str(document["id"]), text=document["text"]))
    writer.commit()
    index.reload()
    return index


def with_long_queries(documents, queries):
    """Of the queries with four or more relevant documents."""
    chosen = [query["relevant"] for query in queries if len(query["relevant"]) >= 4]
    texts, taken = {document["id"]: document["text"] for document in documents}, {first for first, *_ in chosen}
    long = [{"text": texts[first], "relevant": set(others) - taken} for first, *others in chosen]
    left = [document for document in documents if document["id"] not in taken]
    return left, [query for query in long if query["relevant"] and query["text"].strip()]


def searched(index, query):
    searcher = index.searcher()
    hits = searcher.search(index.parse_query(query, ["text"]), DEPTH).hits
    return [searcher.doc(address)["id"][0] for _, address in hits]


def average_precision(ids, relevant):
    ranks = [rank for rank, id in enumerate(ids, 1) if id in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def forms(store, stop_words, text):
    refined = store.refine(text)
    return {
        "without stop words": " ".join(lucene({word: 1}, None) for word in refined["word"] if word not in stop_words),
        "refine": " ".join(lucene({row["word"]: row["weight"]}, None) for row in refined.filter("keep").to_dicts()),
        "rewrite --related 0": store.rewrite(text, syntax="lucene", related=0),
        "rewrite": store.rewrite(text, syntax="lucene"),
    }


def main(documents, queries):
    index, precisions = indexed(documents), {}
    corpus = pl.DataFrame(documents).select("id", "text")
    with tempfile.TemporaryDirectory() as folder, termchurn.run(corpus, store=folder) as store:
        stop_words = set(store.sql("FROM stoplist")["word"])
        snapshot, id_of = store.snapshot(), store.sql("SELECT id FROM documents ORDER BY doc_id")["id"]
        for query in queries:
            found = {name: searched(index, form) for name, form in forms(store, stop_words, query["text"]).items()}
            # The rankings of `find`, without the time that a thousand passages take.
            wanted = Wanted.typed(snapshot, query["text"])
            found["find --plain"] = id_of[by_stems(snapshot, wanted).best(DEPTH)[0]]
            found["find"] = id_of[rewritten(snapshot, wanted, RELATED_WORDS)[1].best(DEPTH)[0]]
            for name, ids in found.items():
                precisions.setdefault(name, []).append(average_precision(ids, set(map(str, query["relevant"]))))
    print(f"{'MAP':20}", *(f"{title:>14}" for title in ("all", "odd", "even")))
    means = np.array([[np.mean(part) for part in (each, each[::2], each[1::2])] for each in precisions.values()])
    for name, row in zip(precisions, means, strict=True):
        print(f"{name:20}", *(f"{mean:7.3f} {gain:+6.1%}" for mean, gain in zip(row, row / means[0] - 1, strict=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("files", nargs=2)
    parser.add_argument("--long", action="store_true")
    given = parser.parse_args()
    collection = map(records, given.files)
    main(*with_long_queries(*collection) if given.long else collection)
