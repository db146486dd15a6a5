"""What a run's tables know of a word. This runs in a sandbox."""

from itertools import chain
from typing import Any

from termchurn.store import Store


def profiles(store: Store, word: str, beside: str) -> list[dict[str, Any]]:
    """The row of `words` with its neighbours, for the word and then for the other, if each is a token of the store."""
    own = _profile(store, word)
    return own + _profile(store, beside) if own and beside else own


def histograms(store: Store) -> dict[str, Any]:
    return {"all": store.entropy_histogram(min_tf=1).to_dicts(), "frequent": store.entropy_histogram().to_dicts()}


def _profile(store: Store, typed: str) -> list[dict[str, Any]]:
    tokens = list(chain(*store.tokenize(typed)))
    found = store.sql("FROM words WHERE word = ?", tokens).to_dicts() if len(tokens) == 1 else []
    # `entropy` gives a model's token as plain text.
    return [
        row | {"word": store.entropy(typed)["word"][0], "neighbors": store.neighbors(typed).to_dicts()} for row in found
    ]
