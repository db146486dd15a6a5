"""What the pages say, and that a finding's link opens just its evidence."""

import csv
import io
import re
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from dashboard.mess import CONTRACT, FOOTER, OWNERS
from dashboard.reading import figure, link, links_of, opened, parameters_of, rows_of, text_of
from dashboard.serving import AWKWARD_WORDS, GROUPS
from fastapi.testclient import TestClient

from termchurn.dashboard import marking
from termchurn.dashboard.app import create_app
from termchurn.dashboard.fields import fields_of
from termchurn.dashboard.filters import Filters


@pytest.fixture(scope="module")
def demo(demo_store):
    with TestClient(create_app(str(demo_store.path)), base_url="http://localhost") as client:
        yield client


@pytest.fixture(scope="module")
def types(messy_store):
    return fields_of(messy_store, None).types


@pytest.mark.parametrize(("q", "tf"), [("life, liberty", 13), ("peace, and", 75), ("peace and", 312), ("tariff*", 475)])
def test_a_search_keeps_its_punctuation_and_signs(demo, q, tf):
    page = opened(demo, "/search", q=q)
    assert figure(page, "Occurrences") == tf
    assert all(part in page for part in ('data-chart="trend"', "Collocates", 'class="line"'))
    assert ("Residual idf" in page) == (q == "peace and")


def test_a_repeat_opens_its_occurrences(demo):
    for _, passage, _, tf, *_ in rows_of(opened(demo, "/terms/repeats"))[:12]:
        [(_, address)] = links_of(passage)
        assert len(address) < 4000
        assert figure(opened(demo, address.replace("/search", "/search/hits")), "Occurrences") == int(text_of(tf))


def test_a_passage_that_no_address_holds_says_so(messy):
    [address] = [address for text, address in links_of(opened(messy, "/terms/repeats")) if text.startswith("clause0")]
    assert len(parameters_of(address)["q"]) < len(CONTRACT)
    assert "the hits of its first" in opened(messy, address)


def test_every_awkward_word_is_a_link_to_its_page(client):
    words = opened(client, "/terms/words")
    for word in AWKWARD_WORDS:
        page = opened(client, link(words, word))
        assert f"Neighbours of {word} " in text_of(page)
    near = next(address for _, address in links_of(page) if address.startswith("/search/near"))
    assert 'class="line"' in opened(client, near)


def test_a_search_with_no_hits_offers_what_has_some(messy, client):
    across = opened(messy, "/search", q="life liberty")
    assert [
        figure(opened(messy, address), "Occurrences") > 0 for text, address in links_of(across) if "hits" in text
    ] == [True]
    assert "printer" in dict(links_of(opened(messy, "/search", q="printr")))
    bad = text_of(opened(client, "/search", q="{{7*7}}"))
    assert "Bad pattern at character 1" in bad
    assert "With its signs read as plain text, it has" in bad
    assert "Outside this slice, it has 14 hits" in opened(messy, "/search?q=checkout&is.file=kept.jsonl")


@pytest.mark.parametrize(
    ("typed", "first"), [("Pri", "printer"), ("life, lib", "life, liberty"), ("zzz", None), ("a|", None), ("", None)]
)
def test_a_completion_has_the_hits_that_it_promises(messy, typed, first):
    found = messy.get("/completions", params={"q": typed}).json()
    assert [each["text"] for each in found[:1]] == [first] * bool(first)
    for each in found:
        assert figure(opened(messy, each["href"]), "Occurrences") == each["tf"]


@pytest.mark.parametrize(
    ("pairs", "condition"),
    [
        ([("is.owner", OWNERS[0]), ("is.owner", "Zoë")], "owner LIKE 'O%' OR owner = 'Zoë'"),
        ([("is.labels", "it's odd"), ("is.user.paid", "true")], "list_contains(labels, 'it''s odd') AND user.paid"),
        ([("from.user.stars", "1"), ("to.user.stars", "2"), ("is.owner", "")], "user.stars IN (1, 2)"),
        ([("from.opened at", "2024-01-03"), ("to.opened at", "2024-01-03")], "id[4] IN ('4', '5') AND id[5] = '<'"),
        (
            [("where", "tokens > 50 -- long"), ("where", "line < 9 OR line > 99")],
            "tokens > 50 AND line NOT BETWEEN 9 AND 99",
        ),
    ],
)
def test_filters_pick_the_documents_that_they_name(messy_store, types, pairs, condition):
    made = Filters.among(pairs).condition(types)
    assert list(messy_store.where(made).snapshot().doc_ids) == list(messy_store.where(condition).snapshot().doc_ids)


