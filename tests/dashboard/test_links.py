"""Every kind of link leads to something."""

from collections import deque
from urllib.parse import urlencode, urlsplit

import pytest
from compatibility import sample
from dashboard.mess import FOOTER
from dashboard.reading import figure, links_of, opened, parameters_of, text_of
from fastapi.testclient import TestClient

import termchurn
from termchurn.dashboard.app import PAGES, create_app

DEAD_ENDS = ["does not occur", "Nothing to show", "No hits", "never this near", "ends before this page", "Bad pattern"]
TOP_BAR = ["/", "/terms", "/trends", "/compare", "/map", "/duplicates", "/try", "/sql", "/api"]


def crawl(client, starts):
    """Follow one link of each kind, and give the paths that were reached.

    A kind is a page's path, and the path and parameters of a link on it. Each new slice must be counted, so links that
    choose one are followed no further.
    """
    waiting, seen, followed = deque(("", start) for start in starts), set(starts), set()
    while waiting:
        source, address = waiting.popleft()
        path, asked = urlsplit(address).path, parameters_of(address)
        if path.startswith("/api/"):
            assert len(client.get(address).raise_for_status().text.splitlines()) > (asked.get("output") == "csv")
            continue
        page = opened(client, address)
        assert not [end for end in DEAD_ENDS if end in text_of(page)], f"{source} leads to {address}"
        if path.startswith("/search"):
            assert figure(page, "Occurrences") > 0
        if path == "/document" and "q" in asked:
            assert 'id="hit"' in page, f"{source} leads to {address}"
        if source and ("run" in asked or any("." in name or name == "where" for name in asked)):
            continue
        # From the end, where the rare findings are.
        for _, target in reversed(links_of(page)):
            names = {name.partition(".")[0] for name in parameters_of(target)} - {"by", "literal", "across_breaks"}
            if target not in seen and (kind := (path, urlsplit(target).path, *sorted(names))) not in followed:
                followed.add(kind)
                seen.add(target)
                waiting.append((address, target))
    return {urlsplit(address).path for address in seen}


@pytest.mark.slow
def test_no_link_of_a_messy_store_is_a_dead_end(messy):
    tried = {"q": "the printers of unheard", "text": f"A zyzzyva colony broke my printer. {FOOTER}"}
    starts = ["/search?q=the+*", "/compare/slices?is.owner=Zo%C3%AB", f"/try?{urlencode(tried)}", *TOP_BAR]
    reached = crawl(messy, starts)
    pages = {route.path for module in PAGES for route in module.router.routes}
    assert pages - reached == {"/completions"}


@pytest.fixture(scope="module", params=["lean", "format 1"])
def bare(request, tmp_path_factory):
    """A client of a store with no text or fields, and the remedy that its pages must name."""
    folder = tmp_path_factory.mktemp("bare")
    if request.param == "lean":
        texts = termchurn.documents([f"{FOOTER} The cable {number % 3} is loose." for number in range(9)])
        path, remedy = termchurn.run(texts, store=folder, workers=1, lean=True, repeats=8).path, "without --lean"
    else:
        path, remedy = sample.unpack(1, folder).path, "without --lean"
    with TestClient(create_app(str(path)), base_url="http://localhost") as client:
        yield client, remedy


def test_a_store_with_no_text_shows_what_it_can_and_says_how_to_get_the_rest(bare):
    client, remedy = bare
    reached = crawl(client, ["/terms/repeats", "/duplicates", "/compare"])
    assert {"/search", "/search/hits", "/search/collocates"} <= reached
    assert not {"/document", "/duplicates/pair"} & reached
    hits = opened(client, "/search/hits?q=the")
    assert 'class="break"' in hits
    for page in (hits, opened(client, "/trends/spikes"), client.get("/document?doc=0").text):
        assert remedy in text_of(page)
