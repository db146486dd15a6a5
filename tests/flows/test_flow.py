"""The flow against a running server, from the command line and from Python."""

import json
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from running import TERMCHURN, cli, query, wait_until, write_jsonl

from flows.orchestrating import background, environment, have_ended
from termchurn.folder import StoreFolder

STAGES = ["find_inputs", "count", "model", "check", "publish"]

FROM_PYTHON = """
import os, sys
import termchurn
from termchurn.flows import analyze

assert os.environ["DO_NOT_TRACK"] == "1"
texts = termchurn.documents(["a b c", "a b", "d"])
outcome = analyze.with_options(name="mine")(texts, store=sys.argv[1], ngrams=(2, 4), watch="absent:day")
print(outcome.store, outcome.documents)
try:
    analyze(["s3://me:secret@bucket/a", "https://example.invalid/a?signature=secret"], store=sys.argv[1], window=11)
except termchurn.UsageError as error:
    print(error)
"""


def tables(server, run):
    return {table["key"].split("-store-")[0]: json.loads(table["data"]) for table in server.artifacts(run, "table")}


def test_a_run_shows_its_stages_progress_logs_and_results(server, corpus, tmp_path):
    store = tmp_path / "store"
    done = cli("run", corpus, "--store", store, "--workers", 2, "--fields", "absent", env=server.env)
    assert "Published run" in done.stderr
    assert "Flow run" not in done.stderr

    (run,) = server.runs(store)
    assert run["state_name"] == "Completed"
    assert server.tasks(run, "report") == [(name, "Completed", 1) for name in [*STAGES, "report"]]
    speakers = {
        log["message"][:6] for log in server.logs(run) if "encode has taken" in log["message"] and log["task_run_id"]
    }
    assert speakers == {"rank 0", "rank 1", "rank 2"}
    # This warning comes from a thread that works beside the ranks.
    assert any("No document has a field" in log["message"] for log in server.logs(run))
    bars = {bar["description"]: bar["data"] for bar in server.artifacts(run, "progress")}
    assert bars["encode: 100%"] == bars["model: 100%"] == 100
    shown = tables(server, run)
    assert list(shown) == ["top-phrases"]
    phrases = [(row["phrase"], row["tf"]) for row in shown["top-phrases"]]
    assert phrases == query(store, "SELECT ngram, tf FROM phrases ORDER BY rank") != []

    write_jsonl(corpus / "later.jsonl", [{"text": "printer on fire"}] * 20)
    cli("run", corpus, "--store", store, env=server.env)
    (later,) = (each for each in server.runs(store) if each["id"] != run["id"])
    changes = [(row["ngram"], row["old_count"], row["new_count"]) for row in tables(server, later)["changes"]]
    assert changes[0] == ("printer on fire", None, 20)
    assert ("rates", 8, 8) in changes


@pytest.mark.slow
def test_standard_input_and_markup_in_the_corpus(server, tmp_path):
    store = tmp_path / "store"
    text = "u.s <b>x</b> [a](b) `c` www.example.invalid \x1b[31m\n" * 2 + "other\n"
    flags = ["--docs", "line", "--tokenizer", "whitespace", "--ngrams", 1, "--no-phrases"]
    cli("run", "-", "--prefect", "--store", store, *flags, input=text, env=server.env)
    (run,) = server.runs(store)
    assert {row["ngram"] for row in tables(server, run)["top-ngrams"]} == {
        "u.s",
        "` <b>x</b> `",
        "` [a](b) `",
        "`` `c` ``",
        "` www.example.invalid `",
        "` \\x1b[31m `",
    }


def test_from_python_the_texts_are_all_counted_and_none_is_uploaded(server, tmp_path):
    store = tmp_path / "store"
    env = server.env | {"DO_NOT_TRACK": "0"}
    done = subprocess.run([sys.executable, "-c", FROM_PYTHON, store], env=env, capture_output=True, text=True)
    assert done.stdout.splitlines() == [f"{store} 3", "--window cannot be 11: give a whole number from 1 to 10."]
    assert "could not be watched. There is no field 'absent'" in done.stderr
    assert query(store, "SELECT ngram, tf FROM ngrams") == [("a b", 2)]
    recorded = [run["parameters"]["inputs"] for run in server.runs(store)]
    assert recorded == ["<list_iterator>", ["s3://bucket/a", "https://example.invalid/a"]]


@pytest.mark.slow
def test_bad_input_is_not_retried_and_gets_the_usual_message(server, corpus, tmp_path):
    store = tmp_path / "store"
    write_jsonl(corpus / "b.jsonl", [{"text": "fine"}, {"body": "no text"}])
    direct = cli("run", corpus, "--store", store, "--no-prefect", env=server.env, status=2)
    assert not server.runs(store)
    done = cli("run", corpus, "--store", store, env=server.env, status=2)
    messages = [each.stderr.replace("1. encode\n", "").replace(" --no-prefect", "") for each in (done, direct)]
    assert messages[0] == messages[1]
    assert "b.jsonl, line 2" in done.stderr

    (run,) = server.runs(store)
    assert run["state_name"] == "Failed"
    assert server.tasks(run, "count") == [("find_inputs", "Completed", 1), ("count", "Failed", 1)]
    logs = "\n".join(log["message"] for log in server.logs(run))
    assert "b.jsonl, line 2" in logs
    assert "Traceback" not in logs


@pytest.mark.slow
def test_a_busy_store_and_a_failed_launch_are_retried(server, corpus, launcher, tmp_path):
    store, log = tmp_path / "store", tmp_path / "log"
    (tmp_path / "fail").touch()
    command = [*TERMCHURN, "run", corpus, "--store", store, "--launcher", launcher]
    with ExitStack() as other_run:
        other_run.enter_context(StoreFolder(store).claimed())
        with background(command, log, env=server.env) as process:
            wait_until(lambda: "Another run is using" in log.read_text() or process.poll() is not None)
            other_run.close()
            assert process.wait(240) == 0, log.read_text()

    tries = {name: tries for name, _, tries in server.tasks(server.runs(store)[0], "report")}
    assert tries.pop("wait_for_store") > 1
    assert tries == dict.fromkeys([*STAGES, "report"], 1) | {"count": 2}
    assert query(store, "SELECT documents FROM run") == [(9,)]


def test_sigterm_ends_the_ranks_and_the_flow_run(server, corpus, launcher, tmp_path):
    store, log = tmp_path / "store", tmp_path / "log"
    (tmp_path / "hold").touch()
    command = [*TERMCHURN, "run", corpus, "--store", store, "--launcher", launcher]
    with background(command, log, env=server.env) as process:
        wait_until((tmp_path / "held").exists)
        ranks = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGTERM)
        assert process.wait(240) == 1
    assert log.read_text().startswith("Error: The run was interrupted.")
    assert wait_until(lambda: have_ended(ranks))
    assert server.runs(store)[0]["state_name"] == "Crashed"


def test_a_server_that_is_down_gets_a_clear_message(corpus, tmp_path):
    # Bound but not listening, so the port is this test's, and refuses connections.
    with socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{down.getsockname()[1]}/api"
        env = environment(tmp_path / "home", PREFECT_API_URL=f"http://me:secret@{address}")
        (message,) = cli("run", corpus, cwd=tmp_path, env=env, status=1).stderr.splitlines()
    assert f"http://{address}" in message
    assert "--no-prefect" in message
    assert "secret" not in message
