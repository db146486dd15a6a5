import json

import pytest
from readers.reading import read, refusal, suggested

TICKETS = '[\n{"id": 1, "text": "printer ] jam"},\n{"id": 2, "text": "a \\"b\\\\", "more": [{"text": "no"}]}\n]'


@pytest.mark.parametrize("records", [None, "page.tickets"])
def test_records_under_a_key(save, any_blocks, records):
    path = save("a.json", f'{{"users": [{{"name": "[x"}}],\n"page": {{"tickets": {TICKETS}}}, "next_page": null}}')
    corpus = read(path, records=records)
    assert (corpus.texts, corpus.ids, corpus.lines) == (["printer ] jam", 'a "b\\'], ["1", "2"], [3, 4])


def test_a_wrapper_is_streamed(save):
    path = save("a.json", json.dumps({"data": [{"text": "red fox " * 10}] * 5000}))
    assert len(read(path, sizes=[1000], limit=200).texts) == 5000


def test_each_line_may_be_a_page_of_records(save):
    path = save("a.json", '{"data": [{"text": "red"}]}\n{"data": []}\n{"data": [{"text": "fox"}]}\n')
    assert read(path, records="data").texts == ["red", "fox"]
    assert read(path, text_field="data.text").lines == [1, 3]
    assert suggested(refusal(path)) == ["--text-field", "data.text"]
    assert "The arrays are: 'data'" in refusal(path, records="rows")


def test_a_doubtful_or_truncated_wrapper_is_refused(save):
    assert suggested(refusal(save("a.json", '{"a": [{"text": "x"}], "b": [{"text": "y"}]}'))) == ["--records", "a"]
    assert "truncated" in refusal(save("a.json", '{"a": [{"text": "x"}, {"text": "y"}'))
    assert read(save("a.json", '{"replies": [{"text": "x"}], "text": "own"}')).texts == ["own"]


@pytest.mark.parametrize("script", ["window.data.part0 = [\n{}]", 'const all = {{"posts": [\n{}]}};\n'])
def test_an_array_after_a_prefix(save, script):
    corpus = read(save("tweet.js", script.format('{"text": "night train"}')))
    assert (corpus.texts, corpus.lines) == (["night train"], [2])


def test_the_suggestion_for_a_wrapper_is_about_its_records(save):
    path = save("a.json", '{"tickets": [{"body": "printer jam"}, {"body": "no toner"}]}')
    assert suggested(refusal(path)) == ["--text-field", "body"]
    assert read(path, text_field="body").texts == ["printer jam", "no toner"]
