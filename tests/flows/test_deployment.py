"""infra/: the deployment on a real worker, and as much of the container files as can be checked without an engine."""

import subprocess
from dataclasses import fields

import pytest
import yaml
from running import ROOT, query, wait_until

from flows.orchestrating import background
from termchurn.flows import NO_TELEMETRY
from termchurn.flows.server import PREFECT
from termchurn.settings import Settings

INFRA = ROOT / "infra"
COMPOSE = yaml.safe_load((INFRA / "compose.yaml").read_text())["services"]


def prefect_command(service):
    """A service's own command, with this checkout's deployment file."""
    return [
        *PREFECT,
        *(str(INFRA / "prefect.yaml") if "/" in word else word for word in service["command"].split()[1:]),
    ]


@pytest.mark.slow
def test_a_worker_runs_the_nightly_deployment(server, corpus, tmp_path):
    store = tmp_path / "store"
    with background(prefect_command(COMPOSE["worker"]), tmp_path / "log", cwd=tmp_path, env=server.env):
        wait_until(lambda: server.get("/work_pools/termchurn").is_success)
        subprocess.run(prefect_command(COMPOSE["deploy"]), cwd=tmp_path, env=server.env, check=True)
        nightly = server.get("/deployments/name/analyze/nightly").json()

        run = server.trigger(nightly, inputs=[str(corpus)], store=str(store), ngrams="2-3", memory="1GB")
        assert server.ending(run)["name"] == "Completed"
        lost = server.trigger(nightly, inputs=[str(corpus)], store="relative")
        assert "absolute path" in server.ending(lost)["message"]

    assert query(store, "SELECT tf FROM ngrams WHERE ngram = 'central bank raised'") == [(8,)]
    assert query(store, "SELECT min(n), max(n) FROM ngrams") == [(2, 3)]
    assert nightly["schedules"][0]["schedule"]["cron"] == "0 3 * * *"
    assert nightly["global_concurrency_limit"]["limit"] == 1

    form = nightly["parameter_openapi_schema"]["properties"]
    assert form.keys() == {"inputs", "watch", *(setting.name for setting in fields(Settings))}
    assert all(form[setting.name]["description"] == setting.metadata["help"] for setting in fields(Settings))
    assert form["docs"]["enum"] == ["file", "line", "paragraph"]


def test_containers_publish_on_loopback_only_and_without_telemetry():
    ports = [port for service in COMPOSE.values() for port in service.get("ports", [])]
    assert [port.split(":")[0] for port in ports] == ["127.0.0.1", "127.0.0.1"]
    dockerfile = (INFRA / "Dockerfile").read_text()
    assert [name for name, value in NO_TELEMETRY.items() if f"{name}={value}" not in dockerfile] == []
