"""Finds the runs of at least `length` words that a shard shares with some given documents, whatever the breaks.

The given documents are `words`, with a `BREAK` after each and no other.
"""

import numpy as np

from termchurn.corpus.kernels.automaton import ROOT, advance
from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.pairs import POSITION_BYTES, first_from, position_at
from termchurn.corpus.kernels.words import GOLDEN
from termchurn.native import I64, LOW, U8, U32, Rows, inline, kernel
from termchurn.native.machine import count_ones, trailing_zeros

# What a look-up in the index costs, in tokens scanned.
LOOKUP_COST = 100
GAVE_UP = -1


@inline
def oldest_weight(length: int) -> int:
    """GOLDEN ^ length. A window's hash is the sum of word * GOLDEN ^ (1 + words after it), as in Karp and Rabin."""
    weight = 1
    for _ in range(length):
        weight *= GOLDEN
    return weight


@inline
def rolled(hashed: int, words: U32, at: int, length: int, weight: int) -> int:
    """The hash of the window that ends with word `at`, from that of the one before. `weight` is `oldest_weight`."""
    leaving = weight * int(np.int64(words[(at - length) & LOW])) if at >= length else 0
    return (hashed + int(np.int64(words[at & LOW])) - leaving) * GOLDEN


@inline
def place_in(sieve: I64, hashed: int) -> tuple[int, int]:
    """The sieve is a Bloom filter in which a window has four bits of one word: that word, and those bits.

    The word is floor(hashed / 2^64 * len(sieve)), with the hash taken as unsigned.
    """
    bits = 1 << (hashed >> 14 & 63) | 1 << (hashed >> 20 & 63) | 1 << (hashed >> 26 & 63) | 1 << (hashed >> 32 & 63)
    return (((hashed >> 32) & LOW) * len(sieve) >> 32) & LOW, bits


@kernel
def fill_sieve(words: U32, length: int, sieve: I64) -> None:
    """Add each window of `length` words."""
    hashed, weight = 0, oldest_weight(length)
    for at in range(len(words)):
        hashed = rolled(hashed, words, at, length, weight)
        word, bits = place_in(sieve, hashed)
        sieve[word] |= bits


@inline
def agree(tokens: U32, position: int, words: U32, at: int, step: int, count: int) -> bool:
    """Whether the `count` words after these two places are the same, or those before them if `step` is -1."""
    for _ in range(count):
        position, at = position + step, at + step
        while 0 <= position < len(tokens) and tokens[position] == BREAK:
            position += step
        if not 0 <= position < len(tokens) or tokens[position] != words[at]:
            return False
    return True


@kernel
def mark_candidates(
    words: U32, length: int, tokens: U32, ends: I64, tf: U32, positions: U8, section: int, budget: int, marks: U8
) -> int:
    """Mark the documents that may hold a run, or return `GAVE_UP` once that has cost more than `budget`.

    Here `words` are the shard's ids, and `BREAK` where it has none. They are cut into blocks of half a run, so each run
    holds a whole block. A block is looked up in the index by its rarest word and the next. `length` is 3 or more.
    """
    size = (length + 1) // 2
    for block in range(len(words) // size):
        first = rarest = block * size
        for at in range(first, first + size - 1):
            rarest = at if tf[words[at]] < tf[words[rarest]] else rarest
        if words[rarest] == BREAK or words[first + size - 1] == BREAK:
            continue
        word, following = int(np.int64(words[rarest])), int(np.int64(words[rarest + 1]))
        for number in range((len(tokens) + section - 1) // section):
            start = number * section
            own, count = positions[POSITION_BYTES * start :], min(section, len(tokens) - start)
            low = first_from(tokens, own, start, 0, count, word, following)
            high = first_from(tokens, own, start, low, count, word, following + 1)
            budget -= LOOKUP_COST + (high - low) * size
            if budget < 0:
                return GAVE_UP
            for place in range(low, high):
                position = start + position_at(own, place)
                if agree(tokens, position, words, rarest, -1, rarest - first) and agree(
                    tokens, position, words, rarest, 1, first + size - 1 - rarest
                ):
                    marks[document_at(ends, position)] = 1
    return 0


@inline
def document_at(ends: I64, position: int) -> int:
    low, high = 0, len(ends)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ends[middle] <= position else (low, middle)
    return low


@kernel
def scan_documents(
    tokens: U32,
    ends: I64,
    documents: I64,
    given_ids: U32,
    length: int,
    sieve: I64,
    states: Rows,
    edges: Rows,
    slots: U32,
    group_of_state: U32,
    last_document: I64,
    words: U32,
    matched: U32,
    longest: I64,
    found: I64,
) -> int:
    """Run the automaton over the windows that pass the sieve, and raise each state's `matched` to its longest match.

    Write document * 2^32 + group for each group that a document reaches, once, and return how many. `given_ids` has
    the given documents' id for each of the shard's, `last_document` comes with -1 a group, and `words` is scratch.
    `longest` comes zeroed, and gets the length * 2^32 + the state of each document's longest match.
    """
    count, weight = 0, oldest_weight(length)
    for document in documents:
        size = 0
        for token in tokens[ends[document - 1] if document else 0 : ends[document]]:
            words[size & LOW] = given_ids[token]
            size += token != BREAK
        hashed = fed = run = 0
        state = ROOT
        for at in range(size):
            hashed = rolled(hashed, words, at, length, weight)
            word, bits = place_in(sieve, hashed)
            if sieve[word] & bits != bits:
                continue
            if fed <= at - length:
                fed, state, run = at - length + 1, ROOT, 0
            while fed <= at:
                state, run = advance(states, edges, slots, state, run, int(np.int64(words[fed])))
                fed += 1
            if run >= length:
                matched[state] = max(matched[state], run)
                if run > longest[document] >> 32:
                    longest[document] = run << 32 | state
                group = group_of_state[state]
                if last_document[group] != document:
                    last_document[group], found[count] = document, document << 32 | np.int64(group)
                    count += 1
    return count


@kernel
def gather_holders(
    starts: I64,
    stops: I64,
    groups: U32,
    member_edges: I64,
    members: U32,
    group_bits: I64,
    bits: I64,
    reached: U32,
) -> int:
    """For up to 64 corpus documents, set bit i of `bits` for each member of the groups `groups[starts[i]:stops[i]]`.

    So a large group is walked once for all 64. Write those members to `reached`, and return how many there are.
    `group_bits` comes zeroed, and is left so.
    """
    for i in range(len(starts)):
        for group in groups[starts[i] : stops[i]]:
            group_bits[group] |= 1 << i
    count = 0
    for i in range(len(starts)):
        for group in groups[starts[i] : stops[i]]:
            own, group_bits[group] = group_bits[group], 0
            for given in members[member_edges[group] : member_edges[group + 1] if own else 0]:
                reached[count & LOW] = given
                count += bits[given] == 0
                bits[given] |= own
    return count


@kernel
def credit_holders(doc_ids: I64, weight_bits: I64, reached: U32, bits: I64, counts: I64, examples: I64) -> None:
    """Count what `gather_holders` found, and zero `bits` again. Bit i of `weight_bits[b]` is bit b of i's weight.

    `examples` has a row of equal length for each given document, which keeps the first that were counted for it.
    """
    width = len(examples) // len(counts)
    for given in reached:
        own, bits[given] = bits[given], 0
        rest, place = own, counts[given]
        while rest and place < width:
            examples[width * given + place] = doc_ids[trailing_zeros(rest)]
            rest, place = rest & (rest - 1), place + 1
        for power in range(len(weight_bits)):
            counts[given] += count_ones(own & weight_bits[power]) << power
