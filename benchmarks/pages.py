"""The time and memory of a short page of very many hits: sorted, or as forms."""

import argparse
from pathlib import Path

from measure import TERMCHURN, Bench, measure, print_table

ADDRESSES = Path(__file__).parent.parent / "examples" / "sotu.jsonl.gz"
WIDE = "{20} " * 10
QUESTIONS = {
    "200 tokens, sorted by the match": ["search", WIDE, "--across-breaks", "--sort", "match"],
    "200 tokens, as forms": ["count", WIDE, "--across-breaks", "--forms"],
    "3 tokens, sorted by the left": ["search", "* * *", "--sort", "left"],
    "2 tokens, as forms": ["count", "* *", "--forms"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", default=ADDRESSES)
    corpus = parser.parse_args().corpus
    bench = Bench()
    with bench:
        bench.once(bench.termchurn(corpus, "--ngrams", "1", "--no-phrases"))
        rows = []
        for name, question in QUESTIONS.items():
            taken = measure([*TERMCHURN, *question, "--limit", "2", "--store", bench.store], with_memory=True)
            rows.append([name, taken.seconds, taken.peak_bytes // 10**6])
    print_table(["Question", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
