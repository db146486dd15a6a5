"""Single instructions that Numba lacks. These bodies say what they do; compiled code has `intrinsics` in their place.

Words are little-endian, as on every processor that the dependencies have wheels for.
"""

from typing import Any

import numpy as np


def prefetch(array: Any, index: Any) -> None:
    """Start fetching element `index`, counted in memory order, into the cache. It need not be in bounds."""


def load_word(array: Any, index: Any) -> Any:
    """The 8 bytes that start at element `index`, counted in memory order. All must be in bounds."""
    return array.ravel()[index:].view(np.uint8)[:8].view(np.uint64)[0]


def store_word(array: Any, index: Any, word: Any) -> None:
    """The reverse of `load_word`."""
    array.ravel()[index:].view(np.uint8)[:8].view(np.uint64)[0] = word


def copy_elements(source: Any, start: Any, target: Any, at: Any, count: Any) -> None:
    """Copy between two arrays of one type, with elements counted in memory order. All must be in bounds."""
    target.ravel()[at : at + count] = source.ravel()[start : start + count]


def trailing_zeros(word: Any) -> int:
    """How many of the 64 bits are below the lowest one that is set."""
    return (int(word) & -int(word)).bit_length() - 1 if word else 64


def count_ones(word: Any) -> int:
    """How many of the 64 bits are set."""
    return (int(word) % 2**64).bit_count()


def bytes_between(array: Any, at: Any, low: Any, high: Any) -> int:
    """A signed word whose bit i says whether `low <= array[at + i] <= high`. All 64 bytes must be in bounds."""
    block = array[at : at + 64]
    return int(np.packbits((block >= low) & (block <= high), bitorder="little").view(np.int64)[0])
