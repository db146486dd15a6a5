"""What a pattern means, in plain Python. A document is a list of tokens, with None for each break.

A pattern is a list of elements. Each is its text, or a `Choice` or a `Repeat`.
"""

import re
from functools import cache
from itertools import product
from typing import NamedTuple


class Token(str):
    """A word, with how it was written, its lemma and its part of speech."""

    def __new__(cls, word, lemma, pos):
        token = super().__new__(cls, word.lower())
        token.word, token.lemma, token.pos = word, lemma, pos
        return token


class Choice(NamedTuple):
    sequences: list


class Repeat(NamedTuple):
    element: object
    least: int
    most: int


def typed(elements):
    return " ".join(map(_typed_element, elements))


def _typed_element(element):
    if isinstance(element, Choice):
        return f"({'|'.join(map(typed, element.sequences))})"
    if isinstance(element, Repeat):
        return f"{_typed_element(element.element)}{{{element.least},{element.most}}}"
    return element


def sequences(elements):
    """Each series of simple elements that the pattern stands for."""
    return [[simple for part in parts for simple in part] for parts in product(*map(_ways, elements))]


def _ways(element):
    if isinstance(element, Choice):
        return [way for sequence in element.sequences for way in sequences(sequence)]
    if isinstance(element, Repeat):
        counts = range(element.least, element.most + 1)
        return [way for count in counts for way in sequences([element.element] * count)]
    return [[element]]


def accepts(element, token):
    """An element here is one token's: a bracket, `*`, or alternatives of words, globs and expressions."""
    if token is None:
        return False
    if element[0] == "[":
        return _passes(element[1:-1], word=token.word, lemma=token.lemma, pos=token.pos)
    return any(
        re.fullmatch(choice[1:-1], token if choice.islower() else token.word)
        if choice[0] == "/"
        else re.fullmatch(choice.replace("?", ".").replace("*", ".*"), token)
        for choice in element.split("|")
    )


@cache
def _passes(condition, **token):
    def truth(value):
        attribute, sign, expression = value.groups()
        is_match = re.fullmatch(expression, token[attribute], re.IGNORECASE * (attribute != "word"))
        return str(bool(is_match) == (sign == "="))

    python = re.sub(r'(\w+)(!?=)"(.*?)"', truth, condition)
    return eval(python.replace("&", " and ").replace("|", " or ").replace("!", " not ").strip() or "True")


def ends(elements, tokens, start, at):
    """Every place at which a match of the elements from `at` on can end."""
    if not elements:
        return {at}
    first, *rest = elements
    if first == ",":
        after = next((place for place in range(at, len(tokens)) if tokens[place] is not None), len(tokens))
        is_at_break = after > at or (at > start and tokens[at - 1] is None)
        return ends(rest, tokens, start, after) if is_at_break else set()
    if gap := re.fullmatch(r"\{(\d+),(\d+)\}", first):
        widths = range(int(gap[1]), int(gap[2]) + 1)
        return set().union(*(ends(["*"] * width + rest, tokens, start, at) for width in widths))
    return ends(rest, tokens, start, at + 1) if at < len(tokens) and accepts(first, tokens[at]) else set()


def _trimmed(elements, across_breaks):
    elements = [element for element in elements if not (across_breaks and element == ",")]
    while elements[0] == ",":
        elements = elements[1:]
    while elements[-1] == "," or elements[-1].startswith("{0,"):
        elements = elements[:-1]
    return elements


def hits(elements, documents, across_breaks=False):
    """Each as (document, its tokens, start, end)."""
    ways = [_trimmed(sequence, across_breaks) for sequence in sequences(elements)]
    for number, tokens in enumerate(documents):
        tokens = [token for token in tokens if token is not None or not across_breaks]
        for start, token in enumerate(tokens):
            if token is not None and (found := [end for way in ways for end in ends(way, tokens, start, start)]):
                yield number, tokens, start, min(found)


def window(tokens, start, end, left, right):
    for side in (tokens[max(0, start - left) : start][::-1], tokens[end : end + right]):
        yield from side[: side.index(None)] if None in side else side
