"""Small inputs whose right results are known, from file to store."""

import base64
import gzip
import math
import random
import resource
import shutil

import duckdb
import pytest
from running import cli, query, write_jsonl

import termchurn


def with_neighbours(word, counts):
    return [f"{word} {word}x{number}" for number, count in enumerate(counts) for _ in range(count)]


TEXTS = [
    *with_neighbours("one", [3, 1, 1, 2]),
    *with_neighbours("cambridge", [7, 25, 25, 20, 23]),
    *with_neighbours("attleboro", [8, 16, 1, 14, 1]),
    *with_neighbours("summed", [1, 3, 2]),
    "z z z z",
    "k y",
    "k y",
    "A computer scientist fixes it. The computer science groupie. If I'd known computer science",
    "आधुनिक मानक हिन्दी. café, cafe\u0301. 今天 是. plan B",
    "I've seen; brain's, brain’s",
    "He left. She came.",
    "p q",
    "r s",
    "bank of england, in the first, bank of england, in the first",
    ["red fox", "red fox"],
    "u v v u, u v v u",
    "<unk> NULL NaN NA",
    base64.b64encode(random.Random(0).randbytes(75_000), b"ab").decode() + " grey wolf grey wolf",
    "alone",
]


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    folder = tmp_path_factory.mktemp("known") / 'it\'s a [1] * "é" %20 $x'
    folder.mkdir()
    corpus = write_jsonl(folder / "it's [1]*.jsonl", [{"text": text, "kind": "any"} for text in TEXTS])
    termchurn.run(corpus, store=folder / "store", min_count=1, workers=2, sub=3, group_by="kind", repeats=3)
    return folder / "store"


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT round(entropy, 6) FROM words WHERE word = 'one'", [(1.842371,)]),
        ("SELECT round(entropy, 6) FROM words WHERE word = 'cambridge'", [(2.220608,)]),
        ("SELECT round(entropy, 6) FROM words WHERE word = 'attleboro'", [(1.789354,)]),
        (
            """SELECT sum(p.total), round(sum(partial), 6) FROM entropy_partials p JOIN words USING (word_id)
               WHERE word = 'summed'""",
            [(6, 6.754888)],
        ),
        ("SELECT tf FROM ngrams WHERE ngram = 'z z'", [(3,)]),
        ("SELECT total, entropy FROM words WHERE word IN ('z', 'k') ORDER BY total", [(2, 0), (6, 0)]),
        ("SELECT total, entropy, left_entropy FROM words WHERE word = 'alone'", [(0, None, None)]),
        (
            "SELECT neighbor, count FROM neighbors WHERE word = 'computer' ORDER BY neighbor",
            [("a", 1), ("known", 1), ("science", 2), ("scientist", 1), ("the", 1)],
        ),
        (
            "SELECT n FROM ngrams WHERE ngram IN ('आधुनिक मानक हिन्दी', '今 天 是', 'plan b') ORDER BY n",
            [(2,), (3,), (3,)],
        ),
        (
            "SELECT word, tf FROM words WHERE word IN ('café', 've', 'brain''s') ORDER BY word",
            [("brain's", 2), ("café", 2)],
        ),
        ("FROM ngrams WHERE ngram IN ('left she', 'q r', 'fox red', 'bank england')", []),
        ("FROM neighbors WHERE (word, neighbor) IN (('left', 'she'), ('q', 'r'))", []),
        ("SELECT ngram FROM top_ngrams WHERE ngram IN ('bank of england', 'in the first')", [("bank of england",)]),
        ("SELECT tf, df FROM ngrams WHERE ngram IN ('red fox', 'u v', 'v u', 'grey wolf')", [(2, 1)] * 4),
        ("SELECT count(*) FROM words WHERE word IN ('unk', 'null', 'nan', 'na')", [(4,)]),
        ("SELECT oversized_tokens, format_version FROM run", [(1, 3)]),
        ("SELECT line, tokens, id = path || ':1' FROM documents WHERE doc_id = 0", [(1, 2, True)]),
    ],
)
def test_known_value(known, sql, expected):
    assert query(known, sql) == expected


