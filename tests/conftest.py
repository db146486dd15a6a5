import json
import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def own_environment():
    """The developer's own store and bounds stay out of the tests."""
    for name in ("TERMCHURN_STORE", "TERMCHURN_BOUNDS"):
        os.environ.pop(name, None)


@pytest.fixture
def set_bounds(monkeypatch):
    """Lower the sizes of buffers, messages and counters, for the runs of this test."""
    return lambda **bounds: monkeypatch.setenv("TERMCHURN_BOUNDS", json.dumps(bounds))
