"""The radix sort under both the order of words and the order of suffixes."""

import numpy as np

from termchurn.native import I64, U32, inline

FEW = 48
DIGIT_BITS = 11
DIGIT_COUNTERS = 3 << DIGIT_BITS


@inline
def radix_sort(items: I64, spare: I64, count: int, key_bits: int, counters: U32) -> int:
    """Radix-sort items by their upper half, stably. Return 1 if the result is in `spare`, and 0 if in `items`."""
    passes = (key_bits + DIGIT_BITS - 1) // DIGIT_BITS
    bits = (key_bits + passes - 1) // passes
    mask = ((1 << bits) - 1) & 0xFFFF
    counters[: passes << bits] = 0
    for item in items[:count]:
        counters[(item >> 32) & mask] += 1
        if passes > 1:
            counters[np.uint64((1 << bits) + ((item >> 32 + bits) & mask))] += 1
        if passes > 2:
            counters[np.uint64((2 << bits) + ((item >> 32 + 2 * bits) & mask))] += 1

    in_spare = 0
    for digit in range(passes):
        shift = 32 + digit * bits
        places = counters[digit << bits : (digit + 1) << bits]
        if places[(items[0] >> shift) & mask] == count:
            continue
        total = 0
        for value in range(len(places)):
            total, places[value] = total + places[value], total
        for item in items[:count]:
            place = places[(item >> shift) & mask]
            places[(item >> shift) & mask] = place + 1
            spare[place] = item
        items, spare, in_spare = spare, items, 1 - in_spare
    return in_spare


@inline
def insertion_sort(items: I64) -> None:
    for i in range(1, len(items)):
        item = items[i]
        while i and items[(i - 1) & 0xFF] > item:
            items[i & 0xFF] = items[(i - 1) & 0xFF]
            i -= 1
        items[i & 0xFF] = item


@inline
def sort_items(items: I64, spare: I64, counters: U32) -> None:
    """Sort by the upper halves, which are below 2^31. Needs as many `spare` elements, and DIGIT_COUNTERS."""
    if len(items) <= FEW:
        insertion_sort(items)
        return
    every_bit, key_bits = 0, 1
    for item in items:
        every_bit |= item >> 32
    while every_bit >> key_bits:
        key_bits += 1
    if radix_sort(items, spare, len(items), key_bits, counters):
        for i in range(len(items)):
            items[i] = spare[i]
