"""Finds the hits of patterns in a shard.

A pattern has one or more readings, each a series of steps. A step is a row of (kind, first, stop, bit, test):

- A `WORD` or a `CLASS` matches one of the words `members[first:stop]`. A class has its own `bit` within its pattern.
- A class with a `test` also needs `passes[test + variant]`, where a token's variant stands for its other attributes.
- `ANY` matches any word, a `GAP` passes over up to `stop` words, and `BREAKS` over one or more breaks.
- `WORD_START` and `WORD_END` take no token. They keep a model's tokens from matching within a longer word. The first
  needs a break or a token of its class before it, and the second must not have a token of its class after it.

A reading's rarest step is its anchor: the index, or else a scan, marks in a bitmap where a match could start, and each
of those places is then tried against the tokens. A second bitmap, `marked`, has a bit for each block of 64 marks that
holds any, so that a few marks cost no pass over the first.
"""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.pairs import first_from, next_word, position_at
from termchurn.corpus.kernels.words import LOOK_AHEAD
from termchurn.native import I64, U8, U16, U32, Rows, inline, kernel
from termchurn.native.machine import prefetch, trailing_zeros

WORD, CLASS, ANY, GAP, BREAKS, WORD_START, WORD_END = range(7)
KIND, FIRST, STOP, BIT, TEST = range(5)
NO_TEST = 0

# Each class of a pattern has one of a word's 32 bits.
MOST_CLASSES = 32
TOO_COSTLY = -1

# In tokens of a scan: what the index costs for each position that it gives, and for each search.
POSITION_COST, SEARCH_COST = 8, 300


@inline
def flip_classes(steps: Rows, members: U32, ids: U32, classes: U32, of_word_edges: bool) -> None:
    """Set each class's bit in `classes[word]` for each of its words. Done again, it clears them.

    The classes of a word's start and end are large, and the same for all patterns, so they are flipped separately.
    """
    flipped = 0
    for step in range(len(steps)):
        bit = int(np.int64(steps[step, BIT]))
        if bit & ~flipped and (steps[step, KIND] >= WORD_START) == of_word_edges:
            for member in members[steps[step, FIRST] : steps[step, STOP]]:
                classes[ids[member]] ^= bit
            flipped |= bit


@inline
def accepts(token: int, kind: int, word: int, bit: int, classes: U32) -> bool:
    return token != BREAK and (kind == ANY or (token == word if kind == WORD else classes[token] & bit != 0))


@inline
def variant_at(variants: U16, position: int, size: int) -> int:
    """Where a shard has too many variants for 16 bits, each of its `size` tokens has two numbers, the lower first."""
    if len(variants) == size:
        return int(np.int64(variants[position]))
    return int(np.int64(variants[2 * position]) | np.int64(variants[2 * position + 1]) << 16)


@inline
def partner_of(steps: Rows, step: int, members: U32, ids: U32) -> int:
    """The word that must follow a `WORD` step, past any break, or `BREAK` if it may be any of several."""
    following = step + 1
    if following < len(steps) and steps[following, KIND] == BREAKS:
        following += 1
    if following < len(steps) and steps[step, KIND] == WORD and steps[following, KIND] == WORD:
        return int(np.int64(ids[members[steps[following, FIRST]]]))
    return BREAK


@inline
def rarest_step(steps: Rows, members: U32, ids: U32, tf: U32, size: int) -> tuple[int, float]:
    """The anchor, and how often it should occur if words were independent: 0 if the shard lacks a step's words."""
    anchor, fewest = 0, 2.0 * size
    for step in range(len(steps)):
        if steps[step, KIND] <= ANY:
            expected = float(size) if steps[step, KIND] == ANY else 0.0
            for member in members[steps[step, FIRST] : steps[step, STOP]]:
                expected += tf[ids[member]]
            if expected == 0:
                return step, 0.0
            partner = partner_of(steps, step, members, ids)
            if partner != BREAK:
                expected *= tf[partner] / size
            if expected < fewest:
                anchor, fewest = step, expected
    return anchor, fewest