@pytest.mark.parametrize(
    "by", ["owner", "labels", "user.stars", "user.paid", *(f"opened at:{unit}" for unit in ("year", "month", "week"))]
)
def test_a_point_of_a_trend_has_just_its_hits(messy_store, types, by):
    for row in messy_store.trend("the", by=by).to_dicts() + messy_store.trend("twin|first", by=by).to_dicts()[-1:]:
        condition = Filters().at(by, row["bucket"]).condition(types)
        assert messy_store.count(row["pattern"], where=condition)["tf"][0] == row["tf"], row


@pytest.mark.parametrize(
    ("query", "cause"),
    [("is.colour=red", "Its fields are"), ("is.owner=nobody", "slice is empty"), ("from.user.stars=many", "many")],
)
def test_a_slice_that_fails_says_why_and_offers_all_documents(messy, query, cause):
    answer = messy.get(f"/terms?{query}")
    assert answer.status_code == 400
    assert cause in answer.text
    assert link(answer.text, "Open this page for all documents") == link(answer.text, "Terms") == "/terms"


def test_a_slice_shows_progress_and_twenty_clients_get_no_error(messy, messy_store):
    paths = ["/terms", "/", "/map", "/search?q=printer&", "/trends?q=printer&"] * 4
    addresses = [f"{path}{'' if '?' in path else '?'}from.user.stars=3" for path in paths]
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(messy.get, addresses))
    assert {answer.status_code for answer in answers} == {200}
    assert any("<progress" in answer.text for answer in answers)
    shown = [text_of(row[1]) for row in rows_of(opened(messy, addresses[0]))]
    assert shown == messy_store.top(limit=50, where="user.stars >= 3")["ngram"].to_list()


def test_a_link_from_another_site_runs_no_condition(messy):
    headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert "Read it, then go on" in messy.get("/search?q=the&where=error('ran')", headers=headers).text
    assert "Read it, then go on" in messy.get("/search?q=the&by=error('ran')", headers=headers).text
    assert "Occurrences" in messy.get("/search/hits?q=the&is.file=kept.jsonl", headers=headers).text


def test_each_count_of_a_comparison_opens_that_side(messy, client):
    for server, address in (
        (messy, "/compare/slices?is.file=new.jsonl&by=tf"),
        (messy, "/compare/slices?is.owner=Zo%C3%AB&is.file=kept.jsonl&vs.is.file=new.jsonl&by=tf"),
        (client, "/compare?by=tf"),
    ):
        cells = next(row[2:4] for row in rows_of(opened(server, address)) if links_of(row[3]))
        for [(count, hits)] in map(links_of, cells):
            assert figure(opened(server, hits), "Occurrences") == int(count)


def test_a_finding_of_any_length_has_its_chart_by_group(client):
    assert "by=team" in links_of(rows_of(opened(client, "/compare"))[0][1])[0][1]
    for q in ("card", "this message and any files with it are meant"):
        assert GROUPS[0] in text_of(opened(client, "/search", q=q, by="team"))


def test_what_fell_opens_in_the_run_that_has_it(messy, messy_store):
    [(phrase, address)] = links_of(rows_of(opened(messy, "/compare/runs?direction=falling"))[0][1])
    assert "fax" in phrase
    assert parameters_of(address)["run"] == messy_store.runs()["run_id"][1]
    assert figure(opened(messy, address), "Occurrences") == 30


def test_where_files_were_only_added_the_added_counts_are_shown(client):
    page = opened(client, "/compare/runs?direction=rising&fragments=true")
    assert "what was added" in page
    assert ["network outage", "0", "60"] in [list(map(text_of, row[1:4])) for row in rows_of(page)]
    for _, _, _, _, old_rate, added_rate, *_ in rows_of(opened(client, "/compare/runs?direction=falling")):
        assert float(text_of(added_rate)) <= float(text_of(old_rate))


@pytest.mark.parametrize(
    ("address", "question"),
    [
        ("/terms?length=1&by=ridf", lambda store: store.top(1, limit=0)),
        ("/terms?contains=Tariff&stop=true", lambda store: store.top(contains="tariff", stop=True, limit=0)),
        ("/terms?contains=war&whole=true", lambda store: store.top(contains="war", whole=True, limit=0)),
        ("/terms/phrases?contains=the", lambda store: store.phrases(contains="the", limit=0)),
        ("/terms/words", lambda store: store.entropy(specific=True, limit=0)),
        ("/search/collocates?q=war", lambda store: store.collocates("war", limit=0)),
        ("/search/forms?q=pro*", lambda store: store.count("pro*", forms=True, limit=0)),
    ],
)
def test_a_long_list_has_a_total_and_a_last_page(demo, demo_store, address, question):
    total, page = len(question(demo_store)), opened(demo, address)
    assert f"Rows 1–50 of {total:,}" in page
    assert page.index('rel="next"') < page.index("<table")
    assert f"–{total:,} of {total:,}" in opened(demo, link(page, f"{-(-total // 50):,}"))


