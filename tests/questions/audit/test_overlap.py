import random

import auditing_reference as reference
import pytest

import termchurn
from termchurn.corpus.kernels import overlaps
from termchurn.settings import Settings
from termchurn.tokens import segments


def overlap(store, texts, **options):
    return store.ask("overlap", termchurn.documents(texts), **options).value


@pytest.fixture(scope="module")
def given(kin):
    """Relatives of the corpus, some with a word that it lacks, and one that joins the ends of two documents."""
    rng = random.Random(2)
    relatives = reference.edited_copies(seed=1, count=425)[400:]
    strangers = [[word if rng.random() < 0.9 else "unseen" for word in words] for words in kin.documents[:10]]
    short = [max(kin.documents, key=len)[3 : 3 + size] for size in (4, 5, 7, 12)] + [["unseen"] * 6]
    return [*relatives, *strangers, kin.documents[20] + kin.documents[21], kin.documents[30] * 2, *short]


def check(rows, given, corpus, length, ids=None):
    assert rows["tokens"].to_list() == [len(words) for words in given]
    for row, words in zip(rows.iter_rows(named=True), given, strict=True):
        covered, longest, holders = reference.overlap(words, corpus, length)
        assert (row["covered"], row["longest"], row["documents"]) == (
            covered,
            longest,
            None if covered is None else len(holders),
        )
        if covered is None:
            assert row["share"] is None
            continue
        assert row["share"] == covered / len(words)
        assert row["examples"] == [str(ids[at] if ids else at) for at in holders[:3]]
        passage = [word for segment in segments(row["passage"] or "", Settings()) for word in segment]
        assert len(passage) == longest and any(tuple(passage) in reference.windows(each, longest) for each in corpus)


@pytest.mark.parametrize("length", [2, 5, 13])
def test_it_equals_plain_python(kin, given, length):
    texts = [reference.punctuated(words, random.Random(3)) for words in given]
    rows = overlap(kin.store, texts, length=length)
    check(rows, given, kin.documents, length)
    assert rows["covered"].sum() and overlap(kin.lean, texts, length=length).equals(rows)


@pytest.mark.parametrize("length", [3, 12])
def test_a_short_input_is_looked_up_in_the_index(kin, given, length, monkeypatch):
    outcomes, mark = [], overlaps.mark_candidates
    texts = [" ".join(words) for words in given]
    scanned = overlap(kin.lean, texts, length=length).drop("id").rows()
    monkeypatch.setattr(overlaps, "mark_candidates", lambda *given: outcomes.append(mark(*given)) or outcomes[-1])
    assert [overlap(kin.store, [text], length=length).drop("id").row(0) for text in texts] == scanned
    assert outcomes.count(0) > 20


def test_a_slice_is_a_corpus_of_its_own(kin, given):
    rows = overlap(kin.store, map(" ".join, given), length=6, where="third = 1")
    check(rows, given, kin.documents[1::3], 6, ids=range(1, 400, 3))


def test_pages_run_across_batches(kin, set_bounds):
    set_bounds(piece_bytes=10_000)
    whole = kin.store.ask("overlap", kin.raw).value
    assert whole["id"].to_list() == [str(number) for number in range(400)]
    assert whole["covered"].to_list() == [len(words) if len(words) >= 5 else None for words in kin.documents]
    assert kin.store.ask("overlap", kin.raw, limit=200, offset=90).value.equals(whole[90:290])


def test_a_text_with_no_token_has_no_row(kin):
    assert overlap(kin.store, ["?!"]).is_empty()


def test_a_short_item_is_sought_whole(tmp_path):
    texts = ["Quiz. What is the capital city of Australia? Canberra.", "What is the capital city of Austria?"]
    store = termchurn.run(termchurn.documents(texts), store=tmp_path, workers=1)
    items = ["What is the capital city of Australia?", "What is the capital city of France?", "the capital city"]
    assert overlap(store, items).select("covered", "documents").rows() == [(7, 1), (0, 0), (None, None)]
    removed = store.clean(dry_run=True, drop_overlap=termchurn.documents(items))
    assert removed.select("doc_id", "passage").rows() == [(0, "What is the capital city of Australia")]
