"""Tells which of the built-in lists fit a corpus, from the counts of its commonest words."""

from collections import Counter
from collections.abc import Collection, Mapping

from termchurn.settings import Settings
from termchurn.settings.languages import WITH_STOPLIST
from termchurn.settings.recorded import Recorded
from termchurn.stoplists import built_in_list, language_of

# The words by which a language is known.
COMMONEST_WORDS = 2000
# A language's list covers 28% to 56% of English, German, French, Spanish, Portuguese, Finnish and Greek corpora. Of
# what it leaves, no other list covers more than 1%.
LEAST_SHARE = 0.1
LEAST_WORDS = 5
# A list that covers less than this, of enough tokens to tell, is for some other text.
NEGLIGIBLE_SHARE = 0.02
ENOUGH_TOKENS = 1000


def languages_of(counts: Mapping[str, int], tokens: int) -> list[str]:
    """The code of each list that covers much that no list before it does, the best first."""
    left: Counter[str] = Counter()
    for word, count in counts.items():
        # Formulas and code are full of single letters, which are also words in many languages.
        if len(word) > 1 or not word.isascii():
            left[word.lower()] += count
    lists = {code: set(built_in_list(code).split()) for code in WITH_STOPLIST}
    found: list[str] = []
    while True:
        shared = {code: words & left.keys() for code, words in lists.items()}
        covered = {code: sum(left[word] for word in words) for code, words in shared.items()}
        best = max(covered, key=covered.__getitem__)
        if covered[best] < LEAST_SHARE * tokens or len(shared[best]) < LEAST_WORDS:
            return found
        found.append(best)
        for word in shared[best]:
            del left[word]


def recognised(counts: Mapping[str, int], tokens: int, settings: Settings) -> tuple[str, ...]:
    """The languages of a run that was given none, from the counts of its commonest tokens."""
    # A slice has the languages of its run.
    if isinstance(settings, Recorded):
        return settings.recognised_languages
    if settings.language:
        return ()
    words: Counter[str] = Counter()
    for token, count in counts.items():
        # Models write the space before a word as one of these.
        words[token.lstrip("Ġ▁") if settings.model else token] += count
    return tuple(languages_of(words, tokens))


def misfit(counts: Mapping[str, int], tokens: int, stop_words: Collection[str], settings: Settings) -> str | None:
    """A warning, if the run has only built-in lists, and they plainly do not fit. Other choices are the user's own."""
    used = [language_of(name) for name in settings.stoplist]
    if not all(used) or settings.model:
        return None
    # Without a choice of the user's, a run has every list that fits, or else the English one.
    names = " and ".join(WITH_STOPLIST[code] for code in used if code) or "English"
    if used and set(found := languages_of(counts, tokens)) - set(used):
        return (
            f"The stoplist is {names}, but the text looks {' and '.join(WITH_STOPLIST[code] for code in found)}, "
            f"so function words will lead the rankings. Give {' '.join(f'--language {code}' for code in found)}, "
            "or choose a --stoplist."
        )
    share = sum(count for word, count in counts.items() if word.lower() in stop_words) / max(tokens, 1)
    if share < NEGLIGIBLE_SHARE and tokens >= ENOUGH_TOKENS:
        return (
            f"The stoplist is {names}, and covers only {share:.1%} of the tokens. "
            "Name the text's language with --language CODE, or give --stoplist auto, none or a file."
        )
    return None
