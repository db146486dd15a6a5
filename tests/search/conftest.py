import json
import random
from dataclasses import dataclass

import pytest
from running import write_jsonl

import termchurn

WORDS = ["ab", "abc", "ba", "bb", "cab", "cc", "dé", "rare", "rarer"]
WEIGHTS = [30, 12, 12, 8, 5, 3, 3, 0.5, 0.2]
TINY = {"piece_bytes": 4000, "small_file_bytes": 1, "text_block_bytes": 64, "index_section": 300}


@dataclass
class Sample:
    """`documents` have their tokens, with None for a break, and `texts` how each was written."""

    documents: list
    texts: list
    stores: dict


def written(rng, tokens):
    return " ".join(rng.choice([",", ". ", "(", "—"]) if t is None else rng.choice([t, t, t.upper()]) for t in tokens)


@pytest.fixture(scope="session")
def sample(own_environment, tmp_path_factory):
    """A random corpus over many shards, sections and blocks, with an index and without."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("sample")
    documents = [["ab"] * 700]
    for _ in range(150):
        tokens = []
        for word in rng.choices(WORDS, WEIGHTS, k=rng.choice([1, 2, 5, 20, 60])):
            tokens += [word, None] if rng.random() < 0.15 else [word]
        documents.insert(rng.randrange(len(documents)), tokens[:-1] if tokens[-1] is None else tokens)
    texts = [written(rng, tokens) for tokens in documents]
    records = []
    for number, text in enumerate(texts):
        records += [{"id": f"d{number}", "text": text, "third": number % 3}, *[{"text": "…"}] * (rng.random() < 0.1)]
    path = write_jsonl(folder / "sample.jsonl", records)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERMCHURN_BOUNDS", json.dumps(TINY))
        stores = {
            name: termchurn.run(path, store=folder / name, lean=name == "lean", phrases=False)
            for name in ("indexed", "lean")
        }
    path.unlink()
    return Sample(documents, texts, stores)


@pytest.fixture(params=["indexed", "lean"])
def store(request, sample):
    return sample.stores[request.param]
