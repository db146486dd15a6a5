"""The pages as a support lead and a linguist use them."""

import html
import re

import httpx
import pytest
from dashboard.helpdesk import CHINESE
from dashboard.reading import figure, link, links_of, opened, parameters_of, rows_of, text_of

from termchurn.dashboard.links import Links


def test_the_overview_shows_this_weeks_spike_and_keeps_another_choice(helpdesk):
    with httpx.Client(base_url=helpdesk.base_url, timeout=60, trust_env=False) as browser:
        spikes = opened(browser, "/").partition('id="spikes"')[2]
        assert "<bdi>created, by week</bdi>" in spikes
        assert text_of(rows_of(spikes)[0][0]) == "login loop"
        browser.get("/", params={"by": "closed:month"})
        assert "<bdi>closed, by month</bdi>" in browser.get("/").text
        assert 'value="closed:month" selected' in browser.get("/trends/spikes").text


def test_a_trend_says_that_its_hits_have_no_date(helpdesk):
    page = opened(helpdesk, "/trends?q=fax")
    assert "3 hits of “fax” are in documents that have no created" in text_of(page)
    assert "has no hits" not in page
    assert figure(opened(helpdesk, link(page, "3 hits")), "Occurrences") == 3


@pytest.mark.parametrize(
    ("query", "condition"),
    [
        ("mentions=refund&omits=duplicate+charge", "text LIKE '%refund%' AND text NOT LIKE '%duplicate%'"),
        ("mentions=print*&mentions=stops", "text LIKE '%printer%' AND text LIKE '%stops%'"),
        ("omits=refund&omits=it's&omits=stops", "NOT regexp_matches(text, 'refund|stops')"),
        ("is.product=(none)", "product IS NULL"),
        ("is.created=(none)", "created IS NULL"),
    ],
)
def test_the_picker_chooses_by_content_and_by_missing_values(helpdesk, helpdesk_store, query, condition):
    page = helpdesk.get(f"/trends?{query}").text
    assert f"{helpdesk_store.where(condition).document_count()} of 749 documents" in page
    assert all(f'name="{name}"' in page for name in parameters_of(f"?{query}"))
    assert 'name="is.product" value="(none)"' in page


def test_a_count_of_neighbours_or_collocates_opens_the_hits_that_were_counted(helpdesk):
    page = opened(helpdesk, "/search?q=my")
    counts = [(text, address) for text, address in links_of(page) if address.startswith("/search/near")]
    assert {"right" in parameters_of(address) for _, address in counts} == {True, False}
    for count, address in counts[:3] + counts[-3:]:
        near = opened(helpdesk, address)
        hits = [address for _, address in links_of(near) if re.match(r"/search/hits\?q=.*\+", address)]
        assert f"is near it {count} time" in near
        assert sum(figure(opened(helpdesk, address), "Occurrences") for address in hits) == int(count)


def test_a_word_has_its_similar_words_and_why(helpdesk, helpdesk_store):
    shown = rows_of(opened(helpdesk, "/search?q=printer").partition('id="similar"')[2])[0]
    best = helpdesk_store.similar("printer").row(0, named=True)
    assert list(map(text_of, shown[:2])) == [best["word"], ", ".join(best["shared"])]


def test_a_search_ranks_documents_and_a_document_leads_to_those_like_it(helpdesk, helpdesk_store):
    def ids(markup):
        return [parameters_of(address)["id"] for _, address in links_of(markup) if address.startswith("/document")]

    query = "silent fax machines"
    page = opened(helpdesk, "/search", q=query)
    assert ids(page) == helpdesk_store.find(query, limit=20)["id"].to_list()
    document = opened(helpdesk, next(address for _, address in links_of(page) if address.startswith("/document")))
    assert 'id="hit"' in document
    assert ids(document) == helpdesk_store.find(like=ids(page)[0], limit=5)["id"].to_list()
    ranked = opened(helpdesk, link(opened(helpdesk, "/search/hits?q=refund&is.product=home"), "Documents"))
    assert ids(ranked) == helpdesk_store.find("refund", limit=50, where="product = 'home'")["id"].to_list()


def test_a_comparison_opens_the_whole_trend_and_falls_back_on_the_rest(helpdesk):
    page = opened(helpdesk, "/compare/slices?at.created:month=2024-03&vs.mentions=unheard")
    assert "against all the rest" in page
    assert parameters_of(link(page, "login loop")) == {"q": "login loop", "by": "created:month"}


def test_a_wildcard_is_honoured_on_the_map_and_refused_among_the_terms(helpdesk):
    assert {"printer", "router"} <= dict(links_of(opened(helpdesk, "/map?q=print*+router"))).keys()
    terms = opened(helpdesk, "/terms?contains=print*")
    assert "printer" in opened(helpdesk, link(terms, "See what it matches"))


@pytest.mark.parametrize(
    "address",
    [
        "/trends?is.product=it's&from.created=2031-01-01",
        "/trends?from.created=soon&is.product=home",
        "/trends?where=tokens",
        "/trends?q=refund&by=created:fortnight",
        "/trends?mentions=a{",
        "/search?q=a{",
        "/terms?run=none",
    ],
)
def test_an_error_speaks_of_the_page(helpdesk, address):
    page = helpdesk.get(address).text
    [message] = re.findall(r'(?:class="problem[^>]*>|Nothing to show</strong>)(.*?)</(?:p|pre|div)>', page, re.DOTALL)
    assert not re.search(r'--\w|termchurn|\\|"product"|::', html.unescape(message))


def test_a_chinese_passage_is_shown_whole(helpdesk):
    assert 'class="lines flowing"' in opened(helpdesk, "/search/hits", q=CHINESE)
    assert f"Order {CHINESE * 9}" in text_of(opened(helpdesk, "/search", q=f"Order {CHINESE * 9}"))
    assert CHINESE * 7 in Links.sought(f"Order {CHINESE * 9}")["q"]


def test_every_call_of_the_api_page_fits_the_store(helpdesk):
    for address in re.findall(r"<pre>curl (?:&#39;)?(\S+?)(?:&#39;)?</pre>", opened(helpdesk, "/api")):
        if not re.search("/api/(diff|duplicates|keyness|spikes)", address):
            assert helpdesk.get(html.unescape(address)).json().get("rows"), address


def test_a_link_says_that_it_lacks_its_long_text(helpdesk):
    posted = helpdesk.post("/try", data={"q": "refund", "text": "broken printer " * 500})
    assert "broken printer " * 500 in posted.text
    assert parameters_of(str(posted.url))["q"] == "refund"
    assert "Paste that text again" in opened(helpdesk, posted.url)


def test_an_annotated_store_lists_collocates_by_part_of_speech(annotated):
    sketch = opened(annotated, "/search?q=fox").partition('id="parts-of-speech"')[2].partition("</section>")[0]
    texts = [text for text, _ in links_of(sketch)]
    assert texts == ["Adjectives", "quick", "2", "Nouns", "run", "1", "Verbs", "run", "2", "Adverbs"]
    for count, address in links_of(sketch):
        page = opened(annotated, address)
        assert not count.isdigit() or f"is near it {count} time" in page
