"""With no server configured, `run --prefect` and `schedule` start their own."""

import os
import re
import signal
import sqlite3
import sys
from contextlib import ExitStack, closing, suppress

import httpx
import psutil
import pytest
from running import TERMCHURN, cli, wait_until

from flows.orchestrating import Api, background, environment, have_ended

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """New for the first test. The others are spared setting up the database."""
    return tmp_path_factory.mktemp("local") / "new" / "home"


def test_two_runs_at_once_on_a_new_home(home, corpus, tmp_path):
    with ExitStack() as stack:
        runs = [
            stack.enter_context(
                background(
                    [*TERMCHURN, "run", corpus, "--prefect", "--store", tmp_path / name, "--workers", 1],
                    tmp_path / f"{name}.log",
                    env=environment(home),
                )
            )
            for name in "ab"
        ]
        servers = set()

        def have_finished():
            for run in runs:
                with suppress(psutil.NoSuchProcess):
                    servers.update(child for child in psutil.Process(run.pid).children() if "start" in child.cmdline())
            return None not in [run.poll() for run in runs]

        wait_until(have_finished, 400)
        assert [run.returncode for run in runs] == [0, 0]
    assert len(servers) == 2
    assert have_ended(servers)
    for name in "ab":
        assert re.fullmatch(
            r"(Compiling.*\n|\d\. \w+\n)+Published.*\n(  .*\n)+", (tmp_path / f"{name}.log").read_text()
        )
    with closing(sqlite3.connect(home / "prefect.db")) as records:
        assert records.execute("SELECT state_name, count(*) FROM task_run GROUP BY 1").fetchall() == [("Completed", 12)]
        assert records.execute("SELECT count(*) FROM log WHERE message LIKE 'Published%'").fetchone() == (2,)


def test_the_temporary_server_of_a_python_call_has_a_password(home, corpus, launcher, tmp_path):
    (tmp_path / "hold").touch()
    program = "import sys; from termchurn.flows import analyze; analyze(sys.argv[1], launcher=sys.argv[2])"
    command = [sys.executable, "-c", program, corpus, launcher]
    with background(command, tmp_path / "log", cwd=tmp_path, env=environment(home)) as process:
        wait_until((tmp_path / "held").exists)
        (server,) = (child for child in psutil.Process(process.pid).children() if "--port" in child.cmdline())
        assert Api(f"http://127.0.0.1:{server.cmdline()[-1]}/api").get("/admin/settings").status_code == 401
        (tmp_path / "hold").unlink()
        assert process.wait(240) == 0
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_a_server_that_cannot_start_gets_a_clear_message(corpus, tmp_path):
    (tmp_path / "prefect.db").write_text("not a database" * 100)
    (message,) = cli("run", corpus, "--prefect", cwd=tmp_path, env=environment(tmp_path), status=1).stderr.splitlines()
    assert "not a database" in message
    assert "PREFECT_HOME" in message


@pytest.mark.parametrize(("ending", "login"), [("Ctrl-C", ""), ("SIGKILL", "me:mine")])
def test_a_schedule_takes_its_server_and_its_run_with_it(home, corpus, launcher, tmp_path, ending, login):
    log = tmp_path / "log"
    (tmp_path / "hold").touch()
    command = [*TERMCHURN, "schedule", corpus, "--cron", "0 0 29 2 *", "--launcher", launcher]
    variables = environment(home) | ({"PREFECT_API_AUTH_STRING": login} if login else {})
    with background(command, log, cwd=tmp_path, env=variables) as process:
        link = wait_until(lambda: re.search(r"(http://127.0.0.1:\d+)/deployments/deployment/(\S+)", log.read_text()))
        address, deployment = link.groups()
        assert f"Prefect server at {address}" in log.read_text()
        assert "<html" in httpx.get(address, timeout=60, trust_env=False).text
        assert Api(f"{address}/api").get(f"/deployments/{deployment}").status_code == 401
        printed = re.search(r"PREFECT_API_AUTH_STRING=(\S+)", log.read_text())
        assert bool(printed) == (not login)
        Api(f"{address}/api", login or printed[1]).trigger({"id": deployment})
        wait_until((tmp_path / "held").exists)
        family = psutil.Process(process.pid).children(recursive=True)
        listening = [each for each in family[0].net_connections() if each.status == psutil.CONN_LISTEN]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        if ending == "SIGKILL":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(240) == 0
            assert "Traceback" not in log.read_text()
        assert wait_until(lambda: have_ended(family))
