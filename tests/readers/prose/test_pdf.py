import pytest
from readers.reading import read, refusal
from readers.samples import pdf


def test_a_pdf_is_its_text_layer(save):
    corpus = read(save("report", pdf(["the trans-", "port budget"], ["page two"])))
    assert corpus.texts == ["the trans- port budget|page two"]
    assert corpus.fields == [{"title": "Budget", "date": "2024-03-01", "pages": 2}]
    assert "no text layer" in refusal(save("scan.pdf", pdf([])))


def test_each_scanned_page_has_a_row(save):
    picture = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    corpus = read(save("a.pdf", pdf(["one"], [], ["three"], ["four"], ["stamp 5"], drawn=picture)))
    assert (corpus.texts, corpus.rejected_lines) == (["one|three|four|stamp 5"], [2, 5])


@pytest.mark.parametrize("has_form", [True, False])
def test_what_was_typed_into_a_form_counts(save, has_form):
    annotations = [
        "/Subtype/Widget/FT/Tx/T(why)/V(red fox)",
        "/Subtype/Widget/FT/Tx/T(secret)/V(hidden)/F 2",
        "/Subtype/Widget/FT/Btn/T(agree)/V/Yes",
        "/Subtype/FreeText/Contents(grey wolf)",
        "/Subtype/Text/Contents(a comment)",
    ]
    corpus = read(save("a.pdf", pdf(["Reason"], annotations=annotations, has_form=has_form)))
    assert (corpus.texts, corpus.rejects) == (
        ["Reason red fox grey wolf"],
        [(1, "the comments on page 1 are not read.")],
    )
