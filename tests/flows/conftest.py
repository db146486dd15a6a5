import socket
import sys
from pathlib import Path

import pytest
from running import wait_until, write_jsonl

from flows.orchestrating import Api, background, environment
from termchurn.flows.server import PREFECT

# While the file `hold` exists, the ranks wait. If `fail` exists, the launcher fails, once.
LAUNCHER = """#!/bin/sh
here=$(dirname "$0")
echo >> "$here/launches"
if [ -e "$here/fail" ]; then rm "$here/fail"; exit 9; fi
ranks=$2; shift 2
exec {mpiexec} -n $ranks sh -c 'while [ -e "$0/hold" ]; do touch "$0/held"; sleep 0.1; done; exec "$@"' "$here" "$@"
"""


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """`server.env` is the environment of a user who has configured it."""
    home = tmp_path_factory.mktemp("prefect")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    api = Api(f"http://127.0.0.1:{port}/api")
    api.home, api.env = home, environment(home, PREFECT_API_URL=api.url)
    command = [*PREFECT, "server", "start", "--host", "127.0.0.1", "--port", port, "--no-ui"]
    settings = environment(
        home, PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home / "ui"), PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false"
    )
    with background(command, home / "log", env=settings, cwd=home) as process:
        wait_until(lambda: api.is_up() or process.poll() is not None)
        assert api.is_up(), (home / "log").read_text()
        yield api


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    texts = [f"Report {number}: the central bank raised {number} rates." for number in range(8)]
    write_jsonl(folder / "a.jsonl", [{"text": text} for text in [*texts, "Wheat exports fell."]])
    return folder


@pytest.fixture
def launcher(tmp_path):
    script = tmp_path / "launcher"
    script.write_text(LAUNCHER.format(mpiexec=Path(sys.executable).with_name("mpiexec")))
    script.chmod(0o755)
    return script
