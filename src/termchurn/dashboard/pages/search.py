"""The page of any word, phrase, passage or pattern, with its views, and the search box's completions."""

from dataclasses import dataclass
from itertools import chain
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response

from termchurn.corpus.search.syntax import WIDEST_GAP, escaped, has_signs
from termchurn.corpus.shards.annotations import POS_TAGS
from termchurn.dashboard.filters import Filters
from termchurn.dashboard.links import Links, token_pattern
from termchurn.dashboard.listings import Listing, listed, paged, slowly
from termchurn.dashboard.pages.trends import trend_of
from termchurn.dashboard.parameters import BLANK_IS_NONE, PAGE_ROWS, Page, Typed, declared
from termchurn.dashboard.rendering import OtherPage, render
from termchurn.dashboard.scope import SECONDS_TO_OPEN, Scope, Searched
from termchurn.dashboard.word_profiles import histograms, profiles
from termchurn.store import Store

router = APIRouter()

CONTEXT_TOKENS = 14
COMPLETIONS = 8
RANKED_DOCUMENTS = 20
# Shared among the places of a collocate.
NEAR_LINES = 100
NEAR_WORDS = 3
# The parts of speech that a word's page lists the collocates of.
OPEN_CLASSES = {"ADJ": "Adjectives", "NOUN": "Nouns", "VERB": "Verbs", "ADV": "Adverbs"}
WORDS_THAT_BEGIN = "SELECT word FROM words WHERE starts_with(word, ?) ORDER BY tf DESC, word LIMIT 200"

Window = Annotated[int, Query(ge=0, le=int(declared("collocates", "left").mark.most))]
Order: Any = declared("search", "sort").kind
Unit: Any = declared("collocates", "unit").kind
PartOfSpeech = Annotated[str, Query(pattern="^[A-Z]*$")]
Association: Any = declared("collocates", "by").kind


@dataclass(frozen=True)
class Search:
    """`segments` are the words of a plain phrase, between its breaks. A pattern has none.

    A passage `is_cut` if its link could hold only its start.
    """

    q: str
    flags: dict[str, Any]
    segments: list[list[str]]
    counts: dict[str, Any]
    is_cut: bool

    @property
    def tokens(self) -> list[str]:
        return [token for segment in self.segments for token in segment]

    @property
    def pattern(self) -> str:
        """For use within a longer one."""
        return " | ".join(escaped(" ".join(segment)) for segment in self.segments) or self.q


def _search(
    request: Request,
    scope: Searched,
    q: Typed = "",
    literal: bool = False,
    across_breaks: bool = False,
    cut: bool = False,
) -> Search:
    flags = {"literal": literal, "across_breaks": across_breaks}
    counted = listed(scope.store, "count", [q], **flags) if q.strip() else Listing()
    if not (counted.rows and counted.rows[0]["tf"]):
        offered = _alternatives(Links(request), scope, q, flags)
        ranked = _ranked(scope, q, literal, RANKED_DOCUMENTS) if counted.rows else Listing()
        raise OtherPage(
            "search_nothing", q=q, flags=flags, problem=counted.problem, notes=counted.notes, ranked=ranked, **offered
        )
    segments = [] if has_signs(q) and not literal else scope.whole.apply(Store.tokenize, q)
    if segments and scope.has_word_pieces:
        segments = [q.split()]
    return Search(q, flags, segments, counted.rows[0], cut)


Found = Annotated[Search, Depends(_search)]


@router.get("/search")
def summary(request: Request, scope: Searched, search: Found, by: str = "", beside: Typed = "") -> Response:
    store, q, flags = scope.store, search.q, search.flags
    return render(
        request,
        "search",
        search=search,
        trend=trend_of(scope, [q], by, flags),
        collocates=listed(store, "collocates", q, limit=8, min_count=min(3, search.counts["tf"]), **flags),
        forms=Listing() if search.tokens else listed(store, "count", [q], forms=True, limit=8, **flags),
        hits=listed(store, "search", q, limit=8, context=CONTEXT_TOKENS, **flags),
        beside=beside,
        by_part_of_speech=_by_part_of_speech(scope, search),
        **_statistics(scope, search, beside),
    )


