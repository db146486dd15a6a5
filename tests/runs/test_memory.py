"""How a cap is planned for. That it holds is measured by benchmarks/scale.py."""

import json
import re

import pytest
from running import query

import termchurn
from termchurn.compute.exchange.team import children, parent
from termchurn.pipeline import resources


@pytest.fixture(scope="module")
def many_words(tmp_path_factory):
    path = tmp_path_factory.mktemp("words") / "words.txt"
    path.write_text("\n".join(f"w{number} w{number + 1}" for number in range(300_000)))
    return path


def test_a_dictionary_too_large_is_refused_with_a_cap_that_will_do(many_words, store):
    settings = {"store": store, "docs": "line", "workers": 2, "ngrams": 1}
    with pytest.raises(termchurn.UsageError, match="dictionary of about") as refusal:
        termchurn.run(many_words, memory="510MB", **settings)
    termchurn.run(many_words, memory=re.search(r"--memory (\w+)", str(refusal.value))[1], **settings)
    assert query(store, "SELECT count(*) FROM words") == [(300_001,)]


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
