import math
import shutil
from urllib.parse import urlencode

import pytest
from dashboard.reading import opened, parameters_of
from dashboard.serving import GROUPS, MARKUP, dashboard
from playwright.sync_api import expect, sync_playwright

import termchurn

CHROMIUM = shutil.which("chromium")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"width": 360, "height": 720}

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="The browser tests need chromium on PATH.")]
expect.set_options(timeout=60_000)

# Each page, with text that it must show as it is.
PAGES = {
    "/": "<s>inbox",
    "/terms?" + urlencode({"contains": MARKUP}): MARKUP,
    "/terms/phrases": "credit card refund",
    "/terms/words": "<b>bold</b>",
    "/terms/repeats": "meant for you alone",
    "/search?" + urlencode({"q": MARKUP, "beside": "the"}): "<u>1-13</u>",
    "/search?q=unheard": "does not occur",
    "/search?q=router+unheard": "most about it",
    "/search/documents?" + urlencode({"q": MARKUP}): MARKUP,
    "/search/hits?q=of+the": "</script>",
    "/search/collocates?q=of+the&page=1": "of the",
    "/search/forms?q=<*": MARKUP,
    "/search/near?" + urlencode({"q": "of the", "word": MARKUP}): MARKUP,
    "/document?" + urlencode({"id": "<u>1-13</u>", "q": MARKUP}): GROUPS[1],
    "/trends?" + urlencode({"q": [MARKUP, "<b>unheard</b>"]}, doseq=True): "<b>unheard</b>",
    "/duplicates": "<u>",
    "/duplicates/pair?" + urlencode({"id": "<u>1-13</u>", "other_id": "<u>1-14</u>"}): MARKUP,
    "/map?" + urlencode({"q": MARKUP}): MARKUP,
    "/compare": GROUPS[0],
    "/compare/slices": GROUPS[0],
    "/compare/runs": "network outage",
    "/try?" + urlencode({"q": f"the {MARKUP}", "text": f"</textarea> {MARKUP} credit card"}): MARKUP,
    "/sql?" + urlencode({"query": 'SELECT id AS "<b>id</b>" FROM documents'}): "<b>id</b>",
    "/sql?" + urlencode({"query": f'SELECT "{MARKUP}"'}): MARKUP,
    "/api": "/api/refine",
}


