"""Pages as a visitor gets them, without a browser."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

from running import wait_until


def opened(client, address, **parameters):
    """The page's `main`, once nothing on it waits."""

    def ready():
        text = client.get(address, params=parameters or None).raise_for_status().text
        return "data-waiting" not in text and text

    page = wait_until(ready, 120)
    return page[page.index("<main") : page.index("</main>")]


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def links_of(markup):
    """(text, address) of each."""
    found = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', markup, re.DOTALL)
    return [(text_of(text), html.unescape(address)) for address, text in found]


def link(markup, text):
    return next(address for own, address in links_of(markup) if own == text)


def parameters_of(address):
    return dict(parse_qsl(urlsplit(address).query))


def figure(markup, label):
    return int(re.search(rf"<dt>{label}</dt><dd>([\d,]+)", markup)[1].replace(",", ""))


def rows_of(markup):
    """The cells of each row of its tables, as markup."""
    rows = [re.findall(r"<td[^>]*>(.*?)</td>", row, re.DOTALL) for row in markup.split("<tr")[1:]]
    return [cells for cells in rows if len(cells) > 2]
