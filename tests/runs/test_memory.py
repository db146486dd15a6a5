"""How a cap is planned for, and that it holds."""

import json
import re
import subprocess
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
from running import ADDRESSES, TERMCHURN, query

import termchurn
from termchurn.cli.run import summary
from termchurn.compute.exchange.mpi_team import children, parent
from termchurn.pipeline import resources
from termchurn.runner import execute
from termchurn.settings import Settings


@pytest.fixture(scope="module")
def many_words(tmp_path_factory):
    path = tmp_path_factory.mktemp("words") / "words.txt"
    path.write_text("\n".join(f"w{number} w{number + 1}" for number in range(300_000)))
    return path


@pytest.mark.slow
def test_a_dictionary_too_large_is_refused_with_a_cap_that_will_do(many_words, store):
    settings = {"store": store, "docs": "line", "workers": 2, "ngrams": 1}
    with pytest.raises(termchurn.UsageError, match="dictionary of about") as refusal:
        termchurn.run(many_words, memory="510MB", **settings)
    termchurn.run(many_words, memory=re.search(r"--memory (\w+)", str(refusal.value))[1], **settings)
    assert query(store, "SELECT count(*) FROM words") == [(300_001,)]


def peak_megabytes(*arguments):
    """Of PSS, summed over a run's processes. A sample can miss the peak, but never adds to it."""
    peak = 0
    with psutil.Popen([*TERMCHURN, "run", "--no-prefect", *map(str, arguments)], stderr=subprocess.PIPE) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.05)
        assert b"Published" in process.stderr.read()
    return peak / 1e6


@pytest.fixture
def compiled(tmp_path):
    """The first run's compiler is outside the cap."""
    termchurn.run(termchurn.documents(["red fox"]), store=tmp_path / "first", workers=1)


@pytest.mark.skipif(not psutil.LINUX, reason="PSS is Linux's")
@pytest.mark.usefixtures("compiled")
@pytest.mark.slow
class TestTheCapHolds:
    def test_at_the_documented_least_with_records_that_alone_exceed_it(self, store):
        assert 100 < peak_megabytes(ADDRESSES, "--store", store, "--memory", "350MB", "--repeats", 64) < 350
        assert query(store, "SELECT tokens * 4 * (64 + 4) > 480e6 FROM run") == [(True,)]

    def test_with_very_many_groups(self, store, tmp_path):
        (path := tmp_path / "in.csv").write_text("text,user\n" + "".join(f"fox,u{n}\n" for n in range(400_000)))
        flags = [path, "--store", store, "--group-by", "user", "--lean", "--memory"]
        assert peak_megabytes(*flags, "400MB") < 400
        assert query(store, "SELECT count(*) FROM groups") == [(400_000,)]

    def test_with_very_many_broken_lines(self, store, tmp_path):
        (path := tmp_path / "in.jsonl").write_text('{"text": "fine"}\n' + '{"text": broken\n' * 600_000)
        assert peak_megabytes(path, "--store", store, "--on-error", "skip", "--memory", "350MB") < 350
        assert query(store, "SELECT rejected FROM run") == [(600_000,)]


def test_the_summary_leaves_the_first_compile_out_of_its_speed(store):
    outcome = execute(termchurn.documents(["red fox"]), Settings(store=store, workers=1))
    assert "compile" in outcome.stage_seconds
    slow_start = replace(outcome, text_bytes=10**8, seconds=12.0, stage_seconds={"compile": 10.0})
    assert "100.0 MB in 2.0 s: 50.0 MB/s" in summary(slow_start)


def test_a_small_corpus_gets_one_worker_by_default(demo_store, store):
    small = termchurn.run(termchurn.documents(["red fox"]), store=store)
    workers = [json.loads(each.info()["settings"].item())["workers"] for each in (small, demo_store)]
    assert workers == [1, min(resources.usable_cores(), ADDRESSES.stat().st_size // 1_000_000)]


@pytest.mark.slow
def test_the_default_number_of_workers_shrinks_to_fit(many_words, store):
    termchurn.run(many_words, store=store, docs="line", ngrams=1, memory="510MB")
    assert json.loads(query(store, "SELECT settings FROM run")[0][0])["workers"] == 1


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/jobs/mine", {"jobs/memory.max": "1000", "jobs/mine/memory.max": "max", "jobs/mine/cpu.max": "500 1000"}),
        (
            "4:memory:/mine\n3:cpu,cpuacct:/",
            {
                "memory/mine/memory.limit_in_bytes": "1000",
                "cpu,cpuacct/cpu.cfs_quota_us": "1000",
                "cpu,cpuacct/cpu.cfs_period_us": "1000",
            },
        ),
    ],
)
def test_defaults_respect_cgroups(tmp_path, monkeypatch, membership, files):
    for name, content in {**files, "membership": membership}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content + "\n")
    monkeypatch.setattr(resources, "CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "MEMBERSHIP", tmp_path / "membership")
    assert (resources.available_memory(), resources.usable_cores()) == (1000, 1)


@pytest.mark.parametrize("size", range(1, 70))
def test_the_binomial_tree_reaches_every_rank_once(size):
    edges = [(rank, child) for rank in range(size) for child in children(rank, size)]
    assert sorted(edges) == sorted((parent(rank), rank) for rank in range(1, size))
