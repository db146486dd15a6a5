"""What `has()`, `text` and `language` add to a question on a store, and how often `language` is right.

python benchmarks/expressions.py STORE PATTERN... [--memory] [--truth EXPR]

`--truth` is an expression that gives each document's real language, as `CASE source WHEN 'europarl-greek' THEN 'el' …`.
"""

import argparse
import statistics
import time
from collections.abc import Callable

from measure import TERMCHURN, measure, print_table

import termchurn

REPEATS = 9


def milliseconds(ask: Callable[[], object]) -> float:
    """The median, after a first call that warms up."""
    times = []
    for _ in range(REPEATS + 1):
        started = time.perf_counter()
        ask()
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times[1:])


def cost_of_has(store: termchurn.Store, pattern: str) -> list[object]:
    """The same question with and without `has`, on all the documents. No condition is one that is remembered."""
    has = "has('{}')".format(pattern.replace("'", "''"))
    counting = milliseconds(lambda: store.count(pattern))
    plain = milliseconds(lambda: store.count(pattern, where=f"tokens > -{time.time_ns()}"))
    with_has = milliseconds(lambda: store.count(pattern, where=f"tokens > -{time.time_ns()} OR {has}"))
    return [pattern, store.count(pattern)["tf"].item(), counting, with_has - plain, (with_has - plain) / counting]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store")
    parser.add_argument("patterns", nargs="+")
    parser.add_argument("--memory", action="store_true", help="Also run a command for each condition, and watch it.")
    parser.add_argument("--truth", metavar="EXPR")
    options = parser.parse_args()

    store = termchurn.Store(options.store)
    rows = [cost_of_has(store, pattern) for pattern in options.patterns]
    print_table(["Pattern", "Hits", "count, ms", "Added by has, ms", "Times count"], rows)
    if options.memory:
        count = [*TERMCHURN, "count", options.patterns[0], "--store", options.store, "--where"]
        conditions = [
            "tokens > 0",
            "text LIKE '%e%'",
            "language IS DISTINCT FROM 'zu'",
            "language IS DISTINCT FROM 'xh'",
        ]
        found = {condition: measure([*count, condition], with_memory=True) for condition in conditions}
        print_table(
            ["Condition", "Seconds", "Peak GB"],
            [[name, each.seconds, each.peak_bytes / 1e9] for name, each in found.items()],
        )
    if options.truth:
        verdict = f"CASE WHEN language = ({options.truth}) THEN 'right' WHEN language NOT NULL THEN 'wrong' END"
        print_table(["language is", "Documents"], store.trend("a", verdict)["bucket", "documents"].rows())


if __name__ == "__main__":
    main()
