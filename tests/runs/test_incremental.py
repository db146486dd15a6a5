"""What is read again, what is kept, and that neither changes a result."""

import gzip
import json
import os
import random
import shutil
import time
from pathlib import Path

import duckdb
import pytest
from counting_check import assert_store_is_right, random_documents, write_documents
from running import cli, query

import termchurn
from termchurn.cache import read_intact
from termchurn.compute.encode import catalog, encoding
from termchurn.compute.job import Job
from termchurn.folder import StoreFolder
from termchurn.inputs import places
from termchurn.inputs.gathering import gather
from termchurn.runner import execute
from termchurn.settings import Settings


@pytest.fixture
def folder(tmp_path, set_bounds):
    """Three files, each of which counts as large, and has several shards."""
    set_bounds(small_file_bytes=1, piece_bytes=5000)
    (tmp_path / "in").mkdir()
    for seed, name in enumerate("abc"):
        write_documents(tmp_path / "in" / f"{name}.jsonl", random_documents(random.Random(seed), 30, 100))
    return tmp_path / "in"


def run(inputs, store, **settings):
    return execute(inputs, Settings.from_keywords(store=store, **{"workers": 1, **settings}))


def cached(store):
    return dict(query(store, "SELECT parse_filename(path, true), cached FROM sources"))


@pytest.mark.slow
def test_only_new_and_changed_files_are_read_again(folder, store):
    run(folder, store)
    assert cached(store) == {"a": False, "b": False, "c": False}

    before = (folder / "b.jsonl").stat()
    (folder / "b.jsonl").write_bytes((folder / "b.jsonl").read_bytes().replace(b"a1", b"a2"))
    os.utime(folder / "b.jsonl", ns=(before.st_atime_ns, before.st_mtime_ns))
    (folder / "c.jsonl").rename(folder / "d.jsonl")
    (folder / "a.jsonl").touch()
    run(folder, store)
    assert cached(store) == {"a": True, "b": False, "d": True}

    run(folder, store, ngrams=(2, 3), window=2, min_count=3, workers=2)
    assert set(cached(store).values()) == {True}
    for change in ({"tokenizer": "whitespace"}, {"id_field": "group"}):
        run(folder, store, **change)
        assert set(cached(store).values()) == {False}


def test_with_nothing_changed_nothing_is_published(folder, store, tmp_path):
    stoplist = tmp_path / "stop.txt"
    stoplist.write_text("a1\n")
    flags = ["run", folder, "--store", store, "--no-prefect", "--workers", 1, "--stoplist", stoplist]
    cli(*flags)
    first = query(store, "SELECT run_id FROM run")
    (folder / "a.jsonl").touch()
    assert "Nothing has changed" in cli(*flags).stderr
    assert "Nothing has changed" in cli(*flags, "--memory", "1GB").stderr
    assert query(store, "SELECT run_id FROM run") == first

    stoplist.write_text("b1\n")
    assert "Published" in cli(*flags).stderr
    (store / "current.duckdb").unlink()
    assert "Published" in cli(*flags).stderr


def test_a_damaged_store_file_is_rebuilt_and_left_out_of_the_history(folder, store):
    run(folder, store)
    with (store / "current.duckdb").open("r+b") as damaged:
        damaged.write(bytes(10_000))
    rebuilt = run(folder, store)
    assert not rebuilt.is_unchanged
    listed = cli("runs", "--store", store, "--output", "csv")
    assert [line.partition(",")[0] for line in listed.stdout.split("\n")[1:-1]] == [rebuilt.run_id]
    assert "is left out" in listed.stderr


