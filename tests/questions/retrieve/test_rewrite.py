"""`rewrite`."""

import json

import pytest
import tantivy
from news import NEWS
from running import cli

import termchurn
from termchurn.questions.retrieve import query_syntax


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
    assert sliced["term"].to_list() == expected["term"].to_list() == ["opec", "quota", "quotas", "oil"]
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
