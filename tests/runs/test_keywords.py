"""`termchurn.run` takes the flags of the command."""

import json

import termchurn


def test_run_takes_its_flags_as_keywords(tmp_path):
    corpus = tmp_path / "birds.data"
    corpus.write_text("key,day,title,body\n7,31/01/2020,<b>Red kite</b>,red kite. Signed Ann\n", encoding="utf-16")
    reading = {"format": "csv", "docs": "file", "text_field": ["title", "body"], "id_field": "key", "markup": "html"}
    reading |= {"encoding": "utf-16", "quoting": "none", "ignore": ["Signed .*"], "on_error": "skip"}
    reading |= {"group_by": "day:month", "date_format": "%d/%m/%Y"}
    counting = {"tokenizer": "words", "breaks": "sentence", "links": "keep", "ngrams": (2, 4), "min_count": "auto"}
    counting |= {"top": 10, "window": 2, "stoplist": ["none"], "phrases": False, "repeats": 2}
    tuning = {"keep": 2, "workers": 1, "memory": "1GB", "scratch": tmp_path, "sub": 1, "parts": 4, "launcher": None}
    store = termchurn.run([corpus], store=tmp_path / "store", **reading, **counting, **tuning)
    assert store.sql("SELECT ngram, tf FROM ngrams").rows() == [("red kite", 2)]
    assert store.sql("SELECT id, group_name FROM documents").rows() == [("7", "2020-01")]
    assert json.loads(store.info()["settings"].item())["window"] == 2
