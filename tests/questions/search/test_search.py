"""`search`."""

import shutil

import pytest

import termchurn
from termchurn.questions.search import search


def test_every_phrase_has_as_many_lines_as_its_tf(ticket_store):
    sample = ticket_store.sql(
        "SELECT ngram, tf, df FROM ngrams QUALIFY rank() OVER (PARTITION BY n ORDER BY hash(ngram)) < 5"
    )
    assert len(sample) == 20
    for ngram, tf, df in sample.rows():
        lines = ticket_store.search(ngram, limit=0)
        assert (len(lines), lines["id"].n_unique(), {*lines["match"].str.to_lowercase()}) == (tf, df, {ngram})


def test_pages_follow_the_corpus_across_shards(ticket_store, tickets, monkeypatch):
    expected = [
        ticket["id"] for ticket in tickets for word in ticket["text"].replace(".", "").split() if word == "balo"
    ]
    assert ticket_store.sql("SELECT count(*) FROM shards").item() > 3
    monkeypatch.setattr(search, "TOKENS_AT_ONCE", 9000)
    assert ticket_store.search("Balo", limit=0)["id"].to_list() == expected
    assert ticket_store.search("balo", limit=2500, offset=1500)["id"].to_list() == expected[1500:4000]
    assert ticket_store.search("balo", offset=len(expected)).is_empty()


def test_overlaps_count_and_context_stays_in_the_document(bare_store):
    lines = bare_store.search("a a", context=2)
    assert lines.select("left", "right").rows() == [("", " a a"), ("a ", " a b"), ("a a ", " b")]
    assert bare_store.search("b b").is_empty()
    assert bare_store.search("a absent").columns == lines.columns


def test_long_rare_phrases_and_breaks(tmp_path):
    texts = ["One two three four five six seven. (Eight) nine", "seven", "eight, seven eight"]
    store = termchurn.run(termchurn.documents(texts), store=tmp_path, lean=True)
    assert store.search("one two three four five six seven")["right"].to_list() == ["| eight | nine"]
    assert store.search("seven eight")["line"].to_list() == [3]
    assert store.search("seven; eight").select("line", "match").rows() == [(1, "seven | eight")]
    with pytest.raises(termchurn.UsageError, match="no word"):
        store.search("...")


def test_a_damaged_shard_is_refused(bare_store, tmp_path):
    copy = shutil.copytree(bare_store.path, tmp_path / "store")
    (shard,) = copy.glob("shards/*.shard")
    shard.write_bytes(shard.read_bytes().replace(b"=cmd", b"=cme"))
    with pytest.raises(termchurn.UsageError, match="missing or damaged"):
        termchurn.Store(copy).search("a")
