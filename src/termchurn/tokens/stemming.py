"""Stems, by the Snowball algorithms (Martin Porter and others, snowballstem.org)."""

from collections.abc import Sequence

from termchurn.settings import Settings
from termchurn.settings.languages import RELATIVES

# Snowball's Serbian stemmer reads the Latin alphabet too.
STEMMED_AS = RELATIVES | {"bs": "sr", "hr": "sr"}


def stems(words: Sequence[str], settings: Settings) -> list[str]:
    """Each word's stem, in the run's first language that has a stemmer, or else in English."""
    from Stemmer import Stemmer

    for code in settings.language:
        try:
            # Threads cannot share a stemmer, and its cache only slows a list of distinct words.
            return Stemmer(STEMMED_AS.get(code, code), 0).stemWords(words)
        except KeyError:
            continue
    return Stemmer("en", 0).stemWords(words)
