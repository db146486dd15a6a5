"""Whether a server is configured must be what Prefect itself would say."""

import subprocess
import sys

import pytest
from running import cli

from flows.orchestrating import environment

COMPARE = """
import sys
from termchurn.flows.configuration import configured_server
print(configured_server(), "prefect" in sys.modules)
from prefect.settings import get_current_settings
print(get_current_settings().api.url or None)
"""

PROFILES = 'active = "{}"\n[profiles.none]\n[profiles.local]\nPREFECT_API_URL = "profile"\n'
PYPROJECT = {"home/profiles.toml": PROFILES.format("local"), "pyproject.toml": '[tool.prefect]\napi.url = "pyproject"'}
TOML = PYPROJECT | {"prefect.toml": '[api]\nurl = "toml"'}
DOTENV = TOML | {".env": "export PREFECT_API_URL='dotenv'"}


@pytest.mark.parametrize(
    ("files", "variables", "expected"),
    [
        ({"home/profiles.toml": PROFILES.format("none"), "pyproject.toml": "[tool.ruff]", ".env": "A=1"}, {}, None),
        ({"home/profiles.toml": PROFILES.format("none")}, {"PREFECT_PROFILE": "local"}, "profile"),
        ({"other.toml": PROFILES.format("local"), "prefect.toml": 'profiles_path = "other.toml"'}, {}, "profile"),
        (PYPROJECT, {}, "pyproject"),
        (TOML, {}, "toml"),
        (DOTENV, {}, "dotenv"),
        (DOTENV, {"PREFECT_API_URL": "variable"}, "variable"),
        (DOTENV, {"PREFECT_API_URL": ""}, None),
    ],
)
def test_finds_what_prefect_finds_without_importing_it(tmp_path, files, variables, expected):
    (tmp_path / "home").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    env = environment(tmp_path / "home", **variables)
    output = subprocess.check_output([sys.executable, "-c", COMPARE], cwd=tmp_path, env=env, text=True)
    assert output.split() == [str(expected), "False", str(expected)]


def test_a_run_without_a_server_leaves_prefect_alone(tmp_path, corpus):
    (tmp_path / "pyproject.toml").write_text("[broken")
    done = cli("run", corpus, cwd=tmp_path, env=environment(tmp_path / "home", PYTHONPROFILEIMPORTTIME="1"))
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "termchurn.pipeline" in imported
    assert not {"prefect", "pydantic"} & imported
    assert not (tmp_path / "home").exists()
