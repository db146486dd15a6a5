"""Stems, by the Snowball algorithms (Martin Porter and others, snowballstem.org)."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from termchurn.settings import Settings
from termchurn.settings.languages import RELATIVES

if TYPE_CHECKING:
    from Stemmer import Stemmer

# Snowball's Serbian stemmer reads the Latin alphabet too.
STEMMED_AS = RELATIVES | {"bs": "sr", "hr": "sr"}


def stems(words: Sequence[str], settings: Settings) -> list[str]:
    """Each word's stem, in the run's first language that has a stemmer. If none has, a word is its own stem."""
    stemmer = _stemmer(settings)
    return stemmer.stemWords(words) if stemmer else list(words)


def has_stemmer(settings: Settings) -> bool:
    return _stemmer(settings) is not None


def _stemmer(settings: Settings) -> "Stemmer | None":
    from Stemmer import Stemmer

    for code in settings.languages:
        with suppress(KeyError):
            # Threads cannot share a stemmer, and its cache only slows a list of distinct words.
            return Stemmer(STEMMED_AS.get(code, code), 0)
    return None
