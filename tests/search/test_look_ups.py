"""The short cuts through the index give what the definitions do, and read only a little of the files."""

import json
import random

import naive_matching as naive
import pytest
from running import write_jsonl

import termchurn
from termchurn.corpus.shards.array_file import ArrayFile

WORDS = [f"w{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]


@pytest.fixture(scope="module")
def documents():
    """Words as common as Zipf's law has them, so that some pairs span many fences, and None for a break."""
    rng, weights = random.Random(0), [1 / rank**1.5 for rank in range(1, len(WORDS) + 1)]
    drawn = (rng.choices(WORDS, weights, k=rng.choice([1, 3, 30])) for _ in range(600))
    return [[each for word in words for each in [None] * (rng.random() < 0.1) + [word]][1:] or words for words in drawn]


@pytest.fixture(scope="module", params=[1 << 22, 700], ids=["one section", "sections"])
def indexed(request, documents, tmp_path_factory):
    folder = tmp_path_factory.mktemp("look-ups")
    records = [{"text": " ".join(word or "," for word in words)} for words in documents]
    with pytest.MonkeyPatch.context() as patch:
        bounds = {"piece_bytes": 20_000, "small_file_bytes": 1, "index_section": request.param}
        patch.setenv("TERMCHURN_BOUNDS", json.dumps(bounds))
        return termchurn.run(
            write_jsonl(folder / "in.jsonl", records), store=folder / "store", workers=1, phrases=False
        )


def drawn_patterns(documents):
    rng = random.Random(1)
    for words in rng.sample([words for words in documents if len(words) > 8], 60):
        start = rng.randrange(len(words) - 5)
        phrase = [word for word in words[start : start + rng.randint(1, 6)] if word] or ["absent"]
        yield phrase if rng.random() < 0.7 else [rng.choice(WORDS), rng.choice(["*", "{0,2}", ","]), *phrase]


@pytest.mark.parametrize("every", [1, 3])
def test_patterns_alone_and_in_a_list_have_the_hits_of_the_definition(indexed, documents, every):
    store, patterns = indexed.where(f"doc_id % {every} = 0"), list(drawn_patterns(documents))
    found = [[number for number, *_ in naive.hits(each, documents) if number % every == 0] for each in patterns]
    expected = [(len(numbers), len(set(numbers))) for numbers in found]
    texts = list(map(" ".join, patterns))
    assert store.count(texts).select("tf", "df").rows() == expected
    assert [store.count(text).select("tf", "df").row(0) for text in texts] == expected
    for text, numbers in zip(texts, found, strict=True):
        if len(numbers) < 20:
            assert store.search(text)["doc_id"].to_list() == numbers
    assert max(expected)[0] > 100
    assert sum(map(bool, found)) > 20


def test_a_count_reads_a_small_part_of_a_shard(demo_store, monkeypatch):
    sizes, blocks = [], ArrayFile.blocks
    monkeypatch.setattr(ArrayFile, "blocks", lambda *given: sizes.append(len(found := blocks(*given))) or found)
    for pattern in ("of the", "the panama canal", "isthmian {0,2} canal"):
        sizes.clear()
        assert termchurn.Store(demo_store.path).count(pattern)["tf"].item()
        assert 0 < sum(sizes) < sum(path.stat().st_size for path in demo_store.path.glob("shards/*")) / 8
