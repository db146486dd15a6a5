"""Records as exporters shape them."""

import json
import shlex

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from readers.reading import read, refusal

import termchurn
from termchurn.inputs.faults import as_typed
from termchurn.readers import sections

PARTS = [{"type": "text", "text": "red fox"}, {"type": "image_url", "image_url": {"url": "p.png"}}]
CHAT = json.dumps({"messages": [{"role": "user", "content": "a cat"}, {"role": "assistant", "content": PARTS}]})
TICKETS = '[\n{"id": 1, "text": "printer ] jam"},\n{"id": 2, "text": "a \\"b\\\\", "more": [{"text": "no"}]}\n]'


def suggested(message):
    return shlex.split(message.partition("\nTry: ")[2])[3:]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("messages.content", "a cat|red fox"),
        ("messages.content.text", "a cat|red fox"),
        ("messages[role=assistant].content", "red fox"),
        ("messages[0].content", "a cat"),
    ],
)
def test_strings_mixed_with_parts(save, path, text):
    corpus = read(save("a.jsonl", CHAT), text_field=path)
    assert corpus.texts == [text]
    assert "a cat" not in str(corpus.fields) and corpus.fields[0]["messages.role"] == ["user", "assistant"]


def test_a_choice_may_match_nothing_but_must_name_a_field(save):
    path = save("a.jsonl", CHAT)
    assert read(path, text_field="messages[role=system].content").texts == []
    assert "no field" in refusal(path, text_field="messages[rule=user].content")


def test_a_part_with_its_words_elsewhere_is_not_dropped(save):
    assert "text.value" in refusal(save("a.jsonl", '{"text": [{"type": "line", "value": "red fox"}]}'))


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


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_byte_order_mark_outranks_the_flag(save, tmp_path, encoding):
    for name, codec in enumerate(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"]):
        save(f"{name}.tsv", "\ufeffid\ttext\r\n1\tcafé\r\n".encode(codec))
    save("plain.tsv", "text\ncafé\n".encode(encoding))
    assert read(tmp_path, encoding=encoding).texts == ["café"] * 5


@pytest.mark.parametrize("reach", [40, sections.REACH])
def test_records_in_plain_text(save, monkeypatch, reach):
    monkeypatch.setattr(sections, "REACH", reach)
    monkeypatch.setattr("termchurn.inputs.streams.BLOCK_BYTES", 7)
    pair = "01/03/24, 09:11 - Ana Reyes: lunch at\nthe pier\n02/03/24, 09:12 - Bö: yes\n"
    path = save("chat.txt", "Messages are encrypted\n" + pair * 200)
    monkeypatch.setattr("termchurn.inputs.decoding.BLOCK_BYTES", 7)
    corpus = read(path, record_pattern=r"^(?P<sent>\S+), \S+ - (?P<who>[^:]+): ")
    assert corpus.texts == ["lunch at the pier", "yes"] * 200
    assert (corpus.lines[:3], corpus.rejected_lines) == ([2, 4, 5], [1])
    assert corpus.fields[1] == {"sent": "02/03/24", "who": "Bö"}
    assert "matches nowhere" in refusal(path, record_pattern="^Subject:")


def test_a_matched_record_may_be_too_large_or_undecodable(save):
    path = save("log.txt", b"@ red\n@ " + b"x" * 99 + b"\n@ caf\xe9\n@ fox\n")
    corpus = read(path, record_pattern="^@ ", limit=50, on_error="skip")
    assert (corpus.texts, corpus.rejected_lines) == (["red", "fox"], [2, 3])


@pytest.mark.parametrize("kind", ["ndjson", "csv", "parquet", "ipc"])
def test_the_error_suggests_the_text_field(tmp_path, kind):
    frame = pl.DataFrame({"url": ["http://a.org/" + "x" * 99], "title": ["A fox"], "user's say": ["the red fox ran"]})
    getattr(frame, f"write_{kind}")(path := tmp_path / f"my data.{kind}")
    message = refusal(path)
    assert shlex.split(message.partition("\nTry: ")[2]) == ["termchurn", "run", str(path), "--text-field", "user's say"]
    mistyped = refusal(path, text_field="titel")
    typed = as_typed(mistyped, ["tag", "a b", "--text-field=titel", "--store", "s", "--text-field", "titel"])
    assert typed.endswith("\nTry: termchurn tag 'a b' --store s --text-field title")


def test_the_suggestion_for_a_wrapper_is_about_its_records(save):
    path = save("a.json", '{"tickets": [{"body": "printer jam"}, {"body": "no toner"}]}')
    assert suggested(refusal(path)) == ["--text-field", "body"]
    assert read(path, text_field="body").texts == ["printer jam", "no toner"]


@pytest.mark.parametrize("suffix", ["", "/*", "/**"])
def test_a_data_set_is_its_rows(save, tmp_path, caplog, suffix):
    for name in "README.md", "dataset_infos.json", "_SUCCESS", "_log/0.json":
        save(name, '{"about": "no"}')
    for name in "data/a.parquet", "data/b.parquet", "_temporary/0/a.parquet":
        pq.write_table(pa.table({"text": [name]}), save(name, ""))
    save("_posts/a.md", "post")
    assert read(f"{tmp_path}{suffix}").texts == ["post", "data/a.parquet", "data/b.parquet"]
    assert "Left out 'README.md'" in caplog.text
    assert len(read([tmp_path, tmp_path / "README.md"]).texts) == 4
    assert read(tmp_path / "_temporary").texts == ["_temporary/0/a.parquet"]


def test_a_readme_among_prose_is_prose(save, tmp_path):
    save("README.md", "red"), save("notes.md", "fox")
    assert read(tmp_path).texts == ["red", "fox"]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.rtf", rb"{\rtf1\ansi red fox}", "RTF"),
        ("a.txt", rb"{\rtf1\ansi red fox}", "RTF"),
        ("a.jpg", b"\xff\xd8\xff\xe0 JFIF", "an image"),
        ("a.txt", b"%PDF-1.4\n%\xe2\xe3", "--format pdf"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1", "before 2007"),
    ],
)
def test_a_known_format_is_never_prose(save, name, content, kind, encoding):
    message = refusal(save(name, content), encoding=encoding)
    assert kind in message and "--encoding" not in message


