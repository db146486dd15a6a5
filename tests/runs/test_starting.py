"""The ranks start in any environment, and a failure to do so names its cause."""

import json
import os
import resource
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from running import TERMCHURN, cli, query

import termchurn
from termchurn.pipeline import resources
from termchurn.pipeline.post_mortem import PostMortem

MPIEXEC = Path(sys.executable).with_name("mpiexec")
SECRETS = {"AWS_SECRET_ACCESS_KEY": "s3cr3t 'of' \"aws\" é", "HF_TOKEN": "hf_s3cr3t", "FSSPEC_S3": '{"key": "s3cr3t"}'}
OF_SRUN_WITH_PMIX = {"PMIX_NAMESPACE": "slurm.pmix.7.0", "PMIX_RANK": "0", "PMI_FD": "99", "SLURM_STEP_ID": "0"}


@pytest.fixture
def in_each_rank(tmp_path, monkeypatch):
    """Has each rank run some Python as it starts, which also shows that it gets PYTHONPATH."""

    def install(code):
        (tmp_path / "site").mkdir()
        (tmp_path / "site" / "sitecustomize.py").write_text(f"import os\nif 'PMI_RANK' in os.environ:\n    {code}")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    return install


@pytest.mark.parametrize("launcher", [None, f"{MPIEXEC} -launcher fork"], ids=["bundled", "hydra"])
def test_ranks_get_what_they_need_from_a_crowded_environment(launcher, corpus, store, tmp_path, in_each_rank):
    seen = tmp_path / "seen.json"
    record = f"json.dump([dict(os.environ), sys.orig_argv], open({str(seen)!r}, 'w'))"
    in_each_rank(f"import atexit, json, sys; os.environ['PMI_RANK'] == '1' and atexit.register(lambda: {record})")
    needed = SECRETS | {"TMPDIR": str(tmp_path), "TERMCHURN_ANY": "1", "SSL_CERT_FILE": "ca.pem", "no_proxy": "x"}
    # More than fit in one variable.
    needed |= {f"GOOGLE_{number}": "x" * 400 for number in range(300)}
    crowd = {f"EXTRA_{number}": "x" for number in range(600)} | OF_SRUN_WITH_PMIX
    flags = ["--launcher", launcher] if launcher else []
    if not launcher:
        crowd |= {"MPI4PY_LIBMPI": "/opt/other/libmpi.so.40", "UCX_TLS": "rc", "MPIR_CVAR_PMI_VERSION": "x"}
    done = cli("run", corpus, "--store", store, "--no-prefect", "--workers", 1, *flags, env=os.environ | needed | crowd)

    variables, command = json.loads(seen.read_text())
    assert needed.items() <= variables.items()
    assert variables["OMP_NUM_THREADS"] == "1"
    assert query(store, "SELECT documents FROM run") == [(200,)]
    assert "s3cr3t" not in done.stderr + shlex.join(command)
    assert not [path for path in store.rglob("*") if path.is_file() and b"s3cr3t" in path.read_bytes()]


def test_a_thread_can_launch(corpus, store):
    with ThreadPoolExecutor() as threads:
        assert threads.submit(termchurn.run, corpus, store=store, workers=1).result().info()["documents"].item() == 200


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("os.kill(os.getpid(), 9)", "A rank was killed by SIGKILL (rank 1). The store is unchanged."),
        ("os._exit(3)", "A rank exited with status 3 (rank 1). The store is unchanged."),
    ],
)
def test_a_dead_rank_is_reported_with_no_guess(ending, message, corpus, store, in_each_rank):
    # All have joined, so that the launcher takes the ending for a failure.
    joined = "import signal; signal.signal(2, signal.SIG_DFL); from mpi4py import MPI; MPI.COMM_WORLD.Barrier()"
    in_each_rank(f"{joined}; {ending} if MPI.COMM_WORLD.rank else signal.pause()")
    with pytest.raises(termchurn.TransientError) as caught:
        termchurn.run(corpus, store=store, workers=1)
    assert str(caught.value) == message


def test_memory_is_blamed_when_the_kernel_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "KERNEL_COUNTERS", counters := tmp_path / "vmstat")
    counters.write_text("pgfault 9\noom_kill 4\n")
    post_mortem = PostMortem(2)
    post_mortem.note("[0]1:Return code = 0, signaled with Killed\n")
    assert "memory" not in str(post_mortem.error("mpiexec", 0))
    counters.write_text("pgfault 9\noom_kill 5\n")
    assert "lower --memory" in str(post_mortem.error("mpiexec", 0))


def test_a_launchers_first_and_last_words_are_kept_without_secrets(corpus, store, monkeypatch):
    for name, value in SECRETS.items():
        monkeypatch.setenv(name, value)
    script = "echo the cause; env | grep s3cr3t; env | grep PARCEL_000; seq 100; echo goodbye; exit 7"
    with pytest.raises(termchurn.TransientError, match=r"(?s)^sh ended.*status 7.*the cause.*goodbye$") as caught:
        termchurn.run(corpus, store=store, launcher=shlex.join(["sh", "-c", script]))
    assert "HF_TOKEN=***" in str(caught.value)
    assert "PARCEL_000=***" in str(caught.value)
    assert "s3cr3t" not in str(caught.value)


def test_a_secret_is_hidden_before_its_line_is_trimmed(monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "s3cr3t-in-base64==")
    post_mortem = PostMortem(2)
    post_mortem.note("AWS_SESSION_TOKEN=s3cr3t-in-base64==\n")
    assert "s3cr3t" not in str(post_mortem.error("mpiexec", 1))


def test_a_library_that_cannot_be_loaded_is_named(corpus, store, monkeypatch):
    monkeypatch.setenv("MPI4PY_LIBMPI", "/nowhere/libmpi.so")
    with pytest.raises(termchurn.UsageError, match=r"/nowhere/libmpi\.so.*Check MPI4PY_LIBMPI"):
        termchurn.run(corpus, store=store, launcher=f"{MPIEXEC} -launcher fork", workers=1)


@pytest.mark.parametrize(("size", "workers", "status"), [("12m", 3, 0), ("64m", 80, 2)])
def test_a_small_dev_shm_is_enough_or_is_named(size, workers, status, corpus, store):
    """3 MB a rank is less than Docker's 64 MB leave each of 13."""
    small = ["unshare", "--mount", "sh", "-c", f'mount -t tmpfs -o size={size} tmpfs /dev/shm && exec "$@"', "sh"]
    if sys.platform != "linux" or subprocess.run([*small, "true"], capture_output=True).returncode:
        pytest.skip("cannot mount a small /dev/shm here")
    flags = ["--store", store, "--no-prefect", "--workers", str(workers), "--memory", "20GB"]
    done = subprocess.run([*small, *TERMCHURN, "run", corpus, *flags], capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    assert ("--shm-size" in done.stderr) == bool(status)


def test_too_low_a_limit_on_open_files_is_raised_or_named(corpus, store):
    flags = ["--store", store, "--no-prefect", "--workers", "400", "--memory", "100GB"]
    limited = ["sh", "-c", 'ulimit -n 1024 && exec "$@"', "sh", *TERMCHURN, "run", corpus, *flags]
    done = subprocess.run(limited, capture_output=True, text=True, timeout=300)
    assert done.returncode == 2
    assert "ulimit -n" in done.stderr or "--shm-size" in done.stderr

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (100, hard))
    try:
        resources.make_room_for(40)
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 3 * 40 + 5
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
