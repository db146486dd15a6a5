"""What a run leaves out, and what is removed from its inputs, is nowhere in the store or the cache."""

import json

import duckdb
import pytest
from running import cli, query, write_jsonl

import termchurn
from termchurn.cache import cache_folder
from termchurn.corpus.shards.original_text import OriginalText
from termchurn.folder import StoreFolder
from termchurn.snapshot import slice_cache

SECRET = "zqxsecret"
OTHERS = [
    {"id": f"t{number}", "customer": "AB"[number % 2], "text": f"The printer of room {number} is on fire again."}
    for number in range(12)
]
OWN = [
    {
        "id": f"{SECRET}-{number}",
        "customer": "X",
        "mail": f"{SECRET}@example.org",
        f"{SECRET}_note": "yes",
        "text": f"My {SECRET} printer is on fire, and so is my {SECRET} desk.",
    }
    for number in range(3)
]


def content_of(path):
    """The bytes of a file, and all that they decompress to."""
    found = [path.name.encode(), path.read_bytes()]
    if path.suffix == ".text":
        text = OriginalText.read(path)
        whole = OriginalText(text.packed, text.packed_edges, text.text_edges, text.text_edges[:1], text.text_edges[-1:])
        found += whole.texts([0])
    if path.suffix == ".duckdb" and path.stem != "lock":
        with duckdb.connect() as connection:
            connection.execute(f"ATTACH '{path}' AS searched (READ_ONLY); USE searched")
            for [table] in connection.sql("SHOW TABLES").fetchall():
                found.append(repr([connection.table(table).columns, connection.table(table).fetchall()]).encode())
    return b"\n".join(found)


def holders(store):
    files = [*store.rglob("*"), *cache_folder().glob(f"slices/*@{StoreFolder(store).mark}*")]
    return [path for path in files if path.is_file() and SECRET.encode() in content_of(path).lower()]


@pytest.mark.parametrize(
    "settings",
    [
        {"where": f"customer NOT IN ('X', '{SECRET}')"},
        {"lean": True, "where": "id NOT LIKE 'zqx%'"},
        {"where": "text NOT LIKE '%zqx%' AND NOT has('desk')"},
    ],
)
@pytest.mark.slow
def test_run_where_keeps_nothing_of_the_documents_that_it_leaves_out(tmp_path, store, set_bounds, settings):
    set_bounds(small_file_bytes=1, piece_bytes=600, text_block_bytes=64)
    (folder := tmp_path / "in").mkdir()
    write_jsonl(folder / f"{SECRET}.jsonl", OWN)
    mixed = write_jsonl(folder / "mixed.jsonl", [*OTHERS[:2], OWN[0], *OTHERS[2:], {"text": f"{SECRET}@example.org"}])
    with mixed.open("a") as file:
        file.write(f'{{"text": {{"{SECRET}": 1}}, {SECRET}\n')
    settings = {"where": "customer <> 'X'", "on_error": "skip", "workers": 1} | settings
    found = termchurn.run(folder, store=store, **settings)
    assert holders(store) == []
    assert query(store, "SELECT list(doc_id ORDER BY doc_id) FROM documents") == [([0, 1, *range(3, 13)],)]
    assert query(store, "SELECT parse_filename(path), line FROM rejects") == [("mixed.jsonl", 15)]
    assert found.count(["printer", "on fire again"])["tf"].to_list() == [12, 12]
    assert found.search("room 2")["doc_id"].to_list() == [3]
    if not settings.get("lean"):
        assert found.show("t2")["text"].to_list() == [OTHERS[2]["text"]]
        assert found.top(where="customer = 'A'", limit=0)["tf"].max() == 6

    termchurn.run(folder, store=store, **settings)
    assert len(found.runs()) == 1
    with pytest.raises(termchurn.UsageError):
        termchurn.run(folder, store=store, **settings | {"where": "false"})
    assert holders(store) == []


def test_clean_tells_a_record_that_was_left_out_from_its_twin(tmp_path, store, set_bounds):
    """On one line of an array, and after a file and whole shards that the store has nothing of."""
    set_bounds(small_file_bytes=1, piece_bytes=300)
    (folder := tmp_path / "in").mkdir()
    write_jsonl(folder / "a.jsonl", OWN)
    write_jsonl(folder / "b.jsonl", [*OWN, *OWN, OTHERS[0]])
    (folder / "c.json").write_text(json.dumps([OTHERS[1] | {"customer": "X"}, OTHERS[1]]))
    termchurn.run(folder, store=store, where="customer <> 'X'", workers=1).clean(tmp_path / "out", drop_duplicates=True)
    written = [json.loads(path.read_text()) for path in sorted((tmp_path / "out").iterdir())]
    assert written == OTHERS[:2]


def test_no_byte_of_a_removed_record_outlives_a_run_that_keeps_one(tmp_path, store, monkeypatch):
    corpus = write_jsonl(tmp_path / "tickets.jsonl", OTHERS + OWN)
    found = termchurn.run(corpus, store=store, workers=1, repeats=4, tags=3)
    found.top(where="customer <> 'A'")
    found.duplicates()
    # As a reader does who may not write to the store.
    with monkeypatch.context() as patch:
        patch.setattr(slice_cache, "_folders", lambda run: [run.folder.slice_folders()[1]])
        found.top(where="customer <> 'B'")
    # What a killed question and a killed run leave, and a slice of another store.
    for folder in (store / "slices" / "work.duckdb", store / "work" / StoreFolder(store).new_run_id()):
        folder.mkdir()
        (folder / "unfinished").write_text(SECRET)
    (other := cache_folder() / "slices" / f"20200101-000000-000-{'0' * 32}@{'0' * 12}-0.arrow").write_text("other")
    assert {path.parent.name for path in holders(store)} >= {"shards", "runs", "slices"}
    assert any(path.is_relative_to(cache_folder()) for path in holders(store))

    write_jsonl(corpus, OTHERS)
    flags = "run", corpus, "--store", store, "--no-prefect", "--workers", 1
    [first] = StoreFolder(store).run_ids()
    assert "Deleted" not in cli(*flags).stderr
    said = cli(*flags, "--keep", 1).stderr
    assert f"Deleted 1 older run(s), with what only they held: {first}" in said
    assert "Nothing has changed" not in said
    assert holders(store) == []
    assert other.read_text() == "other"
    other.unlink()


def test_a_tokenizer_goes_with_the_last_run_that_used_it(store):
    termchurn.run(["first text here", "and more"], store=store, workers=1)
    (store / "tokenizers").mkdir()
    for name in ("a" * 32, "b" * 32):
        (store / "tokenizers" / name).write_text("{}")
    folder = StoreFolder(store)
    [run_id] = folder.run_ids()
    folder.record_path(run_id).write_text(json.dumps(folder.record(run_id) | {"tokenizer": f"hf:model@{'a' * 32}"}))
    termchurn.run(["second text here", "and more"], store=store, workers=1)
    assert [path.name for path in (store / "tokenizers").iterdir()] == ["a" * 32]
    termchurn.run(["second text here", "and more"], store=store, workers=1, keep=1)
    assert not any((store / "tokenizers").iterdir())