@router.get("/search/hits")
def hits(
    request: Request,
    scope: Searched,
    search: Found,
    sort: Order = "corpus",
    sample: Annotated[int | None, Query(ge=1), BLANK_IS_NONE] = None,
    seed: Annotated[int, Query(ge=0)] = 0,
    page: Page = 1,
) -> Response:
    asked = search.flags | {"sort": sort, "sample": sample, "seed": seed, "context": CONTEXT_TOKENS}
    total = min(search.counts["tf"], sample or search.counts["tf"])
    listing = paged(scope, "search", page, total, pattern=search.q, **asked)
    return render(request, "search_hits", search=search, asked=asked, listing=listing)


@router.get("/search/documents")
def documents(request: Request, scope: Searched, search: Found) -> Response:
    ranked = _ranked(scope, search.q, search.flags["literal"], PAGE_ROWS)
    return render(request, "search_documents", search=search, ranked=ranked)


@router.get("/search/collocates")
def collocates(
    request: Request,
    scope: Searched,
    search: Found,
    left: Window = 5,
    right: Window = 5,
    by: Association = "logdice",
    min_count: Annotated[int | None, Query(ge=1), BLANK_IS_NONE] = None,
    unit: Unit = "word",
    pos: PartOfSpeech = "",
    page: Page = 1,
) -> Response:
    least = min_count or min(3, search.counts["tf"])
    asked = search.flags | {
        "left": left,
        "right": right,
        "by": by,
        "min_count": least,
        "unit": unit,
        "pos": pos or None,
    }
    listing = paged(scope, "collocates", page, pattern=search.q, **asked)
    tags = POS_TAGS if scope.kept(Store.is_annotated) else ()
    return render(request, "search_collocates", search=search, asked=asked, listing=listing, tags=tags)


@router.get("/search/near")
def near(
    request: Request,
    scope: Searched,
    search: Found,
    word: Typed,
    left: Window = 5,
    right: Window = 5,
    unit: Unit = "word",
    pos: PartOfSpeech = "",
) -> Response:
    """The hits that a collocate's count is made of. One hit may have it twice, so each place has its own pattern."""
    flags, token = {"across_breaks": search.flags["across_breaks"]}, token_pattern(word, unit, pos)
    patterns = {-distance: _apart(token, distance, search.pattern) for distance in range(left, 0, -1)}
    patterns |= {distance: _apart(search.pattern, distance, token) for distance in range(1, right + 1)}
    counts = scope.store.count(list(patterns.values()), **flags)["tf"].to_list() if patterns else []
    places = [
        {"offset": offset, "pattern": patterns[offset], "tf": tf}
        for offset, tf in zip(patterns, counts, strict=True)
        if tf
    ]
    for place in places:
        lines = NEAR_LINES // len(places)
        place["hits"] = listed(scope.store, "search", place["pattern"], context=CONTEXT_TOKENS, limit=lines, **flags)
    return render(request, "search_near", search=search, word=word, unit=unit, pos=pos, places=places, flags=flags)


@router.get("/search/forms")
def forms(request: Request, scope: Searched, search: Found, page: Page = 1) -> Response:
    listing = paged(scope, "count", page, patterns=search.q, forms=True, **search.flags)
    return render(request, "search_forms", search=search, listing=listing)


@router.get("/completions")
def completions(request: Request, scope: Searched, q: Typed = "") -> list[dict[str, Any]]:
    links = Links(request)
    return [{"text": text, "tf": tf, "href": links.term(text)} for text, tf in _completed(scope, q)]


def _apart(first: str, distance: int, second: str) -> str:
    gaps = [f"{{{min(WIDEST_GAP, distance - 1 - spanned)}}}" for spanned in range(0, distance - 1, WIDEST_GAP)]
    return " ".join([first, *gaps, second])


