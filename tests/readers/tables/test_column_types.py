import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from readers.reading import read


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
