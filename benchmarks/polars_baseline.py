"""The benchmark job in Polars, the fastest peer: python benchmarks/polars_baseline.py TOKENS.txt

The job is tf and df of every 1- to 5-gram with tf >= 2, and every word's entropy at window 1. The results stay in
memory, as ids. It prints the same checksums as `Bench.checksums`.
"""

import json
import sys

import polars as pl

LONGEST = 5


def count(path: str) -> list[float]:
    lines = pl.read_csv(path, has_header=False, separator="\x01", quote_char=None, new_columns=["line"])
    tokens = (
        lines.lazy()
        .with_row_index("doc")
        .select("doc", w0=pl.col("line").str.split(" "))
        .explode("w0")
        .with_columns(pl.col("w0").cast(pl.Categorical).to_physical())
        .collect()
    )
    rows = tf = df = 0
    for n in range(1, LONGEST + 1):
        words = [f"w{i}" for i in range(n)]
        counts = (
            tokens.lazy()
            .with_columns(last=pl.col("doc").shift(1 - n), **{f"w{i}": pl.col("w0").shift(-i) for i in range(1, n)})
            .filter(pl.col("last") == pl.col("doc"))
            .select("doc", *words)
            .group_by(*words, "doc")
            .len()
            .group_by(words)
            .agg(tf=pl.col("len").sum(), df=pl.len())
        )
        if n == 2:
            bigrams = counts = counts.collect().lazy()
        kept = counts.filter(pl.col("tf") >= 2).collect()
        rows, tf, df = rows + kept.height, tf + int(kept["tf"].sum()), df + int(kept["df"].sum())

    both_sides = pl.concat([bigrams.select("w0", "w1", "tf"), bigrams.select(w0="w1", w1="w0", tf="tf")])
    pooled = pl.col("tf").cast(pl.Float64)
    entropy = (
        both_sides.group_by("w0", "w1")
        .agg(pl.col("tf").sum())
        .group_by("w0")
        .agg(bits=pooled.sum().log(2) - (pooled * pooled.log(2)).sum() / pooled.sum())
        .collect()
    )
    return [rows, tf, df, round(float(entropy["bits"].sum()), 3)]


if __name__ == "__main__":
    print(json.dumps(count(sys.argv[1])))