def test_the_file_stands_alone_and_every_table_and_column_has_a_comment(known, tmp_path):
    with duckdb.connect() as connection:
        connection.execute(
            f"ATTACH '{shutil.copy(known / 'current.duckdb', tmp_path / 'copy.db')}' AS other (READ_ONLY)"
        )
        own = "WHERE database_name = 'other'"
        assert (
            "v1.0.0" in connection.sql(f"SELECT tags['storage_version'] FROM duckdb_databases() {own}").fetchall()[0][0]
        )
        for kind in ("tables", "views", "columns"):
            comments = connection.sql(f"SELECT comment FROM duckdb_{kind}() {own}").fetchall()
            assert comments
            assert all(comment for (comment,) in comments)
        for (view,) in connection.sql(f"SELECT view_name FROM duckdb_views() {own}").fetchall():
            assert connection.sql(f"FROM other.{view}").fetchall()


def test_residual_idf(store):
    termchurn.run(termchurn.documents(["burst " * 10, *["other"] * 99]), store=store)
    [(idf, ridf)] = query(store, "SELECT idf, ridf FROM ngrams WHERE ngram = 'burst'")
    assert (idf, ridf) == pytest.approx((math.log2(100), 3.250394), abs=1e-6)


@pytest.mark.parametrize("workers", [1, 5])
@pytest.mark.slow
def test_a_phrase_spread_thin_and_ties_in_any_order(tmp_path, store, set_bounds, workers):
    set_bounds(piece_bytes=5000)
    paths = [tmp_path / f"{number}.txt" for number in range(50)]
    for number, path in enumerate(paths):
        path.write_text("red fox. " + f"tied t{number:02}. " * 50 * (number < 20))
    random.Random(workers).shuffle(paths)
    termchurn.run(paths, store=store, workers=workers, min_count=50, top=5, ngrams=2)
    assert query(store, "SELECT tf, df FROM ngrams WHERE ngram = 'red fox'") == [(50, 50)]
    assert query(store, "SELECT ngram FROM top_ngrams") == [(f"tied t{number:02}",) for number in range(5)]


def test_one_word_beside_an_empty_file_warns_that_every_idf_is_zero(tmp_path, store):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "word.txt").write_text("word")
    assert "--docs" in cli("run", tmp_path, "--store", store, "--no-prefect", "--min-count", 1).stderr
    assert query(store, "SELECT ngram, tf, df, idf, isfinite(ridf) FROM ngrams") == [("word", 1, 1, 0, True)]
    assert query(store, "SELECT documents, tokens FROM sources") == [(0, 0), (1, 1)]


def test_skipped_records_are_listed_and_counted_and_html_is_pointed_out(store):
    lines = '{"text": "<p>red fox</p>"}\n{oops\n{"text": null}\n{"other": 1}\n{"text": "blue fox"}\n'
    done = cli("run", "-", "--format", "jsonl", "--on-error", "skip", "--store", store, "--no-prefect", input=lines)
    assert "2 record(s) or part(s) of files left out" in done.stderr
    assert "--markup html" in done.stderr
    assert query(store, "SELECT path, line FROM rejects") == [("<stdin>", 2), ("<stdin>", 4)]
    assert query(store, "SELECT documents, rejected FROM run") == [(2, 2)]


@pytest.mark.slow
def test_many_small_files_and_one_large_keep_every_worker_busy(tmp_path, store, set_bounds):
    def bytes_sent_by_workers():
        return [
            sent
            for (sent,) in query(store, "SELECT bytes_exchanged FROM run_ranks WHERE stage = 'encode' AND rank > 0")
        ]

    def few_open_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    set_bounds(piece_bytes=20_000, small_file_bytes=100)
    (tmp_path / "small").mkdir()
    for number in range(3000):
        (tmp_path / "small" / f"{number}.txt").write_text("red fox")
    (tmp_path / "large.txt.gz").write_bytes(gzip.compress(("red fox " * 500 + "\n").encode() * 3000))
    for name in ("small", "large.txt.gz"):
        flags = ["--store", store, "--no-prefect", "--workers", 2, "--docs", "line", "--ngrams", 1]
        cli("run", tmp_path / name, *flags, preexec_fn=few_open_files)
        assert query(store, "SELECT documents FROM run") == [(3000,)]
        # Each result is a few hundred bytes.
        assert min(bytes_sent_by_workers()) > 1000