@inline
def set_bit(bitmap: I64, bit: int) -> None:
    bitmap[bit // 64] |= 1 << bit % 64


@inline
def take_mark(bitmap: I64, marked: I64, position: int, size: int) -> int:
    """Clear the first mark and return it, or `size` if none is left. There is none before `position`."""
    for group in range(position // 64 // 64, size // 64 // 64 + 1):
        if marked[group]:
            block = 64 * group + trailing_zeros(np.uint64(marked[group]))
            mark = 64 * block + trailing_zeros(np.uint64(bitmap[block]))
            # x & (x - 1) is x without its lowest bit.
            bitmap[block] &= bitmap[block] - 1
            if bitmap[block] == 0:
                marked[group] &= marked[group] - 1
            return mark
    return size


@inline
def mark_starts(tokens: U32, position: int, nearest: int, farthest: int, bitmap: I64, marked: I64, work: I64) -> None:
    """Mark the words that are from `nearest` to `farthest` words before a position."""
    distance = 0
    work[0] += farthest
    while position >= 0 and distance <= farthest:
        if tokens[position] != BREAK:
            if distance >= nearest:
                set_bit(bitmap, position)
                set_bit(marked, position // 64)
            distance += 1
        position -= 1


@inline
def mark_candidates(
    tokens: U32,
    positions: U8,
    section: int,
    steps: Rows,
    anchor: int,
    expected: float,
    members: U32,
    ids: U32,
    classes: U32,
    bitmap: I64,
    marked: I64,
    work: I64,
) -> None:
    nearest, slack, bit = 0, 0, int(np.int64(steps[anchor, BIT]))
    for step in range(anchor):
        nearest += steps[step, KIND] <= ANY
        slack += int(np.int64(steps[step, STOP])) * (steps[step, KIND] == GAP)
    kind, own = int(np.int64(steps[anchor, KIND])), members[steps[anchor, FIRST] : steps[anchor, STOP]]

    if len(positions) == 0 or kind == ANY or POSITION_COST * expected + SEARCH_COST * (len(own) - 1) > len(tokens):
        word = int(np.int64(ids[own[0]])) if kind == WORD else BREAK
        for position in range(len(tokens)):
            if accepts(tokens[position], kind, word, bit, classes):
                mark_starts(tokens, position, nearest, nearest + slack, bitmap, marked, work)
        return

    partner = partner_of(steps, anchor, members, ids)
    stop = 0
    while stop < len(tokens):
        start, stop = stop, min(stop + section, len(tokens))
        for member in own:
            word = int(np.int64(ids[member]))
            if word != BREAK:
                for place in range(first_from(tokens, positions, start, start, stop, word, partner), stop):
                    prefetch(tokens, start + position_at(positions, min(place + LOOK_AHEAD, stop - 1)))
                    position = start + position_at(positions, place)
                    if tokens[position] != word or (partner != BREAK and next_word(tokens, position) != partner):
                        break
                    mark_starts(tokens, position, nearest, nearest + slack, bitmap, marked, work)


@inline
def past_breaks(tokens: U32, position: int, last: int) -> int:
    while position < last and tokens[position] == BREAK:
        position += 1
    return position


@inline
def shortest_match(
    tokens: U32,
    start: int,
    last: int,
    steps: Rows,
    members: U32,
    ids: U32,
    classes: U32,
    variants: U16,
    passes: U8,
    across: int,
    reached: I64,
    spare: I64,
    work: I64,
) -> int:
    """Where it ends, or 0 without one. `last` is the break that ends the document.

    It follows every way to match at once: `reached` has the positions after the steps so far, in order.
    """
    reached[0], count = start, 1
    for step in range(len(steps)):
        kind, kept = int(np.int64(steps[step, KIND])), 0
        word = int(np.int64(ids[members[steps[step, FIRST]]])) if kind == WORD else BREAK
        bit, test = int(np.int64(steps[step, BIT])), int(np.int64(steps[step, TEST]))
        for way in range(count):
            position = reached[way]
            if kind == GAP:
                for _ in range(np.int64(steps[step, STOP]) + 1):
                    if kept == 0 or position > spare[kept - 1]:
                        spare[kept], kept = position, kept + 1
                    position = past_breaks(tokens, position, last) if across else position
                    work[0] += 1
                    if tokens[position] == BREAK:
                        break
                    position += 1
                continue
            if kind == BREAKS:
                is_match = (
                    across != 0 or tokens[position] == BREAK or (position > start and tokens[position - 1] == BREAK)
                )
                position = past_breaks(tokens, position, last)
            elif kind == WORD_END:
                is_match = not accepts(tokens[position], CLASS, BREAK, bit, classes)
            elif kind == WORD_START:
                is_match = position == 0 or tokens[position - 1] == BREAK or classes[tokens[position - 1]] & bit != 0
            else:
                position = past_breaks(tokens, position, last) if across else position
                is_match = accepts(tokens[position], kind, word, bit, classes) and (
                    test == NO_TEST or passes[test + variant_at(variants, position, len(tokens))] != 0
                )
                position += 1
            if is_match and (kept == 0 or position > spare[kept - 1]):
                spare[kept], kept = position, kept + 1
        work[0] += count
        if kept == 0:
            return 0
        reached, spare, count = spare, reached, kept
    return int(reached[0])


@inline
def document_at(ends: I64, low: int, position: int) -> int:
    """`np.searchsorted(ends, position, "right")`, which is `low` or more."""
    stride = 1
    while ends[low] <= position:
        # The next hit is usually near, so go on in growing strides, and start again after one that is too long.
        if low + stride < len(ends) and ends[low + stride - 1] <= position:
            low, stride = low + stride, 2 * stride
        else:
            stride = 1
    return low


@kernel
def find_hits(
    tokens: U32,
    ends: I64,
    word_tf: U32,
    word_df: U32,
    positions: U8,
    section: int,
    wanted: U8,
    ids: U32,
    all_steps: Rows,
    edges: I64,
    readings: I64,
    members: U32,
    variants: U16,
    passes: U8,
    across: int,
    allowance: int,
    classes: U32,
    bitmap: I64,
    marked: I64,
    scratch: I64,
    counted_for: I64,
    tf: I64,
    df: I64,
    hits: Rows,
) -> int:
    """Add each pattern's counts to `tf` and `df`. `search.query.Query` says how the patterns' readings are laid out.

    `ids` has the shard's id for each word that `members` numbers, or `BREAK`. `wanted` masks the documents, unless it
    is empty. Unless `hits` is empty it gets (start, end, document) for each, in order for each pattern, and their
    number is returned. `TOO_COSTLY` says that a pattern took over `allowance` comparisons.

    Scratch: `classes` has a zero for each word, `bitmap` a zero bit for each token and `marked` for each 64,
    `counted_for` an element for each document, and `scratch` one, and two for each way to match that the gaps allow.
    """
    # The tokens compared for one pattern.
    work, ways = scratch[:1], (len(scratch) - 1) // 2
    reached, spare = scratch[1 : 1 + ways], scratch[1 + ways :]
    count = 0
    counted_for[: len(ends)] = -1
    only_counts = len(wanted) == 0 and len(hits) == 0
    flip_classes(all_steps, members, ids, classes, True)
    for pattern in range(len(tf)):
        own = edges[readings[pattern] : readings[pattern + 1] + 1]
        own_steps = all_steps[own[0] : own[len(own) - 1]]
        if only_counts and len(own_steps) == 1 and own_steps[0, KIND] == WORD:
            tf[pattern] += word_tf[ids[members[own_steps[0, FIRST]]]]
            df[pattern] += word_df[ids[members[own_steps[0, FIRST]]]]
            continue
        flip_classes(own_steps, members, ids, classes, False)
        work[0], has_marks = 0, False
        for reading in range(len(own) - 1):
            steps = all_steps[own[reading] : own[reading + 1]]
            anchor, expected = rarest_step(steps, members, ids, word_tf, len(tokens))
            if expected > 0:
                has_marks = True
                mark_candidates(
                    tokens, positions, section, steps, anchor, expected, members, ids, classes, bitmap, marked, work
                )
            if work[0] > allowance:
                return TOO_COSTLY

        document, start = 0, take_mark(bitmap, marked, 0, len(tokens)) if has_marks else len(tokens)
        while start < len(tokens):
            document = document_at(ends, document, start)
            if len(wanted) == 0 or wanted[document]:
                last, end = ends[document] - 1, 0
                for reading in range(len(own) - 1):
                    steps = all_steps[own[reading] : own[reading + 1]]
                    found = shortest_match(
                        tokens,
                        start,
                        last,
                        steps,
                        members,
                        ids,
                        classes,
                        variants,
                        passes,
                        across,
                        reached,
                        spare,
                        work,
                    )
                    end = found if end == 0 or 0 < found < end else end
                if work[0] > allowance:
                    return TOO_COSTLY
                if end:
                    tf[pattern] += 1
                    df[pattern] += counted_for[document] != pattern
                    counted_for[document] = pattern
                    if len(hits):
                        hits[count, 0], hits[count, 1], hits[count, 2] = start, end, document
                        count += 1
            start = take_mark(bitmap, marked, start, len(tokens))
        flip_classes(own_steps, members, ids, classes, False)
    flip_classes(all_steps, members, ids, classes, True)
    return count


@kernel
def count_windows(tokens: U32, ends: I64, hits: Rows, left: int, right: int, across: int, counts: I64) -> None:
    """Count each word within `left` before and `right` after each hit, in its segment or, if `across`, its document."""
    for hit in range(len(hits)):
        document = np.int64(hits[hit, 2])
        first = ends[document - 1] if document else 0
        for position, direction, reach in ((np.int64(hits[hit, 0]) - 1, -1, left), (np.int64(hits[hit, 1]), 1, right)):
            while reach and first <= position < ends[document] and (across or tokens[position] != BREAK):
                counts[tokens[position]] += 1
                reach -= tokens[position] != BREAK
                position += direction
    counts[BREAK] = 0
