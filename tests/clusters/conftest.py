import json
import random

import pytest
from clusters.hosts import Hosts
from counting_check import random_documents, write_documents

# Each rank runs this as it starts, if it was given PYTHONPATH.
WITNESS = """import atexit, json, os, sys

def record():
    with open(f"{folder}/{{os.urandom(4).hex()}}.json", "w") as file:
        json.dump([os.uname().nodename, dict(os.environ)], file)

if "termchurn.compute" in sys.orig_argv:
    atexit.register(record)
"""


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    with Hosts(tmp_path_factory.mktemp("hosts")).connected() as hosts:
        yield hosts


@pytest.fixture
def documents():
    return random_documents(random.Random(0), 200, 300)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def counting(tmp_path, documents, store):
    """The input and flags of a run."""
    return [write_documents(tmp_path / "corpus.jsonl", documents), "--store", store, "--stoplist", "none"]


class Witness:
    """Give a run `variables`, and then ask which hosts' ranks had them."""

    def __init__(self, folder):
        self._folder = folder
        (folder / "sitecustomize.py").write_text(WITNESS.format(folder=folder))
        self.variables = {"PYTHONPATH": str(folder), "AWS_SECRET_ACCESS_KEY": "s3cr3t 'key'", "TERMCHURN_ANY": "1"}

    def hosts(self):
        wanted = self.variables | {"OMP_NUM_THREADS": "1"}
        ranks = [json.loads(path.read_text()) for path in self._folder.glob("*.json")]
        return sorted(host for host, variables in ranks if wanted.items() <= variables.items())


@pytest.fixture
def witness(tmp_path_factory):
    return Witness(tmp_path_factory.mktemp("witness"))
