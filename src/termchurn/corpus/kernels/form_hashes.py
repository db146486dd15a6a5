"""Tells the distinct forms of hits apart without writing them out."""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.native import I64, U8, U32, U64, Rows, kernel

# Those of SplitMix64 (Steele, Lea and Flood, 2014).
MULTIPLIERS = np.array([0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)
END_OF_TOKEN = 256


@kernel
def hash_forms(ids: U32, text: U8, offsets: I64, hits: Rows, with_breaks: int, digests: U64) -> None:
    """Write two numbers for each hit, a 128-bit hash of its tokens' text, which is the same in every shard."""
    for hit in range(len(hits)):
        low, high = MULTIPLIERS[1], MULTIPLIERS[0]
        for position in range(np.int64(hits[hit, 0]), np.int64(hits[hit, 1])):
            token = np.int64(ids[position])
            if token != BREAK or with_breaks:
                stop = offsets[token + 1]
                for at in range(offsets[token], stop + 1):
                    byte = np.uint64(np.int64(text[at]) if at < stop else END_OF_TOKEN)
                    low, high = (low ^ byte) * MULTIPLIERS[0], (high + byte) * MULTIPLIERS[1]
                    low, high = low ^ low >> np.uint64(32), high ^ high >> np.uint64(29)
        digests[2 * hit], digests[2 * hit + 1] = low, high
