"""`termchurn schedule` with a configured server."""

import glob

import psutil
import pytest
from running import TERMCHURN, cli, query, wait_until, write_jsonl

from flows.orchestrating import RARELY, background, have_ended


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["corpus", "--cron", "daily"], "--cron cannot be 'daily'"),
        (["corpus", "--cron", "0 0 30 2 *"], "that will come"),
        (["corpus", "--cron", RARELY, "--timezone", "Mars"], "--timezone cannot be 'Mars'"),
        (["corpus", "--cron", RARELY, "--ngrams", "5-2"], "--ngrams cannot be"),
        (["corpus", "--cron", RARELY, "--stoplist", "nowhere.txt"], "Cannot read the stoplist"),
        (["corpus", "--cron", RARELY, "--launcher", "no-such-program"], "Check --launcher"),
        (["corpus", "--cron", RARELY, "--store", "corpus"], "is not a termchurn store"),
        (["corpus", "--cron", RARELY, "--watch", "created"], "--watch cannot be 'created'"),
        (["corpus", "--cron", RARELY, "--watch", "created:day", "--lean"], "Leave --lean out"),
        (["corpus", "--cron", RARELY, "--notify", "json://127.0.0.1/s3cr3t"], "Add --watch"),
        (["corpus", "--cron", RARELY, "--watch", "created:day", "--notify", "s3cr3t://s3cr3t"], "cannot use URL 1"),
        (["nowhere", "--cron", RARELY], "no file or folder 'nowhere'"),
        (["-", "--cron", RARELY], "can be read only once"),
    ],
)
@pytest.mark.slow
def test_mistakes_are_refused_before_serving(server, corpus, tmp_path, arguments, message):
    refusal = cli("schedule", *arguments, cwd=tmp_path, env=server.env, status=2).stderr
    assert message in refusal
    assert "s3cr3t" not in refusal
    assert not (tmp_path / "termchurn-store").exists()


@pytest.mark.slow
def test_the_clock_starts_runs_from_absolute_paths(server, tmp_path):
    folder = tmp_path / "odd [name]"
    folder.mkdir()
    write_jsonl(folder / "a.jsonl", [{"text": "red wheat"}, {"text": "red barley"}])
    (folder / "stop.txt").write_text("red\n")
    store = folder / "out"
    flags = ["--store", "out", "--scratch", "spills", "--stoplist", "stop.txt", "--stoplist", "english"]
    # Prefect takes a sixth field as the seconds.
    command = [*TERMCHURN, "schedule", "*.jsonl", "--cron", "* * * * * */3", "--timezone", "Asia/Tokyo", *flags]
    with background(command, tmp_path / "log", cwd=folder, env=server.env) as process:
        deployment = server.deployment_of(store)
        assert server.ending(wait_until(lambda: server.runs(store))[0])["name"] == "Completed"
        process.terminate()
        assert process.wait(240) == 0

    assert deployment["schedules"][0]["schedule"]["timezone"] == "Asia/Tokyo"
    assert {name: deployment["parameters"][name] for name in ("inputs", "scratch", "stoplist")} == {
        "inputs": [f"{glob.escape(str(folder))}/*.jsonl"],
        "scratch": str(folder / "spills"),
        "stoplist": [str(folder / "stop.txt"), "english"],
    }
    assert query(store, "SELECT word FROM words WHERE is_stop") == [("red",)]
    assert server.deployment_of(store)["paused"]


@pytest.mark.slow
def test_runs_take_turns_and_a_cancelled_one_changes_nothing(server, corpus, launcher, tmp_path):
    store, namesake = tmp_path / "store", tmp_path / "other" / "store"
    cli("run", corpus, "--store", store, "--no-prefect")
    before = (store / "current.duckdb").read_bytes()
    write_jsonl(corpus / "b.jsonl", [{"text": f"Gold price rose {number}"} for number in range(9)])
    (tmp_path / "hold").touch()

    schedule = ["schedule", corpus, "--cron", RARELY, "--launcher", launcher, "--store"]
    with (
        background([*TERMCHURN, *schedule, store], tmp_path / "log", env=server.env) as process,
        background([*TERMCHURN, *schedule, namesake], tmp_path / "other.log", env=server.env),
    ):
        deployment = server.deployment_of(store)
        first = server.trigger(deployment)
        assert server.deployment_of(namesake)["id"] != deployment["id"]
        assert "has a schedule already" in cli(*schedule, store, env=server.env, status=2).stderr

        wait_until((tmp_path / "held").exists)
        family = psutil.Process(process.pid).children(recursive=True)
        ranks = [member for member in family if member.name() in ("sh", "mpiexec", "hydra_pmi_proxy")]
        assert len(ranks) > 2
        second = server.trigger(deployment)
        wait_until(lambda: "at capacity" in (tmp_path / "log").read_text())
        assert [run["id"] for run in server.runs(store)] == [first["id"]]

        server.post(f"/flow_runs/{first['id']}/set_state", state={"type": "CANCELLING"})
        assert server.ending(first)["name"] == "Cancelled"
        assert wait_until(lambda: have_ended(ranks))
        assert (store / "current.duckdb").read_bytes() == before

        (tmp_path / "hold").unlink()
        assert server.ending(second)["name"] == "Completed"
    assert query(store, "SELECT documents FROM run") == [(18,)]