def test_force_repairs_a_store_file_that_was_overwritten_without_a_sign(folder, store):
    run(folder, store)
    words, before = query(store, "FROM words ORDER BY word"), (store / "current.duckdb").stat()
    with (store / "current.duckdb").open("r+b") as damaged:
        damaged.seek(20_000)
        damaged.write(bytes(before.st_size - 20_000))
    os.utime(store / "current.duckdb", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "--force" in cli("top", "--store", store, status=2).stderr
    assert "Published" in cli("run", folder, "--store", store, "--no-prefect", "--workers", 1, "--force").stderr
    assert query(store, "FROM words ORDER BY word") == words


@pytest.mark.slow
def test_a_copied_corpus_reuses_every_shard_and_so_does_code_that_does_not_shape_it(
    folder, store, tmp_path, monkeypatch
):
    run(folder, store)
    run(copy := shutil.copytree(folder, tmp_path / "elsewhere"), store)
    assert set(cached(store).values()) == {True}

    code = shutil.copytree(Path(termchurn.__file__).parent, tmp_path / "code" / "termchurn")
    monkeypatch.setenv("PYTHONPATH", str(code.parent))
    for modules, is_reused in [
        (["readers/prose/pdf", "inputs/places/web", "stoplists/fitting"], True),
        (["readers/json/json"], False),
        (["tokens/words"], False),
    ]:
        for module in modules:
            (path := code / f"{module}.py").write_text(path.read_text() + "# Changed.\n")
        run(copy, store, force=True)
        assert set(cached(store).values()) == {is_reused}


def test_a_file_that_could_not_be_read_to_its_end_is_not_trusted(folder, store):
    (folder / "z.jsonl.gz").write_bytes(gzip.compress(b'{"text": "cut short"}\n')[:-9])
    time.sleep(places.SETTLING_NANOSECONDS / 1e9)
    assert run(folder, store, on_error="skip").rejected == 1
    assert len(json.loads(read_intact(store / "shards" / catalog.FILE_NAME))) == 3


def test_an_empty_input_is_not_the_current_folder(folder, store):
    assert "empty" in cli("run", "", "--store", store, status=2, cwd=folder).stderr


def test_an_id_field_that_no_record_has_gets_a_warning(folder, store, caplog):
    run(folder, store, id_field="ID")
    assert "--id-field" not in caplog.text
    run(folder, store, id_field="number")
    assert "--id-field" in caplog.text


def test_damaged_and_missing_shards_are_rebuilt(folder, store):
    run(folder, store)
    shards = {path: path.read_bytes() for path in store.glob("shards/*.*")}
    flipped, cut, lost, *_ = sorted(store.glob("shards/*.shard"))
    for other, suffix in zip(sorted(store.glob("shards/*.shard"))[3:], [".text", ".index"], strict=False):
        other.with_suffix(suffix).write_bytes(b"damaged")
    flipped.write_bytes(shards[flipped][:1500] + bytes([shards[flipped][1500] ^ 1]) + shards[flipped][1501:])
    cut.write_bytes(shards[cut][:5])
    lost.unlink()
    (store / "shards" / catalog.FILE_NAME).write_text("{ not json")
    run(folder, store, top=5)
    assert {path: path.read_bytes() for path in store.glob("shards/*.*")} == shards


def test_a_run_after_a_failure_reuses_the_finished_shards(folder, store):
    (folder / "z.jsonl").write_text("broken\n")
    with pytest.raises(termchurn.InputError):
        run(folder, store)
    (folder / "z.jsonl").write_text('{"text": "fixed"}\n')
    run(folder, store)
    assert cached(store) == {"a": True, "b": True, "c": True, "z": False}


class RecordingDispatcher:
    """Does nothing with the work but note whether a file was read, and call `meanwhile`."""

    def __init__(self, meanwhile=lambda: None):
        self.has_read, self.meanwhile = False, meanwhile

    def run(self, works):
        for work in works:
            self.has_read |= bool(work.encode)
            self.meanwhile()
        return []


def test_a_file_is_trusted_unread_only_once_it_has_settled_and_stayed_the_same(folder, tmp_path, monkeypatch, caplog):
    path = folder / "a.jsonl"
    job = Job(Settings(), 1, 10**9, tmp_path, folder, tmp_path, gather(path, Settings(), tmp_path / "spool"))

    def is_read(meanwhile=lambda: None):
        dispatcher = RecordingDispatcher(meanwhile)
        encoding._find_shards(job, [job.files], dispatcher)
        return dispatcher.has_read

    monkeypatch.setattr(places, "SETTLING_NANOSECONDS", 10**12)
    assert [is_read(), is_read()] == [True, True]
    monkeypatch.setattr(places, "SETTLING_NANOSECONDS", -(10**12))
    assert is_read(meanwhile=lambda: os.utime(path, (0, 0)))
    assert "changed while it was read" in caplog.text
    assert [is_read(), is_read()] == [True, False]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_any_sequence_of_changes_gives_the_result_from_scratch(tmp_path, store, set_bounds, seed):
    rng = random.Random(seed)
    set_bounds(small_file_bytes=3000, piece_bytes=12_000)
    (tmp_path / "in").mkdir()
    files, reused = {}, 0
    for step in range(5):
        for _ in range(2 if step else 12):
            path = tmp_path / "in" / f"{rng.randrange(16):02}.jsonl"
            action = rng.choice(["remove", "append", "replace"]) if path in files else "add"
            more = random_documents(rng, rng.choice([0, 1, 3, 40]), 60)
            files[path] = files.get(path, []) * (action == "append") + more
            write_documents(path, files[path])
            if action == "remove":
                path.unlink()
                del files[path]
        settings = {"stoplist": ["none"], "workers": rng.choice([1, 2])}
        reused += run(tmp_path / "in", store, keep=rng.choice([1, 3]), **settings).cached_files
        assert_store_is_right(store, [document for path in sorted(files) for document in files[path]], settings)
        assert query(store, "SELECT path, documents FROM sources") == [
            (str(path), len(files[path])) for path in sorted(files)
        ]
    assert reused


def test_history_keeps_its_runs_their_shards_and_all_that_is_not_its_own(store):
    run(["first text here"], store)
    strangers = [store / name for name in ("notes.txt", "runs/mine.duckdb", "shards/mine.shard", "work/mine")]
    for path in strangers:
        path.write_text("mine")
    with duckdb.connect(store / "current.duckdb", read_only=True) as reader:
        outcomes = [run([f"text number {number}"] * (number + 1), store, keep=2) for number in range(4)]
        assert reader.sql("SELECT word FROM words ORDER BY word").fetchall() == [("first",), ("here",), ("text",)]
    assert query(store, "SELECT documents FROM run") == [(4,)]
    assert StoreFolder(store).run_ids() == [outcome.run_id for outcome in outcomes[-2:]]
    assert len(list(store.glob("runs/2*.duckdb"))) == len(list(store.glob("shards/????????*.shard"))) == 2
    assert all(path.read_text() == "mine" for path in strangers)


def test_a_copied_store_goes_on(folder, store, tmp_path):
    run(folder, store)
    assert run(folder, shutil.copytree(store, tmp_path / "copy")).is_unchanged


def test_a_folder_of_other_things_is_refused(folder, tmp_path):
    with pytest.raises(termchurn.UsageError, match="not a termchurn store"):
        run(["some text here"], folder)
    assert sorted(path.name for path in folder.iterdir()) == ["a.jsonl", "b.jsonl", "c.jsonl"]
