"""The declared bounds on dependencies, against the pinned versions and those known not to work."""

import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from running import ROOT

DECLARED = map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
BOUNDS = {canonicalize_name(each.name): each.specifier for each in DECLARED}


def test_every_dependency_is_pinned_within_its_bounds():
    lines = (ROOT / "infra" / "constraints.txt").read_text().splitlines()
    pins = {canonicalize_name(name): version for name, _, version in (line.partition("==") for line in lines)}
    assert [name for name, bounds in BOUNDS.items() if pins[name] not in bounds] == []


@pytest.mark.parametrize(("name", "version"), [("prefect", "3.9.7"), ("duckdb", "2.0.0"), ("numba", "0.69.0")])
def test_versions_that_cannot_be_relied_on_are_excluded(name, version):
    assert version not in BOUNDS[name]
