"""What `phrases` demotes."""

import random

import pytest

import termchurn


@pytest.mark.parametrize("bounds", [{}, {"sort_rows": 16}], ids=["sorted", "heavy hitters"])
def test_phrases_that_stand_beside_numbers_are_demoted(tmp_path, set_bounds, bounds):
    """The four phrases are alike in all else: each occurrence has neighbours of its own."""
    chance = random.Random(0)

    def word():
        return "".join(chance.choices("bcdfghjklmnp", k=9))

    def number():
        return chance.choice(["{}", "${}", "{}.5", "{}th"]).format(chance.randrange(10**9))

    texts = [
        f"{word()} crude oil {word()}. {number()} cts vs {number()}. {number()} mln dlrs {word()}. "
        f"{word()} fiscal year {number() if place < 10 else word()}."
        for place in range(40)
    ]
    set_bounds(**bounds)
    store = termchurn.run(termchurn.documents(texts), store=tmp_path, lean=True)
    scores = dict(store.phrases().select("ngram", "score").rows())
    assert list(scores) == ["crude oil", "fiscal year", "mln dlrs", "cts vs"]
    expected = [1, 1 - 10 / 40.5, (0.5 / 40.5) ** 2, (0.5 / 40.5) ** 3]
    assert [score / scores["crude oil"] for score in scores.values()] == pytest.approx(expected)
