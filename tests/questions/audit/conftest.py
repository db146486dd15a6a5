import json
import random
from types import SimpleNamespace

import pytest
from auditing_reference import edited_copies, punctuated
from running import write_jsonl

import termchurn


@pytest.fixture(scope="session")
def kin(own_environment, tmp_path_factory):
    """Related documents in two files and many shards, with a store and a lean one. The id is the document's number."""
    folder, rng = tmp_path_factory.mktemp("kin"), random.Random(0)
    documents = edited_copies(seed=1, count=400)
    records = [{"id": at, "third": at % 3, "text": punctuated(words, rng)} for at, words in enumerate(documents)]
    (folder / "raw" / "later").mkdir(parents=True)
    write_jsonl(folder / "raw" / "first.jsonl", records[:150])
    write_jsonl(folder / "raw" / "later" / "second.jsonl", records[150:])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERMCHURN_BOUNDS", json.dumps({"piece_bytes": 20_000, "index_section": 1500}))
        store = termchurn.run(folder / "raw", store=folder / "store", repeats=8, workers=1, phrases=False)
        lean = termchurn.run(folder / "raw", store=folder / "lean", lean=True, workers=1, phrases=False)
    return SimpleNamespace(documents=documents, records=records, raw=folder / "raw", store=store, lean=lean)
