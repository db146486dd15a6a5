"""Whether a server is configured must be what Prefect itself would say."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from running import cli

from flows.orchestrating import environment
from termchurn.flows import configuration

PROFILES = 'active = "local"\n[profiles.local]\nPREFECT_API_URL = "profile"\n'


@pytest.mark.parametrize(
    ("files", "variable", "is_asked"),
    [
        ({"pyproject.toml": 'dependencies = ["prefect"]', ".env": "A=1", "home/profiles.toml": ""}, "OTHER", False),
        ({"home/profiles.toml": PROFILES}, "OTHER", True),
        ({"pyproject.toml": '[tool.prefect]\napi.url = "x"'}, "OTHER", True),
        ({"prefect.toml": ""}, "OTHER", True),
        ({".env": "export prefect_api_url='x'"}, "OTHER", True),
        ({".env": "PREFECT_HOME=elsewhere"}, "OTHER", True),
        ({}, "PREFECT_API_URL", True),
        ({}, "PREFECT_PROFILES_PATH", True),
    ],
)
def test_prefect_is_asked_wherever_it_may_find_a_server(tmp_path, monkeypatch, files, variable, is_asked):
    (tmp_path / "home").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PREFECT_HOME", "home")
    monkeypatch.setenv(variable, "x")
    monkeypatch.setattr(configuration, "prefect_settings", lambda: SimpleNamespace(api=SimpleNamespace(url="its own")))
    assert configuration.configured_server() == ("its own" if is_asked else None)


def test_prefect_gives_the_answer(tmp_path):
    (tmp_path / "profiles.toml").write_text(PROFILES)
    script = "from termchurn.flows.configuration import configured_server; print(configured_server())"
    assert (
        subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment(tmp_path)) == b"profile\n"
    )


def test_a_run_without_a_server_leaves_prefect_alone(tmp_path, corpus):
    (tmp_path / "pyproject.toml").write_text("[broken")
    done = cli("run", corpus, cwd=tmp_path, env=environment(tmp_path / "home", PYTHONPROFILEIMPORTTIME="1"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "termchurn.pipeline" in imported
    assert not {"prefect", "pydantic"} & imported
    assert not (tmp_path / "home").exists()
