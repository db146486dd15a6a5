import polars as pl
import pyarrow as pa
import pyarrow.feather
from readers.reading import read


def arrow_stream():
    table, sink = pa.table({"text": ["red", "fox"], "n": [1, 2]}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table, 1)
    return sink.getvalue().to_pybytes()


def test_arrow_files_and_streams(save):
    corpus = read(save("data-00000.arrow", arrow_stream()))
    assert (corpus.texts, corpus.fields) == (["red", "fox"], [{"n": 1}, {"n": 2}])
    table = pa.table({"text": pa.array(["red", "x" * 99, "red"]).dictionary_encode()})
    pyarrow.feather.write_feather(table, path := save("a.feather", ""))
    corpus = read(path, limit=50, on_error="skip")
    assert (corpus.texts, corpus.rejected_lines) == (["red", "red"], [2])


def test_categories_as_polars_writes_them(save):
    kinds = {"text": pl.Categorical, "tags": pl.List(pl.Categorical)}
    pl.DataFrame({"text": ["red"], "tags": [["a", "b"]]}, kinds).write_ipc(path := save("a.arrow", ""))
    corpus = read(path)
    assert (corpus.texts, corpus.fields) == (["red"], [{"tags": ["a", "b"]}])
    lists = pa.DictionaryArray.from_arrays([0], pa.array([["a", "b"]]))
    pyarrow.feather.write_feather(pa.table({"text": ["red"], "tags": lists}), path)
    assert read(path).fields == corpus.fields
