import json
import os

import pytest
from rivers import north_store, river_records, river_store  # noqa: F401
from running import ADDRESSES, ROOT

import termchurn

# Every kernel that a test reaches, in any rank, is the build that checks its indices.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Side by side, each folder keeps to one process, since its tests share servers, ports and stores."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.parent.relative_to(ROOT).parts[:2][-1]))


@pytest.fixture(autouse=True, scope="session")
def own_environment():
    """The developer's own store and bounds stay out of the tests."""
    for name in ("TERMCHURN_STORE", "TERMCHURN_BOUNDS"):
        os.environ.pop(name, None)


@pytest.fixture
def set_bounds(monkeypatch):
    """Lower the sizes of buffers, messages and counters, for the runs of this test."""
    return lambda **bounds: monkeypatch.setenv("TERMCHURN_BOUNDS", json.dumps(bounds))


@pytest.fixture(scope="session")
def demo_store(own_environment, tmp_path_factory):
    """What `make demo` builds."""
    return termchurn.run(ADDRESSES, store=tmp_path_factory.mktemp("demo"), group_by="party", repeats=12)


@pytest.fixture(scope="session")
def bare_store(tmp_path_factory):
    """With no optional table, and words that other programs would obey."""
    texts = ["=cmd|x [/red] \x1b[31m @sum", "=cmd|x [/red] \x1b[31m 'quoted\"", "a a a a b", "b a"]
    folder = tmp_path_factory.mktemp("it's bare")
    return termchurn.run(termchurn.documents(texts), store=folder, tokenizer="whitespace", phrases=False, min_count=1)


def pytest_make_parametrize_id(val, argname):
    """Parallel workers must agree on every test's name, and an archive's bytes hold the time that it was made."""
    return argname if isinstance(val, bytes) else None