@pytest.fixture(scope="module")
def window(client):
    """Its tabs share a cache, which spares them loading plotly.js again."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser.new_context(base_url=str(client.base_url))


@pytest.fixture
def page(window):
    """A tab that may log nothing, and ask no other server for anything."""
    complaints = []
    with window.new_page() as page:
        page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or complaints.append(sent.url))
        yield page
    assert complaints == []


def open_fully(page, path):
    page.goto(str(path))
    expect(page.locator("[data-waiting], [data-chart]:not(:has(svg))")).to_have_count(0)


def middle(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_every_page_shows_text_as_text_and_fits_a_phone(page):
    page.set_viewport_size(PHONE)
    for path, text in PAGES.items():
        open_fully(page, path)
        assert text in page.inner_text("main"), path
        assert page.locator("#page :is(img, script, b, i, u, s)").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE], ids=["desktop", "phone"])
def test_from_a_slice_to_a_search_to_a_document(page, size):
    page.set_viewport_size(size)
    page.goto("/terms")
    page.get_by_text("Choose a slice").click()
    page.get_by_label(GROUPS[0]).check()
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
    page.get_by_role("button", name="Apply").click()
    # It arrives by itself, once the slice is counted.
    expect(page.locator("td .term").first).to_be_visible()
    expect(page.locator(".slice")).to_contain_text("130 of 260 documents")
    assert parameters_of(page.url) == {"is.team": GROUPS[0]}

    page.get_by_role("searchbox", name="Search for").press_sequentially("credit c")
    expect(page.locator(".offers .syntax")).to_be_visible()
    page.get_by_role("link", name="credit card 130").click()
    page.get_by_role("link", name="Concordance").click()
    page.get_by_label("Sort by").select_option("left")
    page.get_by_label("A random sample of").fill("5")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".line")).to_have_count(5)
    before = page.locator(".line .before").all_inner_texts()
    assert before == sorted(before)
    page.locator(".line").first.click()
    expect(page.locator("#hit")).to_have_text("credit card")
    expect(page.locator("#hit")).to_be_in_viewport()
    expect(page.locator(".facts")).to_contain_text(GROUPS[0])
    assert parameters_of(page.url)["is.team"] == GROUPS[0]


def tab_to(page, target, most=80):
    """Press Tab until it has the focus, and give the number of presses."""
    for presses in range(1, most):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return presses
    raise AssertionError(f"{target} is over {most} presses away.")


def follow(page, target):
    tab_to(page, target)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("[data-waiting]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


@pytest.mark.parametrize("size", [{"width": 1280, "height": 800}, PHONE], ids=["desktop", "phone"])
def test_by_keyboard_from_a_slice_by_content_to_ranked_and_alike_documents(page, helpdesk, size):
    page.set_viewport_size(size)
    page.goto(str(helpdesk.base_url.join("/trends")))
    tab_to(page, page.get_by_text("Choose a slice"))
    page.keyboard.press("Enter")
    for label, pattern in (("Mentions", "refund"), ("Does not mention", "duplicate charge")):
        tab_to(page, page.get_by_label(label, exact=True))
        page.keyboard.type(pattern)
    page.keyboard.press("Enter")
    expect(page.locator(".slice")).to_contain_text("182 of 749 documents")

    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.type("broken scanners")
    page.keyboard.press("Enter")
    expect(page.locator(".ranked .line").first).to_contain_text("scanner, as it came broken")
    follow(page, page.locator(".ranked .line").first)
    first = page.inner_text("h1")
    follow(page, page.locator("#alike .line").first)
    assert page.inner_text("h1") != first
    expect(page.locator("#hit")).to_contain_text("refund for the scanner")


def test_by_keyboard_to_a_similar_word_and_to_a_words_verbs(page, helpdesk, annotated):
    page.set_viewport_size(PHONE)
    open_fully(page, helpdesk.base_url.join("/search?q=printer"))
    word = page.locator("#similar .term").first.inner_text()
    expect(page.locator("#similar .contexts").nth(1)).to_be_visible()
    follow(page, page.locator("#similar .term").first)
    expect(page.locator("h1")).to_have_text(word)

    opened(annotated, "/search?q=fox")
    open_fully(page, annotated.base_url.join("/search?q=fox"))
    follow(page, page.get_by_role("link", name="Verbs", exact=True))
    expect(page.locator("td .term")).to_have_text(["run"])


def test_the_download_and_the_next_hit_are_within_reach(page, demo_store):
    page.set_viewport_size(PHONE)
    with dashboard(demo_store.path) as demo:
        page.goto(str(demo.base_url.join("/terms")))
        assert tab_to(page, page.get_by_role("link", name="CSV")) < 30
        page.goto(str(demo.base_url.join("/document?id=1887_grover_cleveland_d&q=wool#hit")))
        expect(page.get_by_role("link", name="Next")).to_be_in_viewport()
        page.get_by_role("link", name="Next").click()
        expect(page.get_by_label("Hits")).to_contain_text("Hit 2 of")
        expect(page.locator("#hit")).to_be_in_viewport()
        # It must not ask a server that has stopped.
        page.goto("about:blank")


def test_a_point_of_a_trend_opens_its_hits(page, messy):
    open_fully(page, messy.base_url.join("/trends?q=printer&q=checkout"))
    expect(page.locator(".legendtext")).to_have_text(["printer", "checkout"])
    page.mouse.click(*middle(page.locator(".scatterlayer .trace:last-child .point").last))
    expect(page.locator(".filter")).to_contain_text("opened at:week: 2024-W12")
    expect(page.locator(".line")).to_have_count(14)


def test_group_names_stay_text_in_a_chart(page):
    open_fully(page, "/search?q=credit+card&by=team")
    expect(page.locator(".ytick")).to_have_text(GROUPS)
    page.mouse.move(*middle(page.locator(".barlayer .point").first))
    expect(page.locator(".hovertext")).to_contain_text(GROUPS[0])


def test_arabic_runs_from_right_to_left(page, messy):
    page.goto(str(messy.base_url.join("/search/hits?q=النفط")))
    before, match, after = (middle(page.locator(f".line {part}").first)[0] for part in (".before", "mark", ".after"))
    assert after < match < before


def test_a_marked_word_of_a_crowded_map_opens_itself_and_a_double_click_only_zooms_out(page, demo_store):
    with dashboard(demo_store.path) as demo:
        for target in (".scatterlayer .trace:last-child .point", ".annotation-text:text-is('slavery')"):
            open_fully(page, demo.base_url.join("/map?q=slavery"))
            page.mouse.click(*middle(page.locator(target)))
            expect(page.locator("h1")).to_have_text("slavery")

        open_fully(page, demo.base_url.join("/map"))
        x, y = middle(page.locator(".nsewdrag"))
        page.mouse.move(x - 200, y - 80)
        page.mouse.down()
        page.mouse.move(x, y + 80, steps=3)
        page.mouse.up()
        is_whole = "() => document.querySelector('.chart').layout.xaxis.autorange"
        page.wait_for_function(f"() => !({is_whole})()")
        centres = "dots => dots.map(dot => dot.getBoundingClientRect()).map(box => [box.x + 3, box.y + 3])"
        dots = page.locator(".scatterlayer .point").evaluate_all(centres)
        page.mouse.dblclick(*min(dots, key=lambda dot: math.dist(dot, (x, y))))
        # Timers fire in order, so any that would follow a click has now fired.
        page.evaluate("new Promise((resolve) => setTimeout(resolve, 500))")
        page.wait_for_function(is_whole)
        expect(page.locator("h1")).to_have_text("Map")


def test_no_label_of_the_map_lies_under_another(page):
    page.set_viewport_size(PHONE)
    open_fully(page, "/map?q=printer+cable+screen+driver")
    page.locator(".chart").scroll_into_view_if_needed()
    page.wait_for_function("""() => [...document.querySelectorAll(".annotation-text")].every((label) => {
        const { x, y, width, height } = label.getBoundingClientRect();
        const top = document.elementFromPoint(x + width / 2, y + height / 2);
        return !label.textContent.trim() || top.closest(".annotation") === label.closest(".annotation");
    })""")
    page.mouse.click(*middle(page.locator(".annotation-text:text-is('cable')")))
    expect(page.locator("h1")).to_have_text("cable")


def test_the_map_keeps_text_as_text_in_both_themes(page):
    open_fully(page, "/map?" + urlencode({"q": "<b>bold</b>"}))
    dot = page.locator(".scatterlayer .trace:last-child .point")
    expect(dot).to_have_css("fill", "rgb(31, 36, 38)")
    page.emulate_media(color_scheme="dark")
    expect(dot).to_have_css("fill", "rgb(233, 230, 222)")
    page.mouse.move(*middle(dot))
    expect(page.locator(".hovertext")).to_contain_text("<b>bold</b>")


def test_filters_and_pages_are_kept_in_the_address(page, ticket_store):
    page.goto("/terms")
    page.get_by_label("Length").select_option("2")
    page.get_by_label("Rank by").select_option("tf")
    page.get_by_label("Show stop words").check()
    page.get_by_role("button", name="Show").click()
    page.get_by_role("link", name="Next").click()
    page.get_by_role("spinbutton", name="Page").fill("3")
    page.keyboard.press("Enter")
    expected = ticket_store.top(2, "tf", limit=0, stop=True)["ngram"].to_list()
    expect(page.locator("td .term")).to_have_text(expected[100:150])
    assert parameters_of(page.url) == {"length": "2", "by": "tf", "stop": "true", "page": "3"}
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
    page.keyboard.type("passw")
    expect(page.locator(".completions a")).to_have_count(1)
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("password")

    page.goto("/sql")
    for key in ("Tab", "Enter", "Tab", "ControlOrMeta+a"):
        page.keyboard.press(key)
    page.keyboard.type("SELECT 6 * 7")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".result td")).to_have_text("42")
    assert parameters_of(page.url) == {"query": "SELECT 6 * 7"}


def test_a_query_and_a_text_of_any_length_both_stay(page):
    page.goto("/try")
    page.get_by_label("Query").fill("a of the attleboro")
    page.get_by_role("button", name="Refine").click()
    for copies in (1, 500):
        page.get_by_label("Text").fill(f"the password reset link of the modem{copies} is in a " * copies)
        page.get_by_role("button", name="Tag").click()
        expect(page.locator("td .term", has_text=f"modem{copies}").first).to_be_visible()
        expect(page.locator(".kept")).to_have_text("attleboro")
        assert ("text" in parameters_of(page.url)) == (copies == 1)
        assert ("too long for an address" in page.inner_text("main")) == (copies > 1)

    page.get_by_text("Choose a slice").click()
    page.get_by_label(GROUPS[0]).check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".slice")).to_contain_text("130 of 260 documents")
    expect(page.locator("td .term", has_text="modem500").first).to_be_visible()


def test_the_first_run_arrives_by_itself_and_leaves_the_search_box_alone(page, tmp_path):
    with dashboard(tmp_path / "my store") as empty:
        page.goto(str(empty.base_url))
        expect(page.locator("pre")).to_have_text(f"termchurn run FILES --store '{tmp_path}/my store'")
        page.fill("#find", "half typed")
        termchurn.run(termchurn.documents(["red fox, red fox"]), store=tmp_path / "my store", workers=1, phrases=False)
        expect(page.locator("h1")).to_have_text("Overview")
        expect(page.locator("#find")).to_have_value("half typed")
        expect(page.locator("main")).to_contain_text(
            "tf·idf is 0 for what every document has, and here there is only one"
        )
