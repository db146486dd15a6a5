import json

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


@pytest.fixture
def dated(save):
    return lambda *values: save("a.jsonl", "\n".join(json.dumps({"text": "a", "at": value}) for value in values))


def test_plain_groups(dated):
    groups = read(dated("news ", 2024, 2024.0, True, None, ""), group_by="at").groups
    assert groups == ["news", "2024", "2024", "true", "(none)", "(none)"]


@pytest.mark.parametrize(
    ("unit", "group"), [("year", "2024"), ("month", "2024-03"), ("week", "2024-W09"), ("day", "2024-03-01")]
)
def test_dates_that_can_be_read_in_one_way(dated, unit, group):
    dates = ["2024-03-01", "2024-03-01T23:30:00-08:00", "2024/3/1 9:00", 20240301, "1-MAR-2024 15:01:01.79"]
    dates += ["March 1, 2024", "Fri, 01 Mar 2024 10:00:00 EST"]
    assert read(dated(*dates, None), group_by=f"at:{unit}").groups == [group] * len(dates) + ["(none)"]


def test_a_week_belongs_to_its_iso_year(dated):
    assert read(dated("2024-12-30", "2021-01-03"), group_by="at:week").groups == ["2025-W01", "2020-W53"]


@pytest.mark.parametrize(
    ("date", "spelling"),
    [
        ("01/03/2024", "%d/%m/%Y"),
        ("3/1/24", "%m/%d/%y"),
        ("01.03.2024", "%d.%m.%Y"),
        ("01-Mar-24", "%d-%b-%y"),
        (45352.5, "excel"),
        (1709251200, "unix"),
        (1709251200000, "unix-ms"),
    ],
)
def test_an_ambiguous_date_needs_its_format(dated, date, spelling):
    message = refusal(dated("2024-03-01", date), group_by="at:day")
    assert "line 2" in message and str(date) in message and "--date-format" in message
    assert read(dated(date), group_by="at:day", date_format=spelling).groups == ["2024-03-01"]


@pytest.mark.parametrize("date", ["2024-02-30", "March 2024", "2024", "soon"])
def test_no_day_is_made_up(dated, date):
    assert date in refusal(dated(date), group_by="at:day")


def test_text_files_group_by_where_they_are(save):
    path = save("sport/2024-03-01.txt", "a\nb")
    assert read(path, docs="line", group_by="folder").groups == ["sport", "sport"]
    assert read(path, group_by="file:month").groups == ["2024-03"]
    assert "file, folder or path" in refusal(path, group_by="author", on_error="skip")
