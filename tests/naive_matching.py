"""What a pattern means, in plain Python. A document is a list of tokens, with None for each break."""

import re


def accepts(element, token):
    """An element here is one token's: `*`, or alternatives of words, globs and expressions."""
    return token is not None and any(
        re.fullmatch(choice[1:-1] if choice[0] == "/" else choice.replace("*", ".*"), token)
        for choice in element.split("|")
    )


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


def hits(elements, documents, across_breaks=False):
    """Each as (document, its tokens, start, end)."""
    elements = [element for element in elements if not (across_breaks and element == ",")]
    while elements[0] == ",":
        elements = elements[1:]
    while elements[-1] == "," or elements[-1].startswith("{0,"):
        elements = elements[:-1]
    for number, tokens in enumerate(documents):
        tokens = [token for token in tokens if token is not None or not across_breaks]
        for start, token in enumerate(tokens):
            if token is not None and (found := ends(elements, tokens, start, start)):
                yield number, tokens, start, min(found)


def window(tokens, start, end, left, right):
    for side in (tokens[max(0, start - left) : start][::-1], tokens[end : end + right]):
        yield from side[: side.index(None)] if None in side else side
