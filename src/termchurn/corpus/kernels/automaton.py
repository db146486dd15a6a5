"""A suffix automaton (Blumer and others, 1985), which finds all that one text shares with others in linear time.

A state stands for the runs of words that end at the same places of the text: the longest has `LENGTH` words, and the
others are its suffixes, down to the longest of the state `LINK`. They first end before word `FIRST_END`. State 0 and
edge 0 mean none. `slots` is a hash table of the edges, by their state and word, and `NEXT` chains those of one state.
"""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.words import GOLDEN, stir
from termchurn.native import LOW, U32, Rows, inline, kernel

LENGTH, LINK, FIRST_EDGE, FIRST_END = range(STATE_WIDTH := 4)
SOURCE, WORD, TARGET, NEXT = range(EDGE_WIDTH := 4)
ROOT = 1


@inline
def slot_of(slots: U32, edges: Rows, state: int, word: int) -> int:
    """Where the state's edge for the word is, or would go."""
    slot = (stir(state << 32 | word) * GOLDEN >> 32) & (len(slots) - 1)
    while slots[slot & LOW] and (edges[slots[slot & LOW], SOURCE] != state or edges[slots[slot & LOW], WORD] != word):
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inline
def add_edge(states: Rows, edges: Rows, slots: U32, edge: int, state: int, word: int, target: int) -> None:
    slots[slot_of(slots, edges, state, word)] = edge
    edges[edge, SOURCE], edges[edge, WORD], edges[edge, TARGET] = state, word, target
    edges[edge, NEXT], states[state, FIRST_EDGE] = states[state, FIRST_EDGE], edge


@kernel
def build(words: U32, states: Rows, edges: Rows, slots: U32, state_at: U32) -> int:
    """Write the state of each prefix of n words, and return the number of states. All arrays come zeroed.

    It takes at most 2n + 2 states and 3n + 1 edges.
    """
    last, state_count, edge_count = ROOT, ROOT + 1, 1
    for position in range(len(words)):
        word, state, last = int(np.int64(words[position])), last, state_count
        state_count += 1
        states[last, LENGTH], states[last, LINK], state_at[position] = position + 1, ROOT, last
        states[last, FIRST_END] = position + 1
        while state and not slots[slot_of(slots, edges, state, word)]:
            add_edge(states, edges, slots, edge_count, state, word, last)
            edge_count += 1
            state = int(np.int64(states[state, LINK]))
        if not state:
            continue
        target = edges[slots[slot_of(slots, edges, state, word)], TARGET]
        if states[target, LENGTH] == states[state, LENGTH] + 1:
            states[last, LINK] = target
            continue

        # Only the shorter runs of `target` end here too, so they get a state of their own.
        shorter = state_count
        state_count += 1
        states[shorter, LENGTH], states[shorter, LINK] = states[state, LENGTH] + 1, states[target, LINK]
        states[target, LINK] = states[last, LINK] = shorter
        states[shorter, FIRST_END] = states[target, FIRST_END]
        edge = states[target, FIRST_EDGE]
        while edge:
            add_edge(states, edges, slots, edge_count, shorter, int(np.int64(edges[edge, WORD])), edges[edge, TARGET])
            edge_count += 1
            edge = edges[edge, NEXT]
        while state and edges[slots[slot_of(slots, edges, state, word)], TARGET] == target:
            edges[slots[slot_of(slots, edges, state, word)], TARGET] = shorter
            state = int(np.int64(states[state, LINK]))
    return state_count


@inline
def advance(states: Rows, edges: Rows, slots: U32, state: int, matched: int, word: int) -> tuple[int, int]:
    """The state and the length of the longest match, one word later. `BREAK` matches nothing."""
    while state and word != BREAK:
        edge = slots[slot_of(slots, edges, state, word)]
        if edge:
            return int(np.int64(edges[edge, TARGET])), matched + 1
        state = int(np.int64(states[state, LINK]))
        matched = int(np.int64(states[state, LENGTH]))
    return ROOT, 0


@kernel
def find_endings(states: Rows, by_length: U32, length: int, endings: U32) -> None:
    """For each state whose runs reach `length` words, write the state of their last `length`. Others stay 0."""
    for state in by_length:
        if states[state, LENGTH] >= length:
            link = states[state, LINK]
            endings[state] = endings[link] if states[link, LENGTH] >= length else state


@kernel
def spread_matches(states: Rows, by_length: U32, matched: U32) -> None:
    """From the longest match that ended in each state, to the longest matched suffix of each state's longest run."""
    for back in range(len(by_length)):
        state = by_length[len(by_length) - 1 - back]
        if matched[state]:
            matched[states[state, LINK]] = states[states[state, LINK], LENGTH]
    for state in by_length:
        matched[state] = max(matched[state], matched[states[state, LINK]])
