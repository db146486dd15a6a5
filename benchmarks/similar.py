"""Scores `similar` against people's ratings of word pairs, and times its commands beside `run` and `top`.

    python benchmarks/similar.py CORPUS CONDITION PAIRS.tsv...

A line of PAIRS has two words and a rating. The score is Spearman's correlation on the slice that CONDITION picks, over
the pairs whose words both occur 20 times there. A word that is not listed has a similarity of 0.
"""

import functools
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import polars as pl

import termchurn

MIN_TF = 20
WORDS = ("tariff", "said", "red", "quickly", "france")


def seconds(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "termchurn", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def correlation(store, path):
    lines = [line.lower().split("\t") for line in Path(path).read_text().splitlines() if not line.startswith("#")]
    counts = store.count(sorted({word for line in lines for word in line[:2]}), literal=True)
    known = set(counts.filter(pl.col("tf") >= MIN_TF)["pattern"])

    @functools.cache
    def near(word):
        listed = store.similar(word, MIN_TF, limit=0).filter(pl.col("word").is_in(known))
        return dict(listed.select("word", "similarity").rows())

    rows = [(near(a).get(b, 0.0), float(rating)) for a, b, rating in lines if a != b and {a, b} <= known]
    pairs = pl.DataFrame(rows, {"ours": float, "theirs": float}, orient="row")
    return pairs.select(pl.corr("ours", "theirs", method="spearman")).item(), len(pairs)


def main(corpus, condition, *ratings):
    with tempfile.TemporaryDirectory() as folder:
        run, first = seconds("run", corpus, "--store", folder), seconds("similar", "war", "--store", folder)
        print(f"run {run:.1f} s; the first similar {first:.1f} s, or {first / run:.2f} times")
        rounds = [(seconds("top", "--store", folder), seconds("similar", word, "--store", folder)) for word in WORDS]
        top, later = map(median, zip(*rounds, strict=True))
        print(f"top {top:.2f} s; a later similar {later:.2f} s, or {later / top:.2f} times", flush=True)
        with termchurn.Store(folder).where(condition) as store:
            for path in ratings:
                print("{} {:.3f}, on {} pairs".format(Path(path).name, *correlation(store, path)))


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
