import datetime

import polars as pl
import pyarrow as pa
import pyarrow.feather
import pytest
import xlsxwriter
from readers.reading import read, refusal
from readers.samples import open_workbook, workbook


def arrow_stream():
    table, sink = pa.table({"text": ["red", "fox"], "n": [1, 2]}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table, 1)
    return sink.getvalue().to_pybytes()


def test_a_workbook_is_read_like_a_table(save):
    day = datetime.date(2024, 3, 1)
    sheets = {
        "March": {"B1": ["Survey"], "B3": ["id", "Text", "day"], "B4": [1, "red\nfox", day], "B6": [2.5, 1984]},
        "Notes": {"A1": ["about", "this"]},
        "Empty": {},
        "April": {"A1": ["text", "code"], "A2": ["owl", "007"]},
    }
    corpus = read(path := save("a.xlsx", workbook(sheets)))
    assert (corpus.texts, corpus.ids, corpus.lines) == (["red fox", "1984", "owl"], ["1", "2.5", None], [4, 6, 2])
    assert corpus.fields == [
        {"sheet": "March", "day": "2024-03-01"},
        {"sheet": "March"},
        {"sheet": "April", "code": "007"},
    ]
    assert len(corpus.rejects) == 1 and "'Notes'" in corpus.rejects[0][1]
    assert read(path, records="April").texts == ["owl"]
    assert refusal(path, text_field="texts").endswith("--text-field Text")
    assert read(save("a.ods", open_workbook([["id", "text"], ["1", "red fox"]]))).texts == ["red fox"]


@pytest.mark.parametrize(("number", "form"), [(-1e15, "dd/mm/yy"), (1e12, "[h]:mm")])
def test_a_number_that_is_no_date_is_named_and_can_be_skipped(save, number, form):
    with xlsxwriter.Workbook(path := save("a.xlsx", "")) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", "red", "fox"])
        sheet.write("B3", number, book.add_format({"num_format": form}))
    assert "row 3: in the sheet 'Sheet1', a number is too large" in refusal(path)
    assert read(path, on_error="skip").rejected_lines == [3]


def test_a_stray_cell_does_not_take_the_memory(save):
    assert "stray cell" in refusal(save("a.xlsx", workbook({"One": {"A1": ["text"], "XFD1048576": ["x"]}})))
    gap = '<table:table-cell table:number-columns-repeated="1000"/>'
    far = f'</text:p></table:table-cell>{gap}<table:table-cell office:value-type="string"><text:p>x'
    assert "1,002 columns" in refusal(save("a.ods", open_workbook([["text"], [far]])), limit=10_000)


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
