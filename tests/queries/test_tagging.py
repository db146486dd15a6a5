"""`tag`."""

import json

import polars as pl
import pytest
from running import cli, write_jsonl

import termchurn

TEXT = (
    "Quantum dredgers for the Panama Canal. The Secretary of War reports that quantum dredgers have deepened the "
    "canal. It is hoped that the Secretary of War will buy 12 more."
)


def test_tags_of_an_unseen_document(demo_store):
    tags = demo_store.tag(termchurn.documents([TEXT]), limit=0)
    assert tags.columns == ["id", "tag", "score"]
    assert tags["tag"][0] == "quantum dredgers"
    assert tags["tag"][1] == "panama canal"
    assert "secretary of war" in tags["tag"]
    assert not {"quantum", "the", "12", "canal the secretary", "dredgers for the panama"} & set(tags["tag"])
    assert tags["score"].is_sorted(descending=True)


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
    assert [(row["id"], row["tag"]) for row in rows] == [("7", "quantum dredgers"), (f"{path}:3", "steel rails")]


def test_an_id_field_that_no_document_has_gets_a_warning(demo_store, tmp_path, caplog):
    path = tmp_path / "one.jsonl"
    write_jsonl(path, [{"key": "k1", "text": TEXT}])
    assert demo_store.tag(path, id_field="key", limit=1)["id"].to_list() == ["k1"]
    assert "--id-field" not in caplog.text
    assert demo_store.tag(path, id_field="kee", limit=1)["id"].to_list() == [f"{path}:1"]
    assert "--id-field" in caplog.text
