import json
import random
from dataclasses import dataclass

import pytest
from naive_matching import Token
from running import write_jsonl

import termchurn

WORDS = ["ab", "abc", "ba", "bb", "cab", "cc", "dé", "rare", "rarer"]
WEIGHTS = [30, 12, 12, 8, 5, 3, 3, 0.5, 0.2]
TINY = {"piece_bytes": 3000, "small_file_bytes": 1, "text_block_bytes": 64, "index_section": 300}


@dataclass
class Sample:
    """`documents` have their tokens, with None for a break, and `texts` how each was written."""

    documents: list
    texts: list
    stores: dict


def token_of(rng, word):
    """Most words have two lemmas, some of them shared, and several tags."""
    lemma = rng.choice([word, word, word[:2]])
    return Token(
        rng.choice([word, word, word.upper(), word.title()]), lemma, rng.choice(["ADJ", "NOUN", "NOUN", "VERB"])
    )


def written(rng, tokens):
    return [rng.choice([",", ".", "(", "—"]) if token is None else token.word for token in tokens]


def treebank(number, tokens, forms):
    rows = [
        f"{place}\t{form}\t{token.lemma if token else form}\t{token.pos if token else 'PUNCT'}" + "\t_" * 6
        for place, (token, form) in enumerate(zip(tokens, forms, strict=True), 1)
    ]
    return "\n".join([f"# newdoc id = d{number}", f"# third = {number % 3}", *rows, "\n"])


@pytest.fixture(scope="session")
def sample(own_environment, tmp_path_factory):
    """A random corpus over many shards, sections and blocks, with an index and without, and as a treebank."""
    rng, folder = random.Random(0), tmp_path_factory.mktemp("sample")
    documents = [[Token("ab", "ab", "X")] * 700]
    for _ in range(150):
        tokens = []
        for word in rng.choices(WORDS, WEIGHTS, k=rng.choice([1, 2, 5, 20, 60])):
            tokens += [token_of(rng, word)] + [None] * (rng.random() < 0.15)
        documents.insert(rng.randrange(len(documents)), tokens[:-1] if tokens[-1] is None else tokens)
    forms = [written(rng, tokens) for tokens in documents]
    texts = list(map(" ".join, forms))
    (folder / "sample.conllu").write_text("".join(map(treebank, range(len(forms)), documents, forms)))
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
        stores["annotated"] = termchurn.run(folder / "sample.conllu", store=folder / "annotated", phrases=False)
    path.unlink()
    return Sample(documents, texts, stores)


@pytest.fixture(params=["indexed", "lean"])
def store(request, sample):
    return sample.stores[request.param]
