"""Scores `refine` and `rewrite` by what BM25 retrieves with them: the mean average precision.

    python benchmarks/queries.py DOCUMENTS.jsonl.gz QUERIES.jsonl.gz

Documents have `id` and `text`, and queries `text` and `relevant`, a list of ids. The engine is tantivy, which gets
each query as a Lucene string. The constants were chosen on the odd queries, so the even ones are held out.
"""

import gzip
import json
import sys
import tempfile

import numpy as np
import tantivy

import termchurn
from termchurn.questions.retrieve.query_syntax import lucene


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


def average_precision(index, query, relevant):
    searcher = index.searcher()
    hits = searcher.search(index.parse_query(query, ["text"]), searcher.num_docs).hits
    ranks = [rank for rank, (_, address) in enumerate(hits, 1) if searcher.doc(address)["id"][0] in relevant]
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
    index, precisions = indexed(records(documents)), {}
    with tempfile.TemporaryDirectory() as folder, termchurn.run(documents, store=folder) as store:
        stop_words = set(store.sql("FROM stoplist")["word"])
        for query in records(queries):
            for name, form in forms(store, stop_words, query["text"]).items():
                precisions.setdefault(name, []).append(average_precision(index, form, set(map(str, query["relevant"]))))
    print(f"{'MAP':20}", *(f"{title:>14}" for title in ("all", "odd", "even")))
    means = np.array([[np.mean(part) for part in (each, each[::2], each[1::2])] for each in precisions.values()])
    for name, row in zip(precisions, means, strict=True):
        print(f"{name:20}", *(f"{mean:7.3f} {gain:+6.1%}" for mean, gain in zip(row, row / means[0] - 1, strict=True)))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
