import pytest
from readers.reading import read, refusal

from termchurn.inputs import decoding, streams
from termchurn.readers import sections

OTTER = '<doc id="{}" title="Otter">\nfresh water\n</doc>\n'
TEI = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY fox "red fox">]>
<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="a1"><teiHeader><title>Header</title></teiHeader>
<body><l>first line</l><l>second <hi>li</hi>ne<lb/>&fox; &eacute;t\xe9</l></body></TEI>"""


@pytest.mark.parametrize("records", ["doc", None])
def test_elements_with_no_root(save, records):
    corpus = read(save("wiki_00", OTTER.format(1) + OTTER.format(2)), records=records)
    assert (corpus.texts, corpus.ids, corpus.lines) == (["fresh water"] * 2, ["1", "2"], [1, 4])
    assert corpus.fields == [{"title": "Otter"}] * 2


def test_elements_do_not_join_their_words(save):
    path = save("a.xml", TEI.encode("latin-1"))
    assert read(path).texts == ["Header|first line|second line red fox été"]
    corpus = read(path, ignore_element="teiHeader")
    assert (corpus.texts, corpus.ids) == (["first line|second line red fox été"], ["a1"])
    assert read(save("a.xml", "<s><w>red</w><w>fox</w></s>")).texts == ["red fox"]
    assert read(save("a.xml", "<p>see <svg><text>this</text></svg> here</p>")).texts == ["see|this|here"]


def test_tei_keeps_its_words_whole_and_as_the_source_has_them(save):
    line = 'trans-\n <lb break="no"/>port <choice><sic>teh</sic><corr>the</corr></choice> <persName>Ana</persName>’s'
    assert read(save("a.xml", f"<p>{line}</p>")).texts == ["transport teh Ana’s"]
    line = 'a <choice><corr>hen</corr></choice> <name>Ana</name><name>Bo</name> <q break="no">owl</q>'
    assert read(save("a.xml", f"<p>{line}</p>")).texts == ["a hen Ana Bo owl"]


def test_flags_may_name_a_namespace(save):
    path = save("a.xml", "<item><text>red</text><dc:identifier>7</dc:identifier><dc:date>2024-03-01</dc:date></item>")
    corpus = read(path, id_field="dc:identifier", group_by="dc:date:month", lean=True)
    assert (corpus.ids, corpus.fields) == (["7"], [{"dc:date": "2024-03-01"}])


def test_children_are_the_text_or_fields(save):
    page = "<page><id>7</id><tag>a</tag><tag>b</tag>"
    page += "<revision><by>Ana</by><text>red <![CDATA[</page>]]></text></revision></page>"
    path = save("a.xml", f"<wiki><!-- <page> -->{page}</wiki>")
    corpus = read(path, records="page")
    assert (corpus.texts, corpus.ids) == (["red </page>"], ["7"])
    assert corpus.fields == [{"tag": ["a", "b"], "revision.by": "Ana"}]
    assert read(path, records="page", text_field="tag").fields[0]["revision.by"] == "Ana"


@pytest.mark.parametrize("is_small", [False, True])
def test_empty_and_nested_records(save, monkeypatch, is_small):
    if is_small:
        monkeypatch.setattr(sections, "REACH", 12)
        monkeypatch.setattr(streams, "BLOCK_BYTES", 5)
        monkeypatch.setattr(decoding, "BLOCK_BYTES", 30)
        monkeypatch.setattr(decoding, "START_BYTES", 30)
    rows = (
        '<row Body="a > b/" />\n<!-- a long <row> in a comment -->\n<row Body="c"><row Body="no"/><row></row></row>\n'
    )
    path = save("a.xml", f"<posts>{rows * 20}</posts>")
    assert read(path, records="row", text_field="Body").texts == ["a > b/", "c"] * 20


def test_sgml(save):
    story = "<REUTERS NEWID=5><TEXT>&#2;<TITLE>AT&T up</TITLE><BODY>1 < 2<P>red</BODY></TEXT></REUTERS>\n"
    corpus = read(save("a.sgm", '<!DOCTYPE lewis SYSTEM "lewis.dtd">\n' + story * 2))
    assert (corpus.texts, corpus.fields) == (["AT&T up|1 < 2|red"] * 2, [{"newid": "5"}] * 2)


@pytest.mark.parametrize(
    ("content", "records", "cause"),
    [
        ("<all><doc>red</doc><doc>fo", "doc", "has no </doc>"),
        ("<all><doc>red</doc>", "doc", "never closed"),
        ("<all><doc>red</doc></all>", "dok", "'all', 'doc'"),
        ("<doc>red</doc><note>fox</note>", None, "outside any <doc>"),
        ("<doc>red</doc><!-- <doc>fox</doc>", None, "outside any <doc>"),
        ("red fox", None, "not XML"),
    ],
)
def test_nothing_is_lost_unsaid(save, content, records, cause):
    assert cause in refusal(save("a.xml", content), records=records)


def test_a_large_element_is_skipped_alone(save):
    path = save("a.xml", f"<all><p>red</p>\n<p>{'x' * 200}</p><p>fox</p></all>")
    corpus = read(path, records="p", limit=400, on_error="skip")
    assert (corpus.texts, corpus.rejected_lines) == (["red", "fox"], [2])
    assert "--records" in refusal(path, limit=400)


def test_entities_neither_swell_nor_read_files(save):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    assert "expand" in refusal(save("a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{levels}]><a>&e9;</a>'))
    other = save("other.dat", "private")
    assert read(save("a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other}">]><a>red &e;</a>')).texts == ["red"]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (
            "<article><p>red fox runs</p><svg><style>a{}</style><text>Figure 1</text></svg></article>",
            "red fox runs|Figure 1",
        ),
        ("<a><body><para>red</para></body><link><text>fox</text></link></a>", "red|fox"),
        ("<a><body>red <text>fox</text></body></a>", "red fox"),
        ("<TEI><teiHeader><p>no</p></teiHeader><text><p>red</p></text></TEI>", "red"),
        ("<p><alternatives><tex-math>no</tex-math><mml:math>x</mml:math></alternatives></p>", "x"),
        ("<a n=1><title>Q&A <i>now</i></title><body><![CDATA[<b>]]> &eacute;</body></a>", "Q&A now|<b> é"),
    ],
)
def test_what_the_text_is_by_default(save, content, text):
    assert read(save("a.nxml", content)).texts == [text]


RSS = """<rss><channel><title>Feed</title>
<item><title>One</title><guid>g1</guid><description>red</description><category>pets</category>
<content:encoded><![CDATA[<p>red <b>fox</b></p>]]></content:encoded></item>
<item><title>Two</title><link>u2</link><description>&lt;p&gt;owl</description></item></channel></rss>"""
ATOM = """<feed><title>Feed</title>
<entry><id>g1</id><title>One</title><summary>red</summary><content type="html">red &lt;b>fox&lt;/b></content></entry>
<entry><id>u2</id><title>Two</title><summary>owl</summary></entry></feed>"""


@pytest.mark.parametrize("feed", [RSS, ATOM])
def test_each_item_of_a_feed_is_a_document(save, feed):
    corpus = read(save("feed", feed))
    assert (corpus.texts, corpus.ids) == (["One|red fox", "Two|owl"], ["g1", "u2"])


def test_each_page_of_a_dump_is_a_document(save):
    page = "<page><title>{0}</title><id>7</id><revision><text>{0} fox</text></revision></page>"
    path = save("a.xml", f"<mediawiki><siteinfo>no</siteinfo>{page.format('red')}{page.format('old')}</mediawiki>")
    assert read(path).texts == ["red fox", "old fox"]


@pytest.mark.parametrize(
    ("root", "name"), [("tickets", "ticket"), ("stories", "story"), ("table", "row"), ("export", "case")]
)
def test_a_list_of_records_is_not_taken_for_one(save, root, name):
    path = save("a.xml", f"<{root}>" + f"<{name}><body>red</body></{name}>" * 2 + f"</{root}>")
    assert refusal(path).endswith(f"--records {name}")
    assert (read(path, records=name).texts, read(path, records=root).texts) == (["red"] * 2, ["red|red"])


def test_words_in_an_attribute_are_suggested(save):
    path = save("a.xml", '<posts><row Id="1" Body="red fox runs"/></posts>')
    assert refusal(path, records="row").endswith("--text-field body")


def test_an_entity_may_use_another(save):
    entities = """<!-- <!ENTITY b "no"> --><!ENTITY a '&b; "fox"'><!ENTITY b "<i>red</i>"><!ENTITY b "no">"""
    assert read(save("a.xml", f"<!DOCTYPE p [{entities}]><p>&a; &eacute;</p>")).texts == ['red "fox" é']


def test_the_label_of_a_figure_is_not_taken_for_the_text(save):
    path = save("a.xml", "<doc><body>red fox runs</body><figure><text>Figure 1</text></figure></doc>")
    assert read(path).texts == ["red fox runs|Figure 1"]
