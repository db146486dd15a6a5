import shutil
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from dashboard.serving import AWKWARD_WORDS, GROUPS, MARKUP
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="The browser tests need chromium on PATH.")
expect.set_options(timeout=30_000)

# Each page, with text that it must show as it is.
PAGES = {
    "/": "<s>inbox",
    "/terms?" + urlencode({"contains": MARKUP}): MARKUP,
    "/terms/phrases": "credit card refund",
    "/terms/words": "<b>bold</b>",
    "/terms/repeats": "meant for you alone",
    "/word?" + urlencode({"q": MARKUP, "beside": "the"}): "<u>1-13</u>",
    "/word?q=unheard": "no such word",
    "/phrase?q=credit+card": "credit card refund",
    "/phrase?q=card+credit": "does not occur",
    "/concordance?q=of+the": "</script>",
    "/map?" + urlencode({"q": MARKUP}): MARKUP,
    "/compare": GROUPS[0],
    "/compare/runs": "network outage",
    "/compare/runs?direction=rising&numbers=true&fragments=true": "network outage",
    "/try?" + urlencode({"q": f"the {MARKUP}", "text": f"</textarea> {MARKUP} credit card"}): MARKUP,
    "/sql?" + urlencode({"query": 'SELECT id AS "<b>id</b>" FROM documents'}): "<b>id</b>",
    "/sql?" + urlencode({"query": f'FROM "{MARKUP}"'}): "does not exist",
    "/api": "/api/refine",
}


@pytest.fixture(scope="module")
def window(client):
    """Its tabs share a cache, which spares them loading plotly.js again."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser.new_context(base_url=str(client.base_url))


@pytest.fixture
def page(window, client):
    """A tab that may log nothing, and ask no other server for anything."""
    address, complaints = str(client.base_url), []
    with window.new_page() as page:
        page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: request.url.startswith(address) or complaints.append(request.url))
        yield page
    assert complaints == []


def open_fully(page, path):
    page.goto(path)
    expect(page.locator("[data-lines], [data-chart]:not(:has(svg))")).to_have_count(0)


def state(page):
    return {name: value for name, [value] in parse_qs(urlsplit(page.url).query).items()}


def test_every_page_shows_text_as_text_and_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 720})
    for path, text in PAGES.items():
        open_fully(page, path)
        assert text in page.inner_text("main"), path
        assert page.locator("main :is(img, script, b, i, u, s)").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path


def test_every_awkward_word_is_a_link_to_its_page(page, client):
    page.goto("/terms/words")
    links = dict(page.locator("a.term").evaluate_all("links => links.map(link => [link.textContent, link.href])"))
    for word in AWKWARD_WORDS:
        html = client.get(links[word]).text
        heading = "html => new DOMParser().parseFromString(html, 'text/html').querySelector('.kind + h1').textContent"
        assert "Neighbours of" in html
        assert page.evaluate(heading, html[html.index("<main") :]) == word


def test_the_map_hovers_and_clicks_in_both_themes(page):
    open_fully(page, "/map?" + urlencode({"q": "<b>bold</b>"}))
    expect(page.locator(".annotation-text").last).to_have_text("<b>bold</b>")
    dot = page.locator(".scatterlayer .trace:last-child .point")
    expect(dot).to_have_css("fill", "rgb(31, 36, 38)")
    page.emulate_media(color_scheme="dark")
    expect(dot).to_have_css("fill", "rgb(233, 230, 222)")
    dot.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("<b>bold</b>")
    dot.click(force=True)
    expect(page.locator("h1")).to_have_text("<b>bold</b>")
    expect(page.locator(".annotation-text")).to_have_text("<b>bold</b>")


def test_group_names_stay_text_in_a_chart(page):
    open_fully(page, "/phrase?q=credit+card")
    expect(page.locator(".ytick")).to_have_text(GROUPS)
    page.locator(".barlayer .point").first.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text(GROUPS[0])
    page.get_by_text("As a table").click()
    page.get_by_role("link", name=GROUPS[1]).click()
    expect(page.locator("td .term").first).to_contain_text("password")


def test_filters_and_pages_are_kept_in_the_address(page, ticket_store):
    page.goto("/terms")
    page.get_by_label("Length").select_option("2")
    page.get_by_label("Rank by").select_option("tf")
    page.get_by_label("Show stop words").check()
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="Next").click()
    expected = ticket_store.top(2, "tf", limit=0, stop=True)["ngram"].to_list()
    expect(page.locator("td .term")).to_have_text(expected[50:100])
    assert state(page) == {"length": "2", "by": "tf", "stop": "true", "page": "2"}
    expect(page.get_by_label("Show stop words")).to_be_checked()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + len(expected)


def test_links_stay_on_an_earlier_run(page, ticket_store):
    earlier = ticket_store.runs()["run_id"][1]
    page.goto("/")
    page.get_by_title(earlier).click()
    page.get_by_role("link", name="Terms").click()
    expect(page.locator("footer")).to_contain_text(f"{earlier} · 200 documents")
    page.get_by_role("link", name="Follow the newest run").click()
    expect(page.locator("footer")).to_contain_text("260 documents")


def test_the_keyboard_is_enough(page):
    page.goto("/try")
    page.keyboard.press("/")
    page.keyboard.type("card credit\n")
    expect(page.locator("h1")).to_have_text("card credit")

    page.goto("/sql")
    for key in ("Tab", "Enter", "Tab", "ControlOrMeta+a"):
        page.keyboard.press(key)
    page.keyboard.type("SELECT 6 * 7")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".result td")).to_have_text("42")
    assert state(page) == {"query": "SELECT 6 * 7"}


def test_a_query_is_refined_and_a_text_of_any_length_tagged(page):
    page.goto("/try")
    page.get_by_label("Query").fill("a of the attleboro")
    page.get_by_role("button", name="Refine").click()
    expect(page.locator(".kept")).to_have_text("attleboro")
    for copies in (1, 500):
        page.get_by_label("Text").fill(f"the password reset link of the modem{copies} is in a " * copies)
        page.get_by_role("button", name="Tag").click()
        expect(page.get_by_role("link", name=f"modem{copies}", exact=True)).to_be_visible()
        assert ("text" in state(page)) == (copies == 1)
