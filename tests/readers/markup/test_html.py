import pytest
from readers.reading import read
from readers.samples import warc_record


def test_a_page_is_its_visible_text(save):
    assert read(save("a.html", "<script>var tracker</script><p>wild <b>yeast</b>")).texts == ["wild yeast"]
    page = '<meta charset="windows-1251"><title>Чай &amp; c</title><style>\np {}\n</style><p>red<p>fox'
    corpus = read(save("a.htm", page.encode("cp1251")), docs="paragraph")
    assert (corpus.texts, corpus.fields[0], corpus.fields[2]["title"]) == (
        ["Чай & c", "red", "fox"],
        {"title": "Чай & c"},
        "Чай & c",
    )


def test_xhtml_may_close_a_tag_at_once(save):
    corpus = read(save("a.xhtml", '<html><head><title/><script src="a.js"/></head><body><p>red fox</p></body></html>'))
    assert (corpus.texts, corpus.fields) == (["red fox"], [{}])


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "don’t cœur"),
        ("gb2312", "gb18030", "朱镕基𠀀"),
        ("windows-874", "cp874", "ชา"),
        ("x-sjis", "cp932", "①お茶"),
        ("iso-2022-kr", "iso2022_kr", "차"),
    ],
)
def test_character_sets_are_read_as_browsers_and_mailers_read_them(save, label, codec, text):
    header, body = f"Content-Type: text/html; charset={label}\r\n\r\n".encode(), text.encode(codec)
    files = {
        "a.html": f"<meta charset={label}>".encode() + body,
        "a.eml": header + body,
        "a.warc": warc_record("response", b"HTTP/1.1 200 OK\r\n" + header + body, WARC_Target_URI="http://a.org"),
    }
    assert [read(save(name, content)).texts for name, content in files.items()] == [[text]] * 3


def test_a_byte_that_the_declared_character_set_lacks_is_replaced(save):
    assert read(save("a.html", b"<meta charset=latin1>caf\xe9 \x81")).texts == ["café \ufffd"]


@pytest.mark.parametrize(
    "hidden",
    [
        "<div hidden>no<div>no</div>no</div>",
        '<span style="color: red; DISPLAY : none !important">no</span>',
        '<div style="visibility:hidden">no</div>',
        "<noscript><div>no</noscript>",
        "<ruby><rp>(</rp><rt>no</rt></ruby>",
        "<dialog>no</dialog><datalist><option>no</datalist><video>no</video>",
        "<svg><title>no</title><desc>no</desc><style>no</style></svg>",
        "<math><semantics><annotation>no</annotation></semantics></math>",
        "<embed hidden><input hidden>",
    ],
)
def test_hidden_elements_are_left_out(save, hidden):
    corpus = read(save("a.html", f"<div>red {hidden} fox</div>"))
    assert (corpus.texts, corpus.fields) == (["red fox"], [{}])


@pytest.mark.parametrize(
    "page",
    [
        '<body style="display:none">red<p>fox',
        '<p hidden="until-found">red<p aria-hidden="true">fox',
        '<p style="display:none;display:block">red<dialog open>fox</dialog>',
        "<p hidden><x-a>no<p>red<p>fox",
        "<ul><li hidden><span>no<ul><li>no</ul><li>red<li>fox</ul>",
        "red</p>fox",
        "red</br>fox",
        "<p>red</p></body></html>fox",
        "<svg><text>red</text><text>fox</text></svg>",
    ],
)
def test_what_a_browser_shows_is_kept(save, page):
    assert read(save("a.html", page)).texts == ["red|fox"]


def test_a_page_that_shows_nothing_is_listed(save):
    assert read(save("a.html", "<script>render()</script>")).rejects == [(1, "the file shows no text.")]


def test_markup_that_nests_too_deep_costs_only_its_record():
    corpus = read(iter(["<div>" * 10_001 + "deep", "<p>red"]), markup="html", on_error="skip")
    assert (corpus.texts, corpus.rejected_lines) == (["red"], [1])


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>red <template><p>unseen</p>unseen</template>fox", "red fox"),
        ("<p>red <TEMPLATE id=a><template><p>unseen</template><p>unseen</TEMPLATE >fox", "red fox"),
        ("<div>red <template></div>unseen<div>unseen</template>fox</div>", "red fox"),
        ("<table><tr><td>red <template><tr><td>unseen</template>fox</table>", "red fox"),
        ("<head><template><p>unseen</template></head>red </template>fox", "red fox"),
        ("<p hidden><template><p>unseen</p></template>unseen</p>red fox", "red fox"),
        ("<p>red<dialog><p>unseen</p></dialog>fox", "red|fox"),
        ("<p><b>red<ul hidden><li><p>unseen</ul>fox", "red|fox"),
        ("<p>red<aside style='display: none'><p>unseen</p></aside>fox", "red|fox"),
    ],
)
def test_tags_in_what_is_hidden_close_nothing_around_it(save, html, text):
    assert read(save("a.html", html)).texts == [text]
