"""`tag`."""

import json
import re
from itertools import permutations

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from running import cli, write_jsonl

import termchurn

TEXT = (
    "Quantum dredgers for the Panama Canal. The Secretary of War reports that quantum dredgers have deepened the "
    "canal. It is hoped that the Secretary of War will buy 12 more."
)


def test_tags_of_an_unseen_document(demo_store):
    tags = demo_store.tag(termchurn.documents([TEXT]), limit=0)
    assert tags.columns == ["id", "tag", "score"]
    assert set(tags["tag"][:3]) == {"quantum dredgers", "panama canal", "secretary of war"}
    assert not {"quantum", "the", "12", "canal the secretary", "dredgers for the panama"} & set(tags["tag"])
    assert tags["score"].is_sorted(descending=True)


def test_tags_do_not_repeat_one_another(demo_store):
    text = (
        "Taft Group buys a mill. Taft's chairman said that Taft would pay cash. Long-term debts are what Taft Group "
        "fears, as any long term debt is dear. Mills are cheap."
    )
    tags = demo_store.tag(termchurn.documents([text]), limit=0)["tag"]
    for word in "taft", "debt", "mill":
        holders = [set(re.findall(r"\w\w+", tag.replace("s ", " ").removesuffix("s"))) for tag in tags if word in tag]
        assert holders
        assert not any(one <= other for one, other in permutations(holders, 2))
    assert tags[:5].str.contains("taft").sum() == 1


def test_what_every_document_says_is_demoted(demo_store):
    text = "It is the United States. It is Nicaragua. It was the United States, and it will be the United States."
    scores = dict(demo_store.tag(termchurn.documents([text])).select("tag", "score").rows())
    assert scores["nicaragua"] > 3 * scores["united states"]


def test_a_page_of_tags_is_part_of_the_whole_list(demo_store):
    whole = demo_store.tag(termchurn.documents([TEXT]), limit=0)
    assert demo_store.tag(termchurn.documents([TEXT]), limit=2, offset=1).equals(whole[1:3])
    assert 0 < whole["score"].sum() <= 1


def test_capitals_are_read_from_the_text(demo_store):
    def score(name):
        texts = ["Çà et là — é. " * 3, f"the envoy met with {name} about the harbor and the fleet"]
        return demo_store.tag(termchurn.documents(texts)).filter(tag="ørsted")["score"].item()

    assert score("Ørsted") > 1.2 * score("ørsted")


def test_a_huge_document_is_tagged_by_its_beginning(demo_store, monkeypatch, caplog):
    monkeypatch.setattr("termchurn.keyphrases.blocks.TOKENS_AT_ONCE", 50)
    tags = demo_store.tag(pl.DataFrame({"id": list("abc"), "text": [TEXT, f"{TEXT} {TEXT} Zeppelins.", TEXT]}), limit=0)
    assert "beginning only" in caplog.text
    assert "quantum dredgers" in tags.filter(id="b")["tag"]
    assert not tags["tag"].str.contains("zeppelin").any()
    assert tags.filter(id="a").drop("id").equals(tags.filter(id="c").drop("id"))


def test_a_documents_tags_do_not_depend_on_the_others(demo_store, set_bounds):
    alone = demo_store.tag(termchurn.documents([TEXT]), limit=4)
    set_bounds(piece_bytes=300)
    texts = [TEXT, None, "of the", "war canal", *[TEXT] * 3]
    tags = demo_store.tag(pl.DataFrame({"id": list("gfedcba"), "body": texts}), limit=4, text_field="body")
    assert tags["id"].unique(maintain_order=True).to_list() == list("gdcba")
    for _, own in tags.filter(pl.col("id") != "d").group_by("id"):
        assert own.drop("id").equals(alone.drop("id"))


def test_the_tokeniser_is_the_stores(bare_store):
    assert bare_store.tag(termchurn.documents(["Big,Cat"]))["tag"].to_list() == ["Big,Cat"]
    with pytest.raises(termchurn.UsageError, match="no setting 'tokenizer'"):
        bare_store.tag(["x"], tokenizer="words")


def test_bad_records_stop_it_or_are_named(demo_store, tmp_path):
    path = write_jsonl(tmp_path / "new.jsonl", [{"id": 7, "text": TEXT}, {"body": "x"}, {"text": "steel rails"}])
    assert "new.jsonl, line 2" in cli("tag", path, "--store", demo_store.path, status=2).stderr
    done = cli("tag", path, "--store", demo_store.path, "--on-error", "skip", "--limit", 1, "--output", "jsonl")
    assert "new.jsonl, line 2" in done.stderr
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    best = demo_store.tag(termchurn.documents([TEXT]))["tag"][0]
    assert [(row["id"], row["tag"]) for row in rows] == [("7", best), (f"{path}:3", "steel rails")]


def test_an_id_field_that_no_document_has_gets_a_warning(demo_store, tmp_path, caplog):
    path = tmp_path / "one.jsonl"
    write_jsonl(path, [{"key": "k1", "text": TEXT}])
    assert demo_store.tag(path, id_field="key", limit=1)["id"].to_list() == ["k1"]
    assert "--id-field" not in caplog.text
    assert demo_store.tag(path, id_field="kee", limit=1)["id"].to_list() == [f"{path}:1"]
    assert "--id-field" in caplog.text


def test_a_run_stores_the_tags_that_tag_gives(tmp_path, set_bounds):
    texts = [
        TEXT,
        "of the",
        None,
        "Steel rails. The price of steel rails in Ohio.",
        "A Treaty with Spain on canals",
    ] * 4
    records = [{"id": f"d{number}", "text": text, "number": number} for number, text in enumerate(texts)]
    path = write_jsonl(tmp_path / "all.jsonl", records)
    set_bounds(piece_bytes=600)
    store = termchurn.run(path, store=tmp_path / "store", tags=3, on_error="skip")
    stored = store.sql("FROM tags")
    assert stored.columns == ["doc_id", "id", "rank", "tag", "score"]
    assert stored.filter(id="d0")["rank"].to_list() == [1, 2, 3]
    assert_frame_equal(stored.select("id", "tag", "score"), store.tag(path, limit=3, on_error="skip"))

    sliced = store.where("number % 3 = 0")
    expected = sliced.tag(write_jsonl(tmp_path / "some.jsonl", records[::3]), limit=3, on_error="skip")
    assert_frame_equal(sliced.sql("SELECT id, tag, score FROM tags"), expected)


def test_a_lean_run_tags_as_if_there_were_no_capitals(demo_store, tmp_path):
    store = termchurn.run(termchurn.documents([TEXT]), store=tmp_path, tags=5, lean=True, window=2, stoplist="none")
    expected = store.tag(termchurn.documents([TEXT.lower()]), limit=5).drop("id")
    assert_frame_equal(store.sql("SELECT tag, score FROM tags"), expected)
    with pytest.raises(termchurn.UsageError, match="--tags"):
        demo_store.export("tags", tmp_path / "tags.csv")
