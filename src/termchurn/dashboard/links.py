"""The addresses that a page links to. Text goes in the query, where `..` and `/` mean nothing."""

import re
from typing import Any
from urllib.parse import quote_plus, urlencode

from starlette.requests import Request

from termchurn.corpus.search.refusals import may_lose_text
from termchurn.corpus.search.syntax import escaped, has_signs
from termchurn.dashboard.filters import Filters

# A form that fits becomes an address, which can be shared. By default, nginx passes on 4 kB of an answer's headers.
LONGEST_URL = 3000
_LONGEST_PASSAGE = 2500


class Links:
    """They stay on the request's run and slice, unless they are given another `run`, or other filters as `within`."""

    def __init__(self, request: Request) -> None:
        self._path, self._parameters = request.url.path, request.query_params.multi_items()
        self.run = request.query_params.get("run")
        self.filters = Filters.among(self._parameters)

    def url(self, path: str, /, within: Filters | None = None, **parameters: Any) -> str:
        return self._address(path, within, parameters)

    def here(self, within: Filters | None = None, **changes: Any) -> str:
        """This page, with some parameters changed. Another slice starts on its first page."""
        own: dict[str, Any] = {}
        for name, value in self.settings if within is not None else self._others:
            own.setdefault(name, []).append(value)
        return self._address(self._path, within, own | changes)

    def term(self, text: str, /, view: str = "", within: Filters | None = None, **parameters: Any) -> str:
        """The page of a word, phrase or passage."""
        return self.url(f"/search{view}", within, **self.sought(text, **parameters))

    @staticmethod
    def sought(text: str, /, **parameters: Any) -> dict[str, Any]:
        """The parameters that find this text, whatever signs it holds. A long passage is found by its start."""
        start = text[:_LONGEST_PASSAGE]
        while len(quote_plus(start)) > _LONGEST_PASSAGE:
            start = start[: len(start) * 9 // 10]
        if start != text:
            # Chinese has few spaces, so the last may be far back.
            start = re.sub(r" \S{0,40}$", "", start)
        # A pattern is refused for a symbol or a link that the store does not count, and a literal phrase is not.
        return {"q": start, "literal": has_signs(start) or may_lose_text(start), "cut": start != text} | parameters

    def hit(self, row: dict[str, Any], /, **parameters: Any) -> str:
        """The document of a row. Its id finds it in a later run too, and its number among those that share the id."""
        return self.url("/document", id=row["id"], doc=row.get("doc_id"), **parameters) + "#hit" * ("q" in parameters)

    @property
    def settings(self) -> list[tuple[str, str]]:
        """What the page keeps when its slice changes."""
        return [(name, value) for name, value in self._others if name != "page"]

    @property
    def _others(self) -> list[tuple[str, str]]:
        return [pair for pair in self._parameters if pair[1].strip() and pair not in self.filters.pairs]

    def _address(self, path: str, within: Filters | None, parameters: dict[str, Any]) -> str:
        filters = self.filters if within is None else within
        pairs = [*(parameters | {"run": parameters.get("run", self.run)}).items(), *filters.pairs]
        # A 0 is a value, and False is not.
        given = [(name, value) for name, value in pairs if value not in (None, "") and value is not False]
        query = urlencode([(name, "true" if value is True else value) for name, value in given], doseq=True)
        return f"{path}?{query}" if query else path


def token_pattern(name: str, unit: str = "word", pos: str = "") -> str:
    """The pattern for a row of `collocates`: a word, a lemma or a part of speech, with the `pos` that was asked."""
    if unit == "word" and not pos:
        return escaped(name)
    value = "(?i)" * (unit == "word") + re.escape(name).replace('"', '\\"')
    return f'[{unit}="{value}" & pos="{pos}"]' if pos else f'[{unit}="{value}"]'
