"""Bins change hands under mpiexec, with messages, buffers and arenas of a few rows."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from termchurn.pipeline.launcher import LOCAL_ENVIRONMENT, LOCAL_MPIEXEC


def share(folder, bins, arena_rows):
    """What each worker did, given the rows of each bin of each."""
    (folder / "plan.json").write_text(json.dumps({"bins": bins, "arena_rows": arena_rows}))
    launcher, rank = Path(sys.executable).with_name(LOCAL_MPIEXEC), Path(__file__).with_name("stealing_rank.py")
    command = [launcher, "-n", str(len(bins)), sys.executable, rank, folder]
    subprocess.run(command, env=os.environ | LOCAL_ENVIRONMENT, check=True, timeout=120)
    return [json.loads((folder / f"{worker}.json").read_text()) for worker in range(len(bins))]


@pytest.mark.parametrize(("workers", "arena_rows"), [(2, 1000), (2, 25), (3, 25), (5, 1000), (6, 40)])
def test_a_slow_worker_is_relieved_and_every_bin_is_done_once(tmp_path, workers, arena_rows):
    rng = random.Random(workers + arena_rows)

    def random_bins(count):
        return [[[rng.getrandbits(32), row] for row in range(rng.choice([0, 1, 3, 6, 10]))] for _ in range(count)]

    bins = [random_bins(60), *(random_bins(rng.choice([0, 1, 8])) for _ in range(workers - 1))]
    reports = share(tmp_path, bins, arena_rows)
    expected = [[owner, number, rows] for owner, own in enumerate(bins) for number, rows in enumerate(own)]
    assert sorted(task for report in reports for task in report["done"]) == expected
    assert any(owner == 0 for report in reports[1:] for owner, _, _ in report["done"])
    assert not any(report["spilled"] for report in reports)


def test_a_bin_larger_than_the_arena_stays_with_its_owner(tmp_path):
    large = [[7, row] for row in range(30)]
    reports = share(tmp_path, [[large, large, large], []], arena_rows=20)
    assert [len(report["done"]) for report in reports] == [3, 0]
