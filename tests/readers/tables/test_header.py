import pytest
from readers.reading import read, refusal, suggested

import termchurn


def test_repeated_columns_are_a_list(save):
    path = save("a.csv", "Summary,Comment,Comment,Label,Label\nLogin,token expired,token expired,a,\n")
    corpus = read(path, text_field="comment")
    assert corpus.texts == ["token expired|token expired"]
    assert corpus.fields == [{"Summary": "Login", "Label": ["a"]}]


def test_backslash_quotes(save, any_blocks):
    path = save("a.csv", 'id,text\n1,"said \\"wrong size\\", then left"\n2,"a\\nb C:\\dir \\\\"\n3,"\\"c\nd"\n')
    assert suggested(refusal(path)) == ["--quoting", "backslash"]
    assert read(path, quoting="backslash").texts == ['said "wrong size", then left', "a b C:\\dir \\", '"c d']


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_header(save, delimiter):
    path = save("a.csv", "1,red fox\n2,red fox\n".replace(",", delimiter))
    assert suggested(refusal(path)) == ["--columns", "column1,text"]
    corpus = read(path, columns="id,text")
    assert (corpus.texts, corpus.ids, corpus.lines) == (["red fox"] * 2, ["1", "2"], [1, 2])
    assert "names 3" in refusal(path, columns="id,text,more")


def test_extra_header_rows_are_left_out_by_a_condition(save, tmp_path):
    path = save("survey.csv", 'StartDate,Q1\nStart Date,How was it?\n"{""Id"":1}","{""Id"":2}"\n2024-03-01,good soup\n')
    store = termchurn.run(path, text_field="Q1", where="StartDate LIKE '2%'", store=tmp_path / "store", workers=1)
    assert sorted(store.sql("SELECT word FROM words")["word"]) == ["good", "soup"]