def test_a_download_of_a_very_long_list_says_which_rows_it_has(demo):
    total = figure(first := opened(demo, "/search/hits?q=the"), "Occurrences")
    last = opened(demo, link(first, f"{-(-total // 50):,}"))
    assert f"Download rows 100,001–{total:,} as" in last
    assert parameters_of(link(last, "CSV"))["offset"] == "100000"


def test_a_download_stays_in_its_slice(messy):
    page = opened(messy, "/search/hits?q=the&is.file=new.jsonl")
    rows = list(csv.DictReader(io.StringIO(messy.get(link(page, "CSV")).text)))
    assert len(rows) == figure(page, "Occurrences")


def test_a_hit_is_marked_in_its_document_whatever_comes_before_it(messy):
    hits = opened(messy, "/search/hits", q="東京 {0,3} needs", across_breaks=True)
    page = opened(messy, next(address for _, address in links_of(hits) if address.startswith("/document")))
    assert 'İstanbul <mark id="hit">東京 😀 needs</mark> a' in page
    assert "opened at" in page


def test_a_document_is_found_by_its_id_when_its_number_has_changed(messy):
    page = opened(messy, "/document", id="twin", doc=0)
    assert "IBM" in page
    assert "Other documents have this id too" in page


def test_a_long_document_is_shown_around_its_hit(demo, monkeypatch):
    monkeypatch.setattr(marking, "SHOWN_CHARACTERS", 400)
    page = opened(demo, "/document", id="1887_grover_cleveland_d", q="wool")
    assert '<mark id="hit">wool</mark>' in page
    for way in ("Earlier text", "Later text"):
        assert opened(demo, link(page, way)) != page


def test_two_duplicates_are_marked_where_they_differ(messy):
    pairs = [address for text, address in links_of(opened(messy, "/duplicates")) if text == "Side by side"]
    marked = [re.findall("<mark>(.*?)</mark>", opened(messy, address)) for address in pairs]
    assert sorted(marked) == [["First.", ". Second, changed."], ["أيضا"]]


def test_a_spike_opens_its_hits_in_its_period(messy):
    spikes = opened(messy, "/").partition('id="spikes"')[2]
    phrase, count, _, examples, *_ = rows_of(spikes)[0]
    assert all("doc=" in link and "<mark" in opened(messy, link) for _, link in links_of(examples))
    assert text_of(phrase) == "error 503 at checkout"
    assert figure(opened(messy, links_of(count)[0][1]), "Documents") == int(text_of(count)) == 14


def test_try_it_rewrites_a_query_and_finds_overlap(messy, messy_store):
    page = opened(messy, "/try", q="the printers", text=f"A zyzzyva wrote. {FOOTER}")
    assert " ".join(messy_store.rewrite("the printers", syntax="lucene").split()) in text_of(page)
    assert figure(page, "Covered") == len(FOOTER.split())
    assert not [text for text, _ in links_of(page) if "zyzzyva" in text]


def test_a_text_that_is_too_long_is_kept_and_the_page_says_so(messy):
    page = messy.post("/try", data={"q": "printer", "text": "ab " * 50_000}).raise_for_status().text
    assert all(part in page for part in ("150,000 characters", "ab " * 50_000, 'class="kept"'))


def test_two_words_are_told_apart(demo):
    assert "tariff is more specific than and" in text_of(opened(demo, "/search?q=and&beside=tariff"))


def test_the_map_names_the_words_that_it_lacks(demo):
    assert "Not on the map: “zzz” does not occur" in text_of(opened(demo, "/map?q=slavery+zzz"))


def test_the_tabs_of_terms_keep_the_filter(demo):
    phrases = link(opened(demo, "/terms?contains=bank&length=2"), "Phrases")
    assert parameters_of(phrases) == {"contains": "bank", "length": "2"}


def test_a_run_that_is_gone_leads_to_the_newest(client):
    page = client.get("/terms?length=2&run=19990101-000000-000").text
    assert link(page, "Open this page in the newest run") == "/terms?length=2"
    assert not [address for _, address in links_of(page) if "run=" in address]


def test_a_query_is_downloaded_from_the_run_that_was_shown(client, ticket_store):
    assert f'action="/sql?run={ticket_store.runs()["run_id"][0]}"' in opened(client, "/sql", query="SELECT 1")


def test_the_api_page_has_a_call_for_each_route_that_can_be_pasted(client):
    page = opened(client, "/api")
    calls = [text_of(call.replace("\\\n", "")) for call in re.findall("<pre>(.*?)</pre>", page, re.DOTALL)]
    assert len(calls) == len(client.get("/api/openapi.json").json()["paths"])
    assert all(part in text_of(page) for part in ("Bearer", 'default "tfidf"'))
    for call in calls:
        if re.search(r"/api/(top|tag|sql|search)\b", call):
            done = subprocess.run([*shlex.split(call), "--noproxy", "*"], capture_output=True, check=True)
            assert done.stdout.startswith(b'{"rows":'), call
