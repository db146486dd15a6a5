import random

import pytest
from counting_check import random_documents, write_documents


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def documents():
    return random_documents(random.Random(0), 200, 300)


@pytest.fixture
def corpus(tmp_path, documents):
    return write_documents(tmp_path / "corpus.jsonl", documents)
