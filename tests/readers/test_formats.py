import datetime
import gzip
import random
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.feather
import pytest
import xlsxwriter
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from readers.reading import read, refusal
from readers.samples import open_workbook, pdf, tarred, warc_record, word_document, workbook, zipped

from termchurn.errors import InputError
from termchurn.formats import FORMATS
from termchurn.readers import reader

MAILBOX = b"""From ana@a.org Fri Mar  1 09:11:00 2024
Message-ID: <1@a.org>
From: Ana <ana@a.org>
To: bo@b.org, "Cy, Jr" <cy@b.org>
Subject: =?utf-8?q?Caf=C3=A9?=
Date: Fri, 1 Mar 2024 09:11:00 +0100
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

caf=E9 at the pi=
er
--inner
Content-Type: text/html

<p>the same again</p>
--inner--
--outer
Content-Type: text/plain
Content-Disposition: attachment; filename=a.txt

attached
--outer--

From bo@b.org Fri Mar  1 09:12:00 2024
From: bo@b.org
Date: never
Content-Type: text/html

<style>p {}</style><p>yes</p>

From here on
>From there
"""
ROLLING = """WEBVTT
Language: en

NOTE not spoken

intro
00:01.000 --> 00:02.000 align:start
<v Ana>the<00:00:01.100><c> night</c><00:00:01.200><c> train</c>

00:02.000 --> 00:02.010
the night train

00:02.010 --> 00:03.000
the night train
leaves at&nbsp;ten

00:03.000 --> 00:04.000
leaves at ten
1984
"""
SUBRIP = "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>No.</i>\n\n2\n00:00:03,000 --> 00:00:04,000\nNo.\n"


def token(number, form):
    return "\t".join([number, form, "lemma", *"_" * 7]) + "\n"


def sentence(name, *tokens):
    return f"# sent_id = {name}\n# text = other\n" + "".join(token(*pair.split(" ", 1)) for pair in tokens) + "\n"


TREEBANK = (
    "# newdoc id = a\n# genre = blog\n"
    + sentence("a1", "1-2 du", "1 de", "2 le", "3 pain", "3.1 elided")
    + sentence("a2", "1 10 000")
    + "# newdoc id = b\n"
    + sentence("b1", "1 #", "2 vin")
)
WET = [warc_record("warcinfo", b"software: x")] + [
    warc_record("conversion", b"red fox", WARC_Target_URI=f"http://a.org/{n}", WARC_Block_Digest="sha1:X")
    for n in "123"
]


def arrow_stream():
    table, sink = pa.table({"text": ["red", "fox"], "n": [1, 2]}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table, 1)
    return sink.getvalue().to_pybytes()


def test_each_format_is_declared_and_documented():
    manual = (Path(__file__).parents[2] / "docs/formats.md").read_text()
    for name in FORMATS.keys() - {"_strings"}:
        assert reader(name).cut and reader(name).parse
        assert callable(reader(name).cut) and callable(reader(name).parse)
        assert all(f"`.{extension}`" in manual for extension in FORMATS[name].extensions)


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


def test_a_crawled_page_with_a_byte_order_mark(save):
    page = b"HTTP/1.1 200 OK\r\n\r\n" + "<p>red fox".encode("utf-16")
    assert read(save("a.warc", warc_record("response", page, WARC_Target_URI="http://a.org"))).texts == ["red fox"]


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


def test_a_word_document(save):
    def fill(document):
        document.core_properties.author = "Ana"
        paragraph = document.add_paragraph("wild ")
        paragraph.add_run("ye").bold = True
        space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
        paragraph._p.append(parse_xml(f"<w:ins {space}><w:r><w:t>ast</w:t></w:r></w:ins>"))
        paragraph._p.append(parse_xml(f"<w:del {space}><w:r><w:delText>gone</w:delText></w:r></w:del>"))
        paragraph.add_run(" unseen").font.hidden = True
        paragraph.add_run("s").font.hidden = False
        left, right = document.add_table(1, 2).rows[0].cells
        left.text, right.text = "red\tfox", "owl"
        document.sections[0].header.paragraphs[0].text = "running head"
        notes = f"<w:footnotes {space}><w:footnote><w:p><w:r><w:t>a note</w:t></w:r></w:p></w:footnote></w:footnotes>"
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode())
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)

    corpus = read(path := save("a.docx", word_document(fill)))
    assert (corpus.texts, corpus.fields[0]["author"]) == (["wild yeasts|red fox|owl|a note"], "Ana")
    assert read(path, docs="paragraph").texts == ["wild yeasts", "red fox", "owl", "a note"]
    assert read(str(save("~$a.docx", "locked").with_name("*.docx"))).texts == corpus.texts
    assert "--format" in refusal(save("a.bin", path.read_bytes()))


