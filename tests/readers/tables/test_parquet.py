import datetime
import gzip
import resource

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from readers.reading import read, refusal

from termchurn.errors import TransientError
from termchurn.readers import InputFile, cut
from termchurn.settings import Settings


@pytest.fixture
def parquet(tmp_path):
    def write(columns, **options):
        pq.write_table(pa.table(columns), tmp_path / "a.parquet", **options)
        return tmp_path / "a.parquet"

    return write


@pytest.mark.parametrize(
    "kind", [pa.string(), pa.large_string(), pa.string_view(), pa.binary(), pa.dictionary(pa.int8(), pa.string())]
)
def test_every_kind_of_string_column(parquet, kind):
    columns = {"Text": pa.array(["red", None, "", "föx", "red"]).cast(kind), "id": [1, 2, 3, None, 5], "x": [[1]] * 5}
    corpus = read(parquet(columns, row_group_size=2))
    assert (corpus.texts, corpus.lines, corpus.ids) == (["red", "föx", "red"], [1, 4, 5], ["1", None, "5"])


def test_files_of_other_writers(tmp_path):
    frame = pl.DataFrame({"text": [f"word {number % 700}" for number in range(5000)]})
    frame.write_parquet(tmp_path / "a.parquet")
    duckdb.from_arrow(frame.to_arrow()).write_parquet(str(tmp_path / "b.parquet"))
    assert read(tmp_path, sizes=(999, 1 << 23)).texts == frame["text"].to_list() * 2


def test_lists_structs_and_maps(parquet):
    labels = pa.array([[("en", "hen")], None], pa.map_(pa.string(), pa.string()))
    path = parquet({"list": [["red fox", "red fox"], None], "a": [{"b": "x", "n": 1}, {"b": "y", "n": 2}], "m": labels})
    corpus = read(path, text_field=["list", "a.b", "m.en"], id_field="a.n", group_by="a.b")
    assert (corpus.texts, corpus.ids) == (["red fox|red fox|x|hen", "y"], ["1", "2"])
    assert corpus.fields == [{"a.b": "x"}, {"a.b": "y"}]
    assert "'a.b', 'a.n'" in refusal(path, text_field="a.c")
    assert "'list', 'a.b', 'a.n', 'm.en'" in refusal(path)


@pytest.mark.parametrize(
    ("dates", "day"),
    [
        (pa.array([datetime.date(2024, 3, 1), None]), "2024-03-01"),
        (pa.array([1709335800_000000001, None], pa.timestamp("ns")), "2024-03-01"),
        (pa.array([1709335800_000, None], pa.timestamp("ms", "+09:00")), "2024-03-02"),
    ],
)
def test_date_columns(parquet, dates, day):
    dated, undated = read(parquet({"text": ["a", "b"], "at": dates})).fields
    assert (dated["at"][:10], undated) == (day, {})


def test_bad_rows_are_refused_or_listed(parquet):
    path = parquet({"text": pa.array([b"red", b"caf\xe9", b"x" * 99, b"fox"]).view(pa.string())})
    assert "a.parquet, row 2" in refusal(path)
    corpus = read(path, on_error="skip", limit=50)
    assert (corpus.lines, corpus.rejected_lines) == ([1, 4], [2, 3])


def test_compressed_and_truncated_files(parquet, save):
    content = parquet({"text": ["red"]}).read_bytes()
    assert read(save("b.parquet.gz", gzip.compress(content))).texts == ["red"]
    assert read(save("c.gz.parquet", content)).texts == ["red"]
    assert "truncated" in refusal(save("d.parquet", content[:-9]))


def test_no_room_for_the_last_byte_is_not_taken_for_a_truncated_file(parquet, save):
    content = parquet({"text": ["red"]}).read_bytes()
    path = save("b.parquet.gz", gzip.compress(content))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(content) - 1, limits[1]))
    try:
        with pytest.raises(TransientError, match="TMPDIR"):
            read(path, on_error="skip")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_damage_to_any_byte_is_read_or_refused(parquet, save):
    content = parquet({"text": ["red", "fox"]}, compression="none", store_schema=False).read_bytes()
    refused = 0
    for at, byte in enumerate(content):
        path = save("b.parquet", content[:at] + bytes([byte ^ 2]) + content[at + 1 :])
        refused += bool(read(path, sizes=[99], on_error="skip").rejects)
    assert refused > 20


def test_a_page_over_the_limit_is_refused_before_it_is_inflated(parquet):
    path = parquet({"text": ["red", "a" * 140_000_000, "fox"]}, row_group_size=2, compression="zstd")
    corpus = read(path, sizes=[1], limit=1_000_000, on_error="skip")
    assert (corpus.lines, corpus.rejected_lines) == ([3], [1])
    assert "page" in corpus.rejects[0][1] and "2 rows" in corpus.rejects[0][1]


def test_a_page_is_refused_however_little_it_is_compressed(parquet):
    path = parquet({"text": ["a" * 700_000] * 200}, compression="snappy", use_dictionary=False, data_page_size=1 << 30)
    assert "smaller pages" in refusal(path, sizes=[1], limit=1_000_000)


def test_a_large_row_group_is_read_a_few_pages_at_a_time(parquet, monkeypatch):
    monkeypatch.setattr("termchurn.readers.tables.parquet._HARMLESS_BYTES", 4_000_000)
    texts = [f"{number:100000}" for number in range(300)] + ["a"] * 200_000
    path = str(parquet({"text": texts}, compression="zstd", use_dictionary=False, write_batch_size=1))
    before, sizes, held = pa.total_allocated_bytes(), [], []
    for piece in cut(InputFile(path, path, "parquet", 0), Settings(), 1 << 20, 10**6):
        sizes.append(len(piece.data))
        held.append(pa.total_allocated_bytes() - before)
    assert sum(sizes) > 30_000_000 and max(held) < 20_000_000


def test_pieces_follow_the_text_not_the_stored_size(parquet):
    path = str(parquet({"text": ["a" * 10_000] * 1000}))
    sizes = [len(piece.data) for piece in cut(InputFile(path, path, "parquet", 0), Settings(), 100_000, 10**6)]
    assert len(sizes) in (100, 101) and max(sizes) < 101_000
