"""Whatever goes wrong: no hang, no orphan, a clear message, the same current.duckdb, and a next run that works."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from running import ADDRESSES, TERMCHURN, cli, query, wait_until

import termchurn
from termchurn.sql import builder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def good_store(tmp_path_factory):
    return termchurn.run(["red fox red fox", "blue fox"], store=tmp_path_factory.mktemp("good") / "store").path


@pytest.fixture
def survivor(good_store, store, corpus):
    """A store with one run. After the test it must be as it was, and take another run."""
    shutil.copytree(good_store, store)
    before, segments = (store / "current.duckdb").read_bytes(), set(Path("/dev/shm").glob("mpich*"))
    yield store
    assert (store / "current.duckdb").read_bytes() == before
    # Another test's job may be starting, and have a segment for a moment.
    wait_until(lambda: set(Path("/dev/shm").glob("mpich*")) <= segments, 30)
    cli("run", corpus, "--store", store, "--no-prefect", "--workers", 1, env=os.environ | {"TERMCHURN_BOUNDS": "{}"})
    assert query(store, "SELECT documents FROM run") == [(200,)]
    assert list((store / "work").iterdir()) == []
    assert len(list((store / "runs").glob("*.duckdb"))) == 2


@pytest.fixture
def slow_run(survivor, set_bounds):
    """A run in the middle of its exchange, which tiny blocks make long, and all the processes under it."""
    set_bounds(block_bytes=1024)
    command = [*TERMCHURN, "run", ADDRESSES, "--store", survivor, "--no-prefect", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        assert any("exchange" in line for line in process.stderr)
        family = psutil.Process(process.pid).children(recursive=True)
        yield process, [member for member in family if member.cmdline()[1:2] == ["-P"]]
        process.kill()
    wait_until(lambda: not any(map(is_alive, family)), 30)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def last_words(process, status):
    assert process.wait(60) == status
    message = process.stderr.read()
    assert "Traceback" not in message
    return message


@pytest.mark.parametrize("victim", [0, -1])
def test_a_rank_is_killed(slow_run, victim):
    process, ranks = slow_run
    assert len(ranks) == 3
    ranks[victim].kill()
    assert "A rank was killed" in last_words(process, 1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_run_is_interrupted(slow_run, number):
    process, _ = slow_run
    os.killpg(process.pid, number)
    assert "interrupted" in last_words(process, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals the children of a killed process")
def test_the_parent_is_killed(slow_run):
    process, _ = slow_run
    process.kill()
    assert process.wait(60) == -signal.SIGKILL


def test_a_second_run_is_refused_and_disturbs_nothing(slow_run, survivor, corpus):
    process, ranks = slow_run
    for rank in ranks:
        rank.suspend()
    assert "Another run is using" in cli("run", corpus, "--store", survivor, "--no-prefect", status=1).stderr
    assert len(list((survivor / "work").iterdir())) == 1
    assert process.poll() is None
    for rank in ranks:
        rank.resume()


def test_an_exception_in_one_rank_ends_them_all(survivor, corpus, set_bounds):
    set_bounds(batch_rows=0)
    with pytest.raises(termchurn.TermchurnError, match=r"(?s)Rank \d failed.*ValueError") as caught:
        termchurn.run(corpus, store=survivor, workers=2)
    assert not isinstance(caught.value, termchurn.TransientError | termchurn.UsageError)
    assert not [child for child in psutil.Process().children() if child.name().startswith("mpiexec")]


def test_a_failed_check_publishes_nothing(survivor, corpus, tmp_path, monkeypatch):
    broken = shutil.copytree(builder.FOLDER, tmp_path / "sql")
    words = broken / "models" / "core" / "words.sql"
    words.write_text(words.read_text().replace("df::BIGINT AS df", "df + tf AS df"))
    monkeypatch.setattr(builder, "FOLDER", broken)
    with pytest.raises(termchurn.TermchurnError, match="counts_are_possible"):
        termchurn.run(corpus, store=survivor)


@pytest.fixture
def small_disk(tmp_path):
    """Mounts a file system, and gives a way to resize it."""
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("cannot mount a small file system here")
    yield disk, lambda size: subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize(("room", "last_step"), [(9, "encode"), (30, "ngrams"), (40, "model")])
def test_the_disk_fills_up(good_store, small_disk, room, last_step):
    disk, resize = small_disk
    store = shutil.copytree(good_store, disk / "store")
    before = (store / "current.duckdb").read_bytes()
    resize(shutil.disk_usage(disk).used + room * 1_000_000)
    free = shutil.disk_usage(disk).free
    message = cli("run", ADDRESSES, "--store", store, "--no-prefect", status=1).stderr
    assert "The disk is full" in message
    assert last_step in message
    assert (store / "current.duckdb").read_bytes() == before
    assert list((store / "work").iterdir()) == []
    assert shutil.disk_usage(disk).free >= free - 20_000
    cli("run", "-", "--store", store, "--no-prefect", "--workers", 1, "--lean", input="a small corpus")


def test_scratch_fills_up(survivor, small_disk, set_bounds):
    disk, resize = small_disk
    resize("1m")
    set_bounds(arena_bytes=1, block_bytes=100_000)
    assert "--scratch" in cli("run", ADDRESSES, "--store", survivor, "--scratch", disk, "--no-prefect", status=1).stderr
    assert list(disk.iterdir()) == []


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        (None, [], ["in.jsonl"]),
        ('{"text": "fine"}\n{"text": broken}\n', [], ["in.jsonl", "line 2", "--on-error"]),
        ('{"text": ""}\n{"text": " ... "}\n', [], ["empty"]),
        ("", [], ["empty"]),
        ('{"text": "fine"}\n', ["--ngrams", "5-2"], ["--ngrams"]),
        ('{"text": "fine"}\n', ["--stoplist", "nowhere.txt"], ["nowhere.txt", "--stoplist"]),
        ('{"text": "fine"}\n', ["--launcher", "no-such-launcher"], ["--launcher"]),
        ('{"text": "fine"}\n', ["--memory", "100MB"], ["Use --memory 350MB"]),
    ],
)
def test_bad_input_is_one_message(good_store, store, tmp_path, content, flags, words):
    shutil.copytree(good_store, store)
    before = (store / "current.duckdb").read_bytes()
    if content is not None:
        (tmp_path / "in.jsonl").write_text(content)
    message = cli("run", tmp_path / "in.jsonl", "--store", store, "--no-prefect", *flags, status=2).stderr
    assert all(word in message for word in words), message
    assert (store / "current.duckdb").read_bytes() == before


PANIC = """
import sys
if "termchurn.compute" in sys.orig_argv:
    from termchurn import readers
    def panic(*arguments):
        raise BaseException("a native panic")
    readers._pieces = panic
"""


def test_a_panic_in_a_library_ends_the_run(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(PANIC)
    (tmp_path / "a.txt").write_text("red fox")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(termchurn.TermchurnError, match="a native panic"):
        termchurn.run(tmp_path / "a.txt", store=tmp_path / "store")