def test_a_pdf_is_its_text_layer(save):
    corpus = read(save("report", pdf(["the trans-", "port budget"], ["page two"])))
    assert corpus.texts == ["the trans- port budget|page two"]
    assert corpus.fields == [{"title": "Budget", "date": "2024-03-01", "pages": 2}]
    assert "no text layer" in refusal(save("scan.pdf", pdf([])))
    assert "2 of the PDF's 3 pages" in read(save("part.pdf", pdf(["cover"], [], []))).rejects[0][1]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r", b" \n"])
def test_mail(save, line_end):
    corpus = read(save("Inbox", MAILBOX.replace(b"\n", line_end).replace(b"\n \n", b"\n\n")))
    assert corpus.texts == ["café at the pier", "yes|From here on From there"]
    assert (corpus.ids, corpus.lines) == (["1@a.org", None], [1, 30])
    first = {
        "subject": "Café",
        "from": "ana@a.org",
        "to": ["bo@b.org", "cy@b.org"],
        "date": "2024-03-01T09:11:00+01:00",
    }
    assert corpus.fields == [first, {"from": "bo@b.org"}]
    message = save("a.eml", MAILBOX.partition(b"\n")[2].partition(b"\nFrom bo")[0])
    assert read(message, text_field=["subject", "text"]).texts == ["Café|café at the pier"]
    assert "no e-mail" in refusal(save("a.mbox", "just some words"))


@pytest.mark.parametrize(
    ("kind", "parts", "text"),
    [
        ("mixed", ["text/plain\n\nbefore", "image/png\n\nPNG", "text/plain\n\nafter"], "before|after"),
        ("mixed", ["text/html\n\n<p>body", "text/plain\n\nfooter"], "body|footer"),
        ("mixed", ["text/plain\n\nbody", "text/plain; name=a.txt\n\nfile"], "body"),
        ("mixed", ["image/png\n\nPNG", "text/plain; name=a.txt\n\nbody"], "body"),
        ("mixed", ["text/plain\n\nbody", "text/plain; charset=x-unknown\n\nfooter"], "body|footer"),
        ("related", ["text/html\n\nbody", "text/html\n\nresource"], "body"),
        ("alternative", ["text/plain\n\n ", "text/html\n\n<p>body"], "body"),
        ("mixed", ["text/plain; format=flowed; delsp=yes\n\ntrans \nport  \nfares\n-- \nBo"], "transport fares -- Bo"),
    ],
)
def test_a_body_is_all_that_a_mail_reader_shows(save, kind, parts, text):
    inner = "".join(f"--x\nContent-Type: {part}\n" for part in parts)
    corpus = read(save("a.eml", f"From: josé@b.org\nContent-Type: multipart/{kind}; boundary=x\n\n{inner}--x--\n"))
    assert (corpus.texts, corpus.fields) == ([text], [{"from": "josé@b.org"}])


def test_wet(save):
    corpus = read(save("a.warc.wet.gz", b"".join(map(gzip.compress, WET))))
    assert corpus.texts == ["red fox"] * 3
    assert corpus.fields[2] == {"url": "http://a.org/3", "date": "2024-03-01T09:00:00Z"}


@pytest.mark.parametrize("missing", [6, 12, 30, 100])
def test_a_warc_file_that_is_cut_short(save, missing):
    corpus = read(save("a.wet", b"".join(WET)[:-missing]), on_error="skip")
    assert (corpus.texts, corpus.rejected_lines) == (["red fox"] * 2, [4])