def test_int96_timestamps_of_any_year(tmp_path):
    times = pa.array(["1600-01-01", "9999-12-31"]).cast(pa.timestamp("us"))
    table = pa.table({"text": ["red", "fox"], "at": times})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert [fields["at"][:4] for fields in read(tmp_path).fields] == ["1600", "9999"]


def test_a_footer_that_says_no_rows(save):
    pq.write_table(pa.table({"text": ["red", "fox", "owl"]}), path := save("a.parquet", ""))
    # In Thrift: the next field is an i64 of 3, and after it comes the list of row groups.
    assert path.read_bytes().count(b"\x16\x06\x19\x1c\x19") == 1
    path.write_bytes(path.read_bytes().replace(b"\x16\x06\x19\x1c\x19", b"\x16\x00\x19\x1c\x19"))
    assert pq.read_metadata(path).num_rows == 0
    assert read(path).texts == ["red", "fox", "owl"]


def test_wide_integers_relations_and_maps(tmp_path):
    frame = pl.DataFrame({"text": ["red"], "hash": pl.Series([2**100], dtype=pl.Int128)})
    assert read(frame).fields == [{"hash": str(2**100)}]
    frame.write_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet").texts == ["red"]
    relation = duckdb.sql("SELECT 'red' AS text, MAP {1: 'fox', 2: 'owl'} AS pages")
    assert read(relation).fields == [{"pages.1": "fox", "pages.2": "owl"}]
    assert read(relation, text_field="pages.2").texts == ["owl"]


@pytest.mark.parametrize("text", ["this and/or that, in a sentence of prose", "https://a.org has a page on the fox"])
def test_prose_with_a_slash_is_documents(text):
    assert read([text]).texts == [text]


def test_extra_header_rows_are_left_out_by_a_condition(save, tmp_path):
    path = save("survey.csv", 'StartDate,Q1\nStart Date,How was it?\n"{""Id"":1}","{""Id"":2}"\n2024-03-01,good soup\n')
    store = termchurn.run(path, text_field="Q1", where="StartDate LIKE '2%'", store=tmp_path / "store", workers=1)
    assert sorted(store.sql("SELECT word FROM words")["word"]) == ["good", "soup"]
