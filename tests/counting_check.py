"""Compares a whole store with the reference, and makes corpora to do it on."""

import json
import math

import counting_reference as reference
from running import query, write_jsonl

# Small enough that a few thousand tokens cross every boundary: many shards and rounds, spills, heavy hitters.
TINY_BOUNDS = {
    "piece_bytes": 3000,
    "small_file_bytes": 1000,
    "span_block": 7,
    "message_bytes": 200,
    "block_bytes": 4096,
    "tokens_without_ranks": 0,
    "arena_bytes": 10_000,
    "sort_rows": 150,
    "batch_rows": 50,
    "output_file_bytes": 500,
    "pair_count": 3,
    "narrow_count": 100,
}


def random_documents(rng, count, vocabulary):
    """Zipfian words, with breaks, runs of one word, and passages copied from earlier on."""
    stems = ["a", "b", "é", "longerthaneight", "longerthaneightandsixteen"]
    words = [f"{rng.choice(stems)}{number}" for number in range(vocabulary)]
    weights = [1 / rank for rank in range(1, vocabulary + 1)]
    documents, written = [], []
    for _ in range(count):
        documents.append([])
        for _ in range(rng.randint(1, 6)):
            kind = rng.random()
            if written and kind < 0.3:
                segment = rng.choice(written)[rng.randint(0, 1) :] + rng.choices(words, weights, k=rng.randint(0, 2))
            elif kind < 0.35:
                segment = rng.choices(words[:2]) * rng.randint(1, 60)
            else:
                segment = rng.choices(words, weights, k=rng.randint(1, 25))
            written.append(segment or words[:1])
            documents[-1].append(written[-1])
    return documents


def write_documents(path, documents, groups=None):
    records = [
        {"id": number, "text": ", ".join(map(" ".join, segments)), "group": groups[number] if groups else None}
        for number, segments in enumerate(documents)
    ]
    return write_jsonl(path, records)


def assert_same_rows(store, sql, expected):
    def exact_part(row):
        return [value for value in row if isinstance(value, str | int)]

    found, expected = sorted(query(store, sql), key=exact_part), sorted(expected, key=exact_part)
    assert list(map(exact_part, found)) == list(map(exact_part, expected)), sql
    for row, wanted in zip(found, expected, strict=True):
        for value, right in zip(row, wanted, strict=True):
            assert value == right or math.isclose(value, right, rel_tol=1e-10, abs_tol=1e-10), (sql, row, wanted)


def assert_store_is_right(store, documents, settings, stop=frozenset(), groups=None, ids=None):
    """`settings` are the keywords of the run, and `stop` the words on its stoplist files. `ids` are for a slice."""
    first, last = settings.get("ngrams", (1, 5))
    lengths, window, top = range(first, last + 1), settings.get("window", 1), settings.get("top", 1000)
    if "auto" in settings.get("stoplist", ()):
        stop = stop | reference.automatic_stoplist(documents, window)
    min_count = settings.get("min_count", 2)
    ranking = reference.top_ngrams(
        reference.ngrams(documents, lengths, 2 if min_count == "auto" else min_count, stop), top
    )
    if min_count == "auto":
        min_count = reference.auto_cutoff(documents, lengths, top, stop)

    [(recorded, *totals)] = query(store, "SELECT settings, documents, tokens FROM run")
    assert json.loads(recorded)["min_count"] == min_count
    assert totals == [len(documents), sum(len(segment) for segments in documents for segment in segments)]

    words, partials, commonest = reference.word_tables(documents, window, stop)
    expected = {
        "SELECT * EXCLUDE (word_id) FROM words": words,
        """SELECT word, sum(p.total), sum(partial), sum(left_total), sum(left_partial), sum(right_total),
           sum(right_partial) FROM entropy_partials p JOIN words USING (word_id) GROUP BY word""": partials,
        "FROM neighbors": commonest,
        "FROM ngrams": reference.ngrams(documents, lengths, min_count, stop),
        "FROM top_ngrams": ranking,
    }
    if settings.get("phrases", True):
        expected["SELECT * EXCLUDE (score, rank) FROM phrases"] = reference.phrases(documents, lengths, min_count, stop)
    if settings.get("group_by"):
        expected["FROM group_ngrams"] = reference.group_ngrams(documents, groups, lengths, min_count)
        expected["SELECT group_name, documents FROM groups"] = [(group, groups.count(group)) for group in set(groups)]
    if settings.get("repeats"):
        expected["SELECT text, n, tf, df, id::INT FROM repeats"] = [
            (*row, ids[first] if ids else first) for *row, first in reference.repeats(documents, settings["repeats"])
        ]
    for sql, rows in expected.items():
        assert_same_rows(store, sql, rows)
