import datetime

import pytest
import xlsxwriter
from readers.reading import read, refusal
from readers.samples import open_workbook, workbook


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


def test_formulas_hidden_sheets_and_number_formats(save):
    with xlsxwriter.Workbook(path := save("a.xlsx", "")) as book:
        shown, hidden, very_hidden = (book.add_worksheet() for _ in range(3))
        shown.write_row("A1", ["text", "zip"])
        shown.write_formula("A2", '="r"&"ed"', value="red")
        shown.write("B2", 2134, book.add_format({"num_format": "00000"}))
        shown.write_formula("A3", '="f"&"ox"', value="")
        for sheet, word in (hidden, "owl"), (very_hidden, "hen"):
            sheet.write_column("A1", ["text", word])
        hidden.hide()
        very_hidden.very_hidden()
    corpus = read(path)
    assert (corpus.texts, corpus.fields[0]["zip"], corpus.rejected_lines) == (["red", "owl"], "2134", [3, 1])
    assert "no saved value" in corpus.rejects[0][1] and "very hidden" in corpus.rejects[1][1]
    assert read(path, records="Sheet3").texts == ["hen"]


def test_a_workbook_of_today_under_the_old_extension(save):
    assert read(save("a.xls", workbook({"One": {"A1": ["text"], "A2": ["red"]}}))).texts == ["red"]
    assert "--format" in refusal(save("a.xls", "<html><table><tr><td>text</table>"))
