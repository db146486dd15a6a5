import datetime
import decimal
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from readers.reading import read

RECORDS = [
    {
        "id": 1,
        "text": "red fox",
        "year": 1990,
        "score": 1.0,
        "open": True,
        "note": 'a "b"\n\\ é',
        "tags": ["a", None, "b"],
        "meta": {"site": {"name": "x"}, "gone": None},
        "people": [{"name": "Ana"}, {"name": "Bo"}],
        "grid": [[1], [2]],
        "html": "é" * 501,
    },
    {"id": 2, "text": "blue fox" * 500, "html": "short"},
]
FIELDS = [
    {
        "year": 1990,
        "score": 1.0,
        "open": True,
        "note": 'a "b"\n\\ é',
        "tags": ["a", "b"],
        "meta.site.name": "x",
        "people.name": ["Ana", "Bo"],
    },
    {"html": "short"},
]


@pytest.fixture(params=["jsonl", "parquet"])
def records(request, save, tmp_path):
    if request.param == "jsonl":
        return save("a.jsonl", "\n".join(map(json.dumps, RECORDS)))
    pq.write_table(pa.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    return tmp_path / "a.parquet"


def test_every_other_scalar_or_list_is_a_field(records):
    corpus = read(records)
    assert corpus.fields == FIELDS
    assert corpus.long_fields == {"html"}


def test_fields_can_be_chosen(records):
    corpus = read(records, fields="Year, meta.site")
    assert (corpus.fields, corpus.long_fields) == ([{"year": 1990, "meta.site.name": "x"}, {}], set())
    assert read(records, fields="none").fields == read(records, lean=True).fields == [None, None]


def test_nested_text_is_no_field(save):
    path = save("a.jsonl", '{"ID": {"a": 1}, "turns": [{"role": "user", "Content": "hi"}], "n": NaN, "s": "\\ud83d"}')
    assert read(path, text_field="turns.content").fields == [{"turns.role": ["user"], "s": "\ufffd"}]


def test_cells_are_strings_and_an_empty_one_is_left_out(save):
    path = save("a.csv", ',id,Text,code,note\n0,1,red fox,007,"a ""b"""\n1,2,owl,,NA\n')
    assert read(path).fields == [{"code": "007", "note": 'a "b"'}, {"note": "NA"}]


def test_gigaword_has_a_source_a_date_and_a_type(save):
    path = save("a.sgml", '<DOC id="AFP_ENG_19940512.0003" type="story">\n<TEXT>red fox</TEXT>\n</DOC>\n')
    assert read(path).fields == [{"source": "AFP_ENG", "date": "1994-05-12", "type": "story"}]


def test_no_parquet_column_costs_a_document(tmp_path):
    columns = {
        "text": ["red fox", "owl"],
        "day": pa.array([0, 10**8], pa.date32()),
        "at": pa.array([datetime.datetime(2020, 1, 2, 3, 4), None], pa.timestamp("ns")),
        "price": [decimal.Decimal("1.50"), None],
        "raw": [b"\xff\x00", None],
        "broken": pa.array([b"ok", b"\xff"]).view(pa.string()),
        "image": [random.Random(0).randbytes(2 << 20), b""],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    corpus = read(tmp_path / "a.parquet", limit=1000)
    assert corpus.fields == [{"day": "1970-01-01", "at": "2020-01-02T03:04:00", "price": 1.5, "broken": "ok"}, {}]
    assert corpus.long_fields == {"image"}
