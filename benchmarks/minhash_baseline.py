"""Near-duplicates by rensa's MinHash: `python benchmarks/minhash_baseline.py strings|hashes CORPUS` prints the pairs.

A document is a line, and is named by its number. A pair counts if a band of its signatures is equal, and if they
estimate a similarity of 0.8. `strings` is rensa as its manual shows it. `hashes` spares it all work in Python: Polars
tokenises and hashes, and NumPy makes the 5-grams and the bands.
"""

import itertools
import sys
from collections.abc import Iterator

import rensa

SIMILARITY, SHINGLE = 0.8, 5
PERMUTATIONS, BANDS, SEED = 128, 16, 1
MULTIPLIER = 0x9E3779B97F4A7C15


def from_strings(path: str) -> Iterator[tuple[int, int]]:
    def shingles(words: list[str]) -> list[str]:
        return list(map(" ".join, zip(*(words[at:] for at in range(SHINGLE)), strict=False))) or [" ".join(words)]

    with open(path, encoding="utf-8") as lines:  # noqa: PTH123
        sketches = rensa.RMinHash.from_token_sets((shingles(line.split()) for line in lines), PERMUTATIONS, SEED)
    index = rensa.RMinHashLSH(SIMILARITY, PERMUTATIONS, BANDS)
    index.insert_many(sketches)
    for one, others in enumerate(index.query_all(sketches)):
        yield from (
            (one, other) for other in others if one < other and index.is_similar(sketches[one], sketches[other])
        )


def from_hashes(path: str) -> set[tuple[int, int]]:
    import numpy as np
    import polars as pl

    lines = pl.scan_csv(path, has_header=False, separator="\x1f", quote_char=None, schema={"text": pl.String})
    hashed = lines.select(pl.col("text").str.split(" ").list.eval(pl.element().hash()))
    parts = []
    for batch in hashed.collect_batches(chunk_size=2000):
        words, lengths = batch["text"].explode().to_numpy(), batch["text"].list.len().to_numpy().astype(np.int64)
        missing = np.maximum(SHINGLE - lengths, 0)
        words, lengths = np.insert(words, lengths.cumsum().repeat(missing), 0), lengths + missing
        shingles = words.copy()
        for at in range(1, SHINGLE):
            shingles *= np.uint64(MULTIPLIER)
            shingles[:-at] += words[at:]
        shingles = np.delete(shingles, (lengths.cumsum()[:, None] - np.arange(1, SHINGLE)).ravel())
        edges = np.append(0, (lengths - SHINGLE + 1).cumsum()).astype(np.uint64)
        matrix = rensa.RMinHash.digest_matrix_from_flat_token_hashes(shingles, edges, PERMUTATIONS, SEED)
        parts.append(np.array(matrix.to_rows(), np.uint32))

    signatures, candidates = np.concatenate(parts), set()
    for band in np.split(signatures, BANDS, axis=1):
        buckets = pl.DataFrame({"key": pl.DataFrame(band).hash_rows()}).with_row_index().group_by("key").agg("index")
        for bucket in buckets["index"].filter(buckets["index"].list.len() > 1).to_list():
            candidates.update(itertools.combinations(bucket, 2))
    return {(one, other) for one, other in candidates if (signatures[one] == signatures[other]).mean() >= SIMILARITY}


if __name__ == "__main__":
    for one, other in {"strings": from_strings, "hashes": from_hashes}[sys.argv[1]](sys.argv[2]):
        print(one + 1, other + 1)
