"""`refine`, `rewrite`, and the lists that `export` writes for search engines."""

import json
import shutil

import polars as pl
import pytest
import tantivy
from running import cli

import termchurn
from termchurn.questions.retrieve import query_syntax

NEWS = [
    *(f"Corn futures for May rose, and dealers may sell lot {n} in the first quarter, I hear." for n in range(6)),
    *(f"OPEC set a quota for oil output at well {n}, and I hear that Kuwait exceeds its quotas." for n in range(3)),
    "OPEC has a quota for oil, as Gabon knows.",
    "Kuwait raised its output.",
    *(" ".join(f"the w{n}x{place} of" for place in range(6)) for n in range(20)),
]


@pytest.fixture(scope="module")
def news_store(tmp_path_factory):
    news = pl.DataFrame({"text": NEWS, "number": range(len(NEWS))})
    return termchurn.run(news, store=tmp_path_factory.mktemp("news"))


def kept(store, query):
    return " ".join(store.refine(query).filter("keep")["word"])


def index_of(texts):
    index = tantivy.Index(tantivy.SchemaBuilder().add_text_field("body", stored=True).build())
    writer = index.writer(num_threads=1)
    for text in texts:
        writer.add_document(tantivy.Document(body=text))
    writer.commit()
    index.reload()
    return index


def found(index, query):
    searcher = index.searcher()
    return [searcher.doc(address)["body"][0] for _, address in searcher.search(index.parse_query(query), 100).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("a of the attleboro", "attleboro"),
        ("Is any of the tariff from Cuba?", "tariff cuba"),
        ("the new deal", "new deal"),
        ("government of the people", "government people"),
        ("the treaty was not ratified", "treaty not ratified"),
        ("US AND Cuba", "us cuba"),
        ("Congress may adjourn", "congress adjourn"),
        ("to be or not to be", "to be or not to be"),
        ("?", ""),
    ],
)
def test_refine_keeps_the_topic_and_gives_a_reason_for_the_rest(demo_store, query, expected):
    rows = demo_store.refine(query)
    assert rows.columns == ["word", "entropy", "idf", "weight", "keep", "reason"]
    assert kept(demo_store, query) == expected
    assert rows["reason"].to_list() == [None if keep else "stop word" for keep in rows["keep"]]


def test_topic_words_weigh_more_and_a_repeated_word_no_more(demo_store):
    weights = dict(demo_store.refine("important tariff").select("word", "weight").rows())
    assert 1 > weights["tariff"] > 2 * weights["important"] > 0
    assert demo_store.refine("tariff tariff")["weight"].sum() == pytest.approx(weights["tariff"])


def test_a_stop_word_stays_where_the_corpus_makes_it_a_name_or_part_of_one(news_store):
    assert kept(news_store, "may corn futures") == "may corn futures"
    assert kept(news_store, "I sell in the first quarter") == "sell first quarter"
    assert kept(news_store, "I sell first. Quarter") == "sell quarter"


def test_refine_needs_only_the_database(news_store, tmp_path):
    shutil.copy(news_store.path / "current.duckdb", tmp_path)
    assert kept(termchurn.Store(tmp_path), "the first quarter") == "first quarter"


def test_rewrite_adds_phrases_forms_and_the_words_that_the_best_documents_share(news_store):
    rows = news_store.rewrite("what is the quota for oil of OPEC")
    terms = {kind: own["term"].to_list() for (kind,), own in rows.group_by("kind")}
    assert terms["word"] == ["quota", "oil", "opec"]
    assert terms["phrase"] == ["quota for oil"]
    assert terms["variant"] == ["quotas"]
    assert {"kuwait", "output"} <= set(terms["related"])
    assert not {"gabon", "corn", "for", "0"} & set(rows["term"])
    assert rows["term"].is_unique().all()
    assert rows.filter(kind="word")["weight"].min() > rows.filter(kind="related")["weight"].max() > 0
    assert "related" not in news_store.rewrite("oil quota", related=0)["kind"]


def test_related_words_come_from_near_the_hits_of_a_long_document(demo_store):
    related = demo_store.rewrite("panama canal").filter(kind="related")["term"]
    assert {"tolls", "zone"} <= set(related[:5])


def test_rewrite_of_a_slice_knows_only_its_documents(news_store, tmp_path):
    alone = termchurn.run(termchurn.documents(NEWS[8:]), store=tmp_path, lean=True)
    sliced, expected = news_store.where("number >= 8").rewrite("opec quota"), alone.rewrite("opec quota")
    assert sliced["term"].to_list() == expected["term"].to_list() == ["opec", "quota", "oil"]
    assert sliced["weight"].to_list() == pytest.approx(expected["weight"].to_list())


def test_an_engine_finds_more_with_the_rewritten_query(news_store):
    index = index_of(NEWS)
    query = cli("rewrite", "opec", "--syntax", "lucene", "--field", "body", "--store", news_store.path).stdout
    assert "Kuwait raised its output." not in found(index, "opec")
    assert "Kuwait raised its output." in found(index, query)
    assert found(index, query)[0].startswith("OPEC")


@pytest.mark.parametrize(
    "term",
    ["c++", "-x", "a:b", "NOT", "x*", 'say"', "x\\", "(x", "[x TO y]", "x^2", "x~", "/x/", ">5", "it's", "a && b"],
)
def test_no_term_is_an_operator(term):
    query = query_syntax.lucene({term: 1e-9, "other": 12.5}, None)
    assert found(index_of([term, "other", "xylophone"]), query) == ["other", term]
    [clause] = json.loads(query_syntax.elasticsearch({term: 0.5}, "body"))["query"]["bool"]["should"]
    assert list(clause.values()) == [{"body": {"query": term, "boost": 0.5}}]


def test_a_query_of_unknown_words_or_none(news_store):
    assert news_store.rewrite("zeppelin").select("term", "kind").rows() == [("zeppelin", "word")]
    assert news_store.rewrite("?").columns == ["term", "weight", "kind"]
    assert json.loads(news_store.rewrite("?", syntax="elasticsearch")) == {"query": {"match_none": {}}}


def test_lists_as_plain_lines(demo_store, tmp_path):
    stop_words = demo_store.export("stoplist", tmp_path / "stop.txt").read_text().splitlines()
    assert stop_words == sorted(demo_store.sql("FROM stoplist")["word"])
    cli("export", "phrases", tmp_path / "phrases.txt", "--limit", 50, "--store", demo_store.path)
    assert (tmp_path / "phrases.txt").read_text().splitlines() == demo_store.phrases(limit=50)["ngram"].to_list()
    with pytest.raises(termchurn.UsageError, match="stoplist, phrases"):
        demo_store.export("documents", tmp_path / "documents.txt")
