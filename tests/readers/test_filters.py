import json
import zipfile

import pytest
from readers.reading import read, refusal


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>red <b>f</b>ox</p><p>jumps<br>high</p>", "red fox|jumps|high"),
        ("<title>T</title><style>p {}</style>a<script>if (a<b) x</script> b<!-- c --> <a href='u'>d</a>", "T|a b d"),
        ("<table><tr><td>red</td><td>fox</td></tr></table>", "red|fox"),
        ("<td>red</td><td>fox</td>", "red|fox"),
        ("red<img src=x>fox", "red fox"),
        ("AT&amp;T caf&eacute; 1 < 2 &lt;p&gt;", "AT&T café 1 < 2 <p>"),
        ("&amp;lt; stays for the tokeniser to decode once", "&amp;lt; stays for the tokeniser to decode once"),
        ("<div>" * 3000 + "deep", "deep"),
    ],
    ids=lambda value: "",
)
def test_html(html, text):
    corpus = read(iter([html]), markup="html")
    assert (corpus.texts, corpus.tagged) == ([text], 0)


def test_documents_with_closing_tags_are_counted():
    assert read(iter(["<p>a</p><p>b</p>", "a </s>", "1 </ 2", "", "<unk></x></DIV>"])).tagged == 2


@pytest.mark.parametrize(
    ("text", "keywords", "left"),
    [
        ("red\r\nSent from my phone\r\nfox", {"ignore": "^Sent from.*phone$"}, "red|fox"),
        ("red 12 fox\n-- \nAnn\nLee", {"ignore": [r"\d+", r"(?s)^-- $.*"]}, "red|fox"),
        ("red fox", {"ignore": "z*"}, "red fox"),
        ("<p>red</p><p>Sent <i>by</i> Ann</p><p>fox</p>", {"ignore": "^Sent by.*", "markup": "html"}, "red|fox"),
    ],
)
def test_ignored_matches_become_breaks(text, keywords, left):
    assert read(iter([text]), **keywords).texts == [left]


@pytest.mark.parametrize(
    ("name", "content", "fields"),
    [
        ("a.html", "<title>Key SECRET-123</title>", {"title": "Key"}),
        ("a.eml", "Subject: Key\n SECRET-123 here\nTo: a7@b.org\n\nred", {"subject": "Key here", "to": ["a7@b.org"]}),
        ("a.xml", "<a><id>SECRET-1</id><by>Ana SECRET-1</by><p>red</p></a>", {"by": "Ana"}),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\n<v SECRET-1>red", {"speakers": []}),
        ("a.csv", "text,Subject,day\nred,SECRET-1,2024-03-01\n", {"day": "2024-03-01"}),
    ],
)
def test_fields_that_come_from_the_text_lose_what_is_ignored(save, name, content, fields):
    corpus = read(save(name, content), ignore=["SECRET-[0-9]+", r"\d+"])
    assert corpus.fields == [fields] and "SECRET" not in str(corpus)


def test_ids_and_messages_lose_what_is_ignored(save):
    path = save("a.jsonl", '{"title": "Key SECRET-1", "text": "red"}\n"SECRET-2"\n')
    corpus = read(path, ignore="SECRET-[0-9]+", id_field="title", on_error="skip")
    assert (corpus.ids, corpus.rejected_lines) == (["Key"], [2]) and "SECRET" not in str(corpus)
    assert "SECRET" not in refusal(path, ignore="SECRET-[0-9]+")


@pytest.mark.parametrize("pattern", [r"\d+", r"\S*\d\S*"])
def test_prose_in_any_field_loses_what_is_ignored_but_dates_and_labels_stay(save, pattern):
    dates = {"at": "2024-03-01 09:00:00Z", "day": "01/03/2024", "sent": "Fri, 1 Mar 2024"}
    labels = {"stars": "4", "price": 1.5, "term": "Q3", "url": "https://a.org/2024"}
    prose = {"note": "Ask 555 now", "more": {"cc": ["room 12", "B2"]}}
    path = save("a.jsonl", json.dumps({"text": "red"} | dates | labels | prose))
    assert read(path, ignore=pattern).fields == [dates | labels | {"note": "Ask now", "more.cc": ["room", "B2"]}]


def test_the_path_of_a_member_stays_as_that_of_a_file_does(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("v1/a 2.csv", "text,note\nred,room 12\n")
    fields = {"member": "v1/a 2.csv", "file": "a 2.csv", "folder": "v1", "note": "room"}
    assert read(tmp_path / "a.zip", ignore=r"\d+").fields == [fields]
