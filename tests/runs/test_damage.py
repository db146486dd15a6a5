"""Damage gives an error and never a wrong answer, a run repairs it, and readers outlive a publish."""

import os
import random
import shutil
import threading
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import combinations_with_replacement

import numpy as np
import pytest
from compatibility import sample
from running import cli, write_jsonl

import termchurn
from termchurn.corpus.shards import array_file
from termchurn.corpus.shards.array_file import ArrayFile, MissingShard, write_arrays
from termchurn.folder import StoreFolder
from termchurn.pipeline import pruning


def overwrite(path, at, content):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(content)


def test_any_flipped_bit_and_any_cut_is_found_and_spoils_only_its_own_block(tmp_path, monkeypatch):
    monkeypatch.setattr(array_file, "BLOCK_BYTES", 16)
    monkeypatch.setattr(array_file, "_BYTES_AT_ONCE", 32)
    arrays = {"wide": np.arange(-3, 20), "narrow": np.arange(250, 300, dtype=np.uint32), "none": np.empty(0, np.uint8)}
    write_arrays(path := tmp_path / "file", arrays, tmp_path / "unfinished")
    for name, values in arrays.items():
        column = ArrayFile(path)[name]
        assert column[:].dtype == values.dtype
        assert [column[place] for place in range(len(column))] == values.tolist()
        for start in range(len(values)):
            assert column[start : start + 19].tolist() == values[start : start + 19].tolist()

    content = path.read_bytes()
    for at in range(len(content)):
        for spoilt in (content[:at], content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :]):
            path.write_bytes(spoilt)
            with pytest.raises(MissingShard):
                ArrayFile(path).verify()
    assert ArrayFile(path)["narrow"][:40].tolist() == arrays["narrow"][:40].tolist()


def test_sorted_keys_are_searched_by_block(tmp_path, monkeypatch):
    monkeypatch.setattr(array_file, "BLOCK_BYTES", 32)
    keys = [2**40 + number // 3 * 2 for number in [*range(14), *range(13)]]
    write_arrays(tmp_path / "file", {"keys": np.array(keys, np.uint64)}, tmp_path / "unfinished")
    column = ArrayFile(tmp_path / "file")["keys"]
    for low, high in [*combinations_with_replacement(range(15), 2), *combinations_with_replacement(range(14, 28), 2)]:
        for key in range(2**40 - 1, 2**40 + 10):
            assert array_file.first_not_below(column, key, low, high) == bisect_left(keys, key, low, high)


def test_an_open_store_refuses_damaged_files_until_a_run_repairs_them(tmp_path, store, set_bounds):
    set_bounds(small_file_bytes=1)
    (folder := tmp_path / "in").mkdir()
    for name in ("kite", "hawk"):
        write_jsonl(folder / f"{name}.jsonl", [{"text": f"the red {name} flies {n}"} for n in range(5)])
    found = termchurn.run(folder, store=store, workers=1)
    right = found.search("the red *")
    intact = {path: path.read_bytes() for path in store.glob("shards/*.*")}

    for suffix in (".shard", ".index", ".text"):
        one, other = store.glob(f"shards/*{suffix}")
        size = one.stat().st_size
        for damage in (
            lambda: shutil.copy(other, one),  # noqa: B023
            lambda: overwrite(one, size // 2, bytes(size - size // 2)),  # noqa: B023
            lambda: os.truncate(one, size // 2),  # noqa: B023
        ):
            damage()
            # What it has read already was verified.
            with suppress(MissingShard):
                assert found.search("the red *").equals(right)
            with pytest.raises(termchurn.UsageError, match="missing or damaged"):
                (refused := termchurn.Store(store)).search("the red *")
            one.write_bytes(intact[one])
        overwrite(one, size - 40, bytes(range(40)))
    with pytest.raises(termchurn.UsageError, match="missing or damaged"):
        refused.search("the red *")

    termchurn.run(folder, store=store, workers=1)
    assert {path: path.read_bytes() for path in store.glob("shards/*.*")} == intact
    assert refused.search("the red *").equals(right)


@pytest.mark.parametrize("suffix", [".shard", ".index", ".text"])
def test_a_file_of_another_shard_is_refused_in_a_format_2_store_too(tmp_path, suffix):
    store = sample.unpack(2, tmp_path)
    folder = StoreFolder(store.path)
    [older], [newer] = (folder.record(run_id)["shards"] for run_id in folder.run_ids())
    shutil.copy((folder.shards / older).with_suffix(suffix), (folder.shards / newer).with_suffix(suffix))
    with pytest.raises(termchurn.UsageError, match="missing or damaged"):
        store.search("red kite")


@pytest.mark.slow
def test_a_run_replaces_a_database_that_was_written_to_with_its_mtime_kept(corpus, store):
    flags = "run", corpus, "--store", store, "--no-prefect", "--workers", 1
    cli(*flags)
    right, database = cli("top", "--store", store).stdout, store / "current.duckdb"
    before, rng = database.stat(), random.Random(0)
    for at in range(20_000, before.st_size, 100_000):
        overwrite(database, at, rng.randbytes(4))
    os.utime(database, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "termchurn run --force" in cli("top", "--store", store, status=2).stderr
    assert "Published" in cli(*flags).stderr
    assert cli("top", "--store", store).stdout == right


def publish(store, number):
    """Run `number` has that many documents with a kite, and as many with a hawk."""
    texts = [f"the red {bird} of run {number}" for bird in ("kite", "hawk") for _ in range(number)]
    return termchurn.run(termchurn.documents(texts), store=store, keep=1, workers=1, min_count=1)


def test_a_run_is_deleted_only_when_no_question_holds_it(store, monkeypatch, caplog):
    found, folder = publish(store, 1), StoreFolder(store)
    monkeypatch.setattr(pruning, "SECONDS_FOR_READERS", 0.1)
    with folder.reading():
        held = termchurn.Store(store, run=folder.run_ids()[0])
        publish(store, 2)
        assert "still reading" in caplog.text
        assert [len(held.search("kite")), len(found.search("kite"))] == [1, 2]
    publish(store, 2)
    assert len(folder.run_ids()) == len(list(store.glob("shards/*.shard"))) == 1


@pytest.mark.slow
def test_readers_are_answered_from_one_whole_run_while_runs_publish(store):
    found, is_over = publish(store, 1), threading.Event()

    def searched():
        rows = cli("search", "red *", "--store", store, "--output", "csv").stdout.splitlines()[1:]
        assert all(f"of run {len(rows) // 2}," in row for row in rows)

    def sliced():
        assert "red kite" in cli("top", "--where", "doc_id = 0", "--store", store, "--limit", 0).stdout

    def from_python():
        rows = found.search("red *")
        assert set(rows["right"]) == {f" of run {len(rows) // 2}"}

    def keep_asking(ask):
        while not is_over.wait(0.05):
            ask()

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(keep_asking, ask) for ask in (searched, sliced, from_python)]
        try:
            for number in range(2, 7):
                publish(store, number)
        finally:
            is_over.set()
        for reader in readers:
            reader.result()
