import gzip

import pytest
from readers.reading import read, refusal

STORY = """<DOC id="AFP_ENG_19940512.0003" type="story" >
<HEADLINE>
Harbour reopens
</HEADLINE>
<DATELINE>
PARIS, May 12 (AFP)
</DATELINE>
<TEXT>
<P>
New
York _ AT&amp;T or AT&AMP;T
</P>
<P>
&lt;P&gt; a_b &amp;lt;
</P>
</TEXT>
</DOC>
"""
BARE = '<DOC id="AFE19940601.0001" type="advis">\n<TEXT>\nbare text\n</TEXT>\n</DOC>\n'
EMPTY = '<DOC id="AFP_ENG_19940512.0003" type="other">\n<TEXT>\n</TEXT>\n</DOC>\n'


@pytest.mark.parametrize("name", ["afp_eng_199405.gz", "afe199405.gz"])
def test_headline_and_text_count(save, any_blocks, name):
    corpus = read(save(name, gzip.compress((STORY + EMPTY + BARE + BARE).encode())).parent)
    assert corpus.texts == ["Harbour reopens|New York -- AT&T or AT&T|<P> a_b &amp;lt;", "bare text", "bare text"]
    assert corpus.ids == ["AFP_ENG_19940512.0003", "AFE19940601.0001", "AFE19940601.0001"]
    assert corpus.lines == [1, 22, 27]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("source", ["AFP_ENG", "AFE"]),
        ("type", ["story", "advis"]),
        ("date", ["1994-05-12", "1994-06-01"]),
        ("date", ["1994-05-12", "1994-06-01"]),
    ],
)
def test_fields(save, field, values):
    assert [found.get(field, "(none)") for found in read(save("afp_eng_199405", STORY + BARE)).fields] == values


@pytest.mark.parametrize(
    "bad", [BARE[:-7], BARE.replace("</TEXT>", ""), BARE.replace("TEXT", "BODY"), "stray\n", BARE.replace("bare", "é")]
)
def test_a_bad_element_is_refused_or_listed(save, bad):
    path = save("afp_eng_199405", (BARE + bad + BARE).encode("cp1252"))
    assert "line 6" in refusal(path)
    corpus = read(path, on_error="skip")
    assert (corpus.texts, corpus.rejected_lines) == (["bare text"] * 2, [6])