def _completed(scope: Scope, typed: str) -> list[tuple[str, int]]:
    """The commonest ways to finish its last word."""
    head, _, last = typed.strip().rpartition(" ")
    if not last or has_signs(last) or scope.has_word_pieces:
        return []
    if head:
        found = listed(scope.store, "count", [f"{head} {last}*"], forms=True, limit=COMPLETIONS)
        # The visitor's own punctuation reads better than a form's.
        is_plain = not has_signs(head)
        return [(f"{head} {row['form'].split()[-1]}" if is_plain else row["form"], row["tf"]) for row in found.rows]
    # The forms of `t*` would visit every hit. The vocabulary has the candidates, and the index counts them.
    start = "".join(chain(*scope.whole.apply(Store.tokenize, last)))
    words = scope.whole.sql(WORDS_THAT_BEGIN, [start])["word"].to_list() if start else []
    if not words:
        return []
    counted = scope.store.count(words if scope.filters else words[:COMPLETIONS], literal=True)
    return counted.filter(counted["tf"] > 0).sort("tf", descending=True)["pattern", "tf"].head(COMPLETIONS).rows()


def _alternatives(links: Links, scope: Scope, q: str, flags: dict[str, Any]) -> dict[str, Any]:
    """The other readings that have hits, and words that begin as it does."""
    if not q.strip():
        return {}
    readings = {
        "Where punctuation is ignored": (scope.store, {"across_breaks": True}, None),
        "With its signs read as plain text": (scope.store, {"literal": True}, None),
        "Outside this slice": (scope.whole, {}, Filters()),
    }
    offers = [
        (label, row["tf"], links.url("/search", within, q=q, **flags | change))
        for label, (store, change, within) in readings.items()
        for row in listed(store, "count", [q], **flags | change).rows
        if row["tf"]
    ]
    return {"offers": offers, "alike": _completed(scope, q) or _completed(scope, q.rstrip()[:-2])}


def _ranked(scope: Scope, q: str, literal: bool, limit: int) -> Listing:
    if scope.is_pattern(q) and not literal:
        return Listing(problem="Documents are ranked by plain words, and this is a pattern.")
    return listed(scope.store, "find", q, limit=limit)


def _similar(scope: Scope, word: str) -> Listing:
    """The first call counts the contexts of all words, whichever it asks about, so all pages wait for the same one."""
    first = slowly(scope, "similar", SECONDS_TO_OPEN, word="a", limit=1)
    return first if first.step else listed(scope.store, "similar", word, limit=10)


def _by_part_of_speech(scope: Scope, search: Search) -> list[tuple[str, dict[str, Any], Listing]]:
    """A title, the arguments of `collocates`, and its rows."""
    if not scope.kept(Store.is_annotated):
        return []
    shared = search.flags | {"left": NEAR_WORDS, "right": NEAR_WORDS, "unit": "lemma"}
    asked = {title: shared | {"pos": pos} for pos, title in OPEN_CLASSES.items()}
    least = 2 if search.counts["tf"] >= 50 else 1
    return [
        (title, each, listed(scope.store, "collocates", search.q, min_count=least, limit=6, **each))
        for title, each in asked.items()
    ]


def _statistics(scope: Scope, search: Search, beside: str) -> dict[str, Any]:
    """What the run's tables know of a word or an n-gram. In a slice, these wait for its count."""
    tokens, longest = search.tokens, scope.run.settings.ngrams[1]
    if len(search.segments) != 1 or len(tokens) > (1 if search.flags["across_breaks"] else longest):
        return {}
    if step := scope.counting():
        return {"step": step}
    store, phrase = scope.store, " ".join(tokens)
    if len(tokens) > 1:
        return {"scores": listed(store, "ngram", phrase), "phrases": listed(store, "extensions", phrase, limit=8)}
    words = store.apply(profiles, phrase, "" if scope.is_pattern(beside) else beside)
    shares = [max(row["left_count"], row["right_count"]) / word["total"] for word in words for row in word["neighbors"]]
    return {
        "words": words,
        "largest_share": max(shares, default=0),
        "histograms": scope.kept(histograms),
        "phrases": listed(store, "extensions", phrase, limit=8 if words[1:] else 6),
        # Last, since it may take the warm sandbox into the background.
        "similar": _similar(scope, phrase),
    }
