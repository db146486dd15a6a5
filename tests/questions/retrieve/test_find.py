"""`find`."""

import math
import random

import polars as pl
import pytest
from news import NEWS
from polars.testing import assert_frame_equal
from running import cli

import termchurn
from termchurn.questions.retrieve import find

WORDS = ["the", "of", "kite", "kites", "heron", "otter", "otters", "river", "pond", "fish", "fishing", "reed", "mill"]
QUERIES = ["kite", "the heron of the pond", "fishing otters fishing", "reed mill, river", "osprey kites", "of the"]


@pytest.fixture(scope="module")
def texts():
    chance = random.Random(0)

    def text():
        words = chance.choices([*WORDS, "osprey"], [*range(len(WORDS), 0, -1), 0.01], k=chance.randint(0, 60))
        return " ".join(word + "." * (chance.random() < 0.1) for word in words)

    return [text() for _ in range(200)]


@pytest.fixture(scope="module", params=["indexed", "lean"])
def store(request, texts, tmp_path_factory):
    """With several shards, and several sections in each index."""
    corpus, folder = pl.DataFrame({"text": texts}), tmp_path_factory.mktemp("find")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERMCHURN_BOUNDS", '{"piece_bytes": 9000, "index_section": 700}')
        return termchurn.run(corpus, store=folder, lean=request.param == "lean", workers=1)


def naive_scores(texts, terms):
    """`terms` are pairs of a term's forms and its weight. The scores are by line."""
    documents = {line: text.replace(".", " |").split() for line, text in texts.items() if text}
    lengths = {line: len(words) - words.count("|") for line, words in documents.items()}
    mean, scores = sum(lengths.values()) / len(lengths), {}
    for forms, weight in terms:
        phrases = [form.split() for form in forms]
        counts = {
            line: sum(words[at : at + len(phrase)] == phrase for phrase in phrases for at in range(len(words)))
            for line, words in documents.items()
        }
        counts = {line: tf for line, tf in counts.items() if tf}
        idf = math.log(1 + (len(documents) - len(counts) + 0.5) / (len(counts) + 0.5))
        for line, tf in counts.items():
            gain = weight * idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * lengths[line] / mean))
            scores[line] = scores.get(line, 0) + gain
    return scores


@pytest.mark.parametrize("step", [1, 3], ids=["whole", "slice"])
def test_scores_are_bm25_over_the_terms_of_rewrite(store, texts, step):
    chosen, asked = dict(list(enumerate(texts, 1))[step - 1 :: step]), store.where(f"line % {step} = 0")
    for query in QUERIES:
        terms = [([term], weight) for term, weight, _ in asked.rewrite(query).rows()]
        rows = asked.find(query, limit=0)
        assert dict(rows.select("line", "score").rows()) == pytest.approx(naive_scores(chosen, terms))
        assert rows["rank"].to_list() == list(range(1, len(rows) + 1))
        assert rows["score"].is_sorted(descending=True)
    assert not list(store.path.glob("slices/*.duckdb"))


def test_plain_counts_the_forms_of_a_stem_as_one_term(store, texts):
    found = dict(store.find("the kites", plain=True, limit=0).select("line", "score").rows())
    expected = naive_scores(dict(enumerate(texts, 1)), [(["kite", "kites"], 1)])
    weight = sum(found.values()) / sum(expected.values())
    assert found == pytest.approx({line: weight * score for line, score in expected.items()})


def test_a_page_is_part_of_the_whole_ranking(store, monkeypatch):
    whole = store.find("heron", plain=True, limit=0)
    monkeypatch.setattr(find, "ROWS_AT_ONCE", 7)
    assert_frame_equal(store.find("heron", plain=True, limit=20, offset=5), whole[5:25])
    assert_frame_equal(store.find("heron", plain=True, offset=len(whole)), whole.clear())
    assert_frame_equal(store.find("zeppelin"), whole.clear())


def test_a_passage_is_the_original_text_around_the_most_terms(tmp_path):
    filler = " ".join(f"w{number}" for number in range(60))
    text = f"Kite. {filler}. A “Kite” &amp; the Herons! {filler}"
    store = termchurn.run(termchurn.documents([text, "Heron.", filler]), store=tmp_path, workers=1)
    passages = dict(store.find("kite heron", plain=True).select("line", "passage").rows())
    assert passages == {1: text[text.index("w47") : text.rindex(" w13")], 2: "Heron"}


def test_show_adds_columns_and_an_operator_gets_a_note(news_store):
    reply = news_store.ask("find", "quota* NOT gabon", plain=True, show=["number", "tf('quota*') AS hits"])
    assert reply.value.select("number", "hits").sort("number").rows() == [(6, 2), (7, 2), (8, 2), (9, 1)]
    assert "has(" in reply.notes[0]
    assert not news_store.ask("find", "is the quota (for oil) not set?").notes


def test_feedback_finds_documents_that_lack_the_query(news_store):
    assert "Kuwait raised its output" in news_store.find("opec")["passage"]
    assert news_store.find("opec", plain=True)["passage"].str.contains("OPEC").to_list() == [True] * 4


@pytest.mark.parametrize("plain", [False, True])
def test_like_leaves_its_document_out_and_may_look_in_another_slice(news_store, plain):
    rows = news_store.find(like_doc_id=6, plain=plain, limit=3)
    assert rows["doc_id"].to_list() == [7, 8, 9]
    id = news_store.show(doc_id=6)["id"].item()
    assert_frame_equal(news_store.find(like=id, plain=plain, limit=3), rows)
    assert news_store.find(like=id, plain=plain, where="number > 8", limit=1)["doc_id"].item() == 9
    assert news_store.find(like_doc_id=len(NEWS) - 1, plain=plain).is_empty()


def test_the_command_takes_words_or_an_id(demo_store):
    flags = "--store", demo_store.path, "--output", "csv", "--limit", 1
    assert "PANAMA CANAL" in cli("find", "the", "panama", "canal", *flags).stdout.upper()
    assert "lincoln" in cli("find", "--like", "1863_abraham_lincoln_r", *flags).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Give one of"),
        ({"query": "oil", "like_doc_id": 0}, "Give one of"),
        ({"query": "?"}, "no word"),
        ({"like": "absent"}, "No document has the id"),
        ({"like_doc_id": len(NEWS)}, "No document has the doc_id"),
    ],
)
def test_what_cannot_be_sought_is_refused(news_store, arguments, message):
    with pytest.raises(termchurn.UsageError, match=message):
        news_store.find(**arguments)