def test_warc(save):
    def response(status, headers, body):
        return warc_record(
            "response", f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body, WARC_Target_URI="http://a.org"
        )

    records = [
        warc_record("request", b"GET / HTTP/1.1\r\n\r\n", WARC_Target_URI="http://a.org"),
        response("200 OK", "Content-Type: text/html; charset=latin-1", b"<script>no</script><p>caf\xe9"),
        response("200 OK", "Content-Type: text/plain\r\nContent-Encoding: gzip", gzip.compress(b"red fox")),
        response("404 Gone", "Content-Type: text/html", b"not found"),
        response("200 OK", "Content-Type: image/png", b"\x89PNG"),
        response("200 OK", "Content-Type: text/plain", b"x" * 999),
    ]
    corpus = read(save("a.warc", b"".join(records)), limit=500, on_error="skip")
    assert (corpus.texts, corpus.lines, corpus.rejected_lines) == (["café", "red fox"], [2, 3], [6, 1])
    assert "WARC-Target-URI" in refusal(save("a.warc", warc_record("response", b"HTTP/1.1 200 OK\r\n\r\n")))


def test_subtitles_are_the_spoken_words_once(save):
    corpus = read(save("a.vtt", ROLLING))
    assert (corpus.texts, corpus.fields) == (
        ["the night train leaves at ten 1984"],
        [{"language": "en", "speakers": ["Ana"]}],
    )
    assert read(save("a.srt", SUBRIP.replace("\n", " \r\n")), docs="line").texts == ["No.", "No."]
    assert "malformed" in refusal(save("a.srt", SUBRIP + "\n3\n00:05 -> 00:06\nlost\n"))


def test_only_markup_is_dropped_from_a_cue(save):
    cue = r"<v Ana>if x<y and y>2<br>then\NC:\New</v><v.loud Bo Ek><ruby>漢<rt>kan</rt></ruby>"
    corpus = read(save("a.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n{cue}\n"))
    assert (corpus.texts, corpus.fields) == ([r"if x<y and y>2 then C:\New 漢"], [{"speakers": ["Ana", "Bo Ek"]}])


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


SAMPLES = {
    "xlsx": lambda: workbook({"One": {"A1": ["text"], "A2": ["red fox"]}}),
    "ods": lambda: open_workbook([["text"], ["red fox"]]),
    "docx": lambda: word_document(lambda document: document.add_paragraph("red fox")),
    "pdf": lambda: pdf(["red fox"]),
    "mbox": lambda: MAILBOX,
    "wet": lambda: b"".join(WET),
    "vtt": ROLLING.encode,
    "srt": SUBRIP.encode,
    "conllu": TREEBANK.encode,
    "arrow": arrow_stream,
    "xml": lambda: b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "x">]><a b="c"><p>red &e;</p><![CDATA[fox]]></a>',
    "zip": lambda: zipped({"a.txt": "red fox", "b.sgml": "<DOC><TEXT>owl</TEXT></DOC>"}),
    "tar": lambda: tarred({"a.txt": "red fox"})[:2048],
}


@pytest.mark.parametrize("extension", SAMPLES)
def test_damage_gives_a_message_and_can_be_skipped(save, extension):
    whole, chance = SAMPLES[extension](), random.Random(1)
    assert read(save(f"a.{extension}", whole)).texts
    assert not read(save(f"a.{extension}", b""), on_error="skip").texts
    for _ in range(20):
        at = chance.randrange(len(whole))
        rest = chance.choice([b"", chance.randbytes(2) + whole[at + 2 :]])
        path = save(f"a.{extension}", whole[:at] + rest)
        skipped = read(path, sizes=[1 << 20], on_error="skip")
        try:
            assert read(path, sizes=[1 << 20]) == skipped
        except InputError:
            assert skipped.rejects


@pytest.mark.parametrize("extension", SAMPLES)
def test_every_format_holds_the_document_limit(save, extension):
    corpus = read(save(f"a.{extension}", SAMPLES[extension]()), limit=2, on_error="skip")
    assert not corpus.texts and "over the limit" in str(corpus.rejects)
