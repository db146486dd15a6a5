"""What auditing costs. A CORPUS is tokenised, with a document a line.

python benchmarks/audit.py peer CORPUS             `run` and `duplicates` beside MinHash (pip install rensa)
python benchmarks/audit.py size CORPUS...          `duplicates` on each, with its memory
python benchmarks/audit.py skew                    `duplicates` where all documents have much in common
python benchmarks/audit.py templates               `duplicates` and `overlap` of forms, and of ten times as many
python benchmarks/audit.py overlap FILE INPUT      `overlap` of INPUT, beside a default run on FILE, in any format
"""

import argparse
import csv
import itertools
import random
import shutil
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from measure import TERMCHURN, TOKENISED, Bench, Command, measure, print_table

# The least that `duplicates` needs of a run.
WORDS_ONLY = [*TOKENISED, "--lean", "--no-phrases", "--ngrams", "1"]
SIMILARITY, SHINGLE = 0.8, 5


class Cost(NamedTuple):
    seconds: float
    output: str


def cost_of(*commands: Command) -> Cost:
    done = [measure(command) for command in commands]
    return Cost(sum(each.seconds for each in done), done[-1].output)


def in_turn(jobs: dict[str, Callable[[], Cost]], rounds: int) -> dict[str, Cost]:
    """Each job's median, and its last output."""
    costs = [{name: job() for name, job in jobs.items()} for _ in range(rounds)]
    seconds = {name: statistics.median(each[name].seconds for each in costs) for name in jobs}
    return {name: Cost(seconds[name], costs[-1][name].output) for name in jobs}


def duplicates(bench: Bench, *flags: str) -> Command:
    """The command, with no answer kept from an earlier one."""
    shutil.rmtree(bench.store / "slices", ignore_errors=True)
    return [*TERMCHURN, "duplicates", "--store", bench.store, "--limit", "0", "--output", "csv", *flags]


def clusters_in(output: str) -> list[list[int]]:
    lines = defaultdict(list)
    for row in csv.DictReader(output.splitlines()):
        lines[row["cluster"]].append(int(row["line"]))
    return list(lines.values())


def peer(bench: Bench, corpus: Path, rounds: int) -> None:
    def from_the_file() -> Cost:
        shutil.rmtree(bench.store, ignore_errors=True)
        return cost_of(bench.termchurn(corpus, *WORDS_ONLY), duplicates(bench))

    baseline = [sys.executable, str(Path(__file__).with_name("minhash_baseline.py"))]
    jobs = {"run, duplicates": from_the_file, "duplicates alone": lambda: cost_of(duplicates(bench))}
    jobs |= {f"rensa, {way}": lambda way=way: cost_of([*baseline, way, corpus]) for way in ("strings", "hashes")}
    costs, documents = in_turn(jobs, rounds), corpus.read_text(encoding="utf-8").split("\n")

    def is_similar(pair: tuple[int, ...]) -> bool:
        one, other = (shingles(documents[line - 1].split()) for line in pair)
        return len(one & other) / len(one | other) >= SIMILARITY

    clusters = clusters_in(costs["duplicates alone"].output)
    true = set(filter(is_similar, (pair for lines in clusters for pair in itertools.combinations(lines, 2))))
    rows = []
    for name, cost in costs.items():
        found = {tuple(map(int, line.split())) for line in cost.output.splitlines()} if "rensa" in name else true
        if any(map(is_similar, found - true)):
            sys.exit(f"{name} found a similar pair that is in no cluster.")
        rows.append([name, cost.seconds, len(found), len(true - found), len(found - true)])
    print_table(["", "Seconds", "Pairs", "Missed", "Invented"], rows)


def shingles(words: list[str]) -> set[tuple[str, ...]]:
    return set(zip(*(words[at:] for at in range(SHINGLE)), strict=False)) or {tuple(words)}


def size(bench: Bench, corpora: list[Path], rounds: int, flags: list[str]) -> None:
    rows = []
    for corpus in corpora:
        bench.once(bench.termchurn(corpus, *WORDS_ONLY))
        cost = in_turn({"": lambda: cost_of(duplicates(bench, *flags))}, rounds)[""]
        peak = measure(duplicates(bench, *flags), with_memory=True).peak_bytes / 1e6
        clusters = clusters_in(cost.output)
        rows.append([corpus.name, cost.seconds, round(peak), len(clusters), sum(map(len, clusters))])
    print_table(["Corpus", "Seconds", "Peak MB", "Clusters", "Documents in them"], rows)


def skewed_corpora(folder: Path, counts: list[int]) -> Iterator[Path]:
    rng = random.Random(0)

    def words(count: int) -> str:
        return " ".join(f"w{rng.randrange(50_000)}" for _ in range(count))

    head, tail = words(20), words(80)
    kinds = {
        "copies": lambda _: f"{head} {tail}",
        "footer": lambda _: f"{words(rng.randint(1, 40))} {tail}",
        "ticket": lambda number: f"{head} ticket{number} {tail}",
        "ticket-twice": lambda number: f"{head} ticket{number // 2} {tail}",
        "short-ticket": lambda number: f"{head} ticket{number} {tail[:150]}",
    }
    for (kind, document), count in itertools.product(kinds.items(), counts):
        (path := folder / f"{kind}-{count}.txt").write_text("\n".join(map(document, range(count))))
        yield path


def templates(bench: Bench, value_counts: list[int], rounds: int) -> None:
    """Order confirmations of 35 words, with five slots."""
    form = (
        "Dear name{}, thank you for shopping with us. Your order of item{} left our depot in town{} this morning, "
        "and should reach you by day{}. Please rate your driver, driver{}, on our site when it has."
    )
    rng, corpus, rows = random.Random(0), Path(bench.name, "forms.txt"), []
    asking = [*TERMCHURN, "overlap", corpus, "--docs", "line", "--store", bench.store, "--output", "csv"]
    questions = {"duplicates": (20_000, lambda: duplicates(bench)), "overlap": (5_000, lambda: asking)}
    for (name, (fewest, command)), values in itertools.product(questions.items(), value_counts):
        seconds = []
        for count in (fewest, 10 * fewest):
            corpus.write_text("\n".join(form.format(*rng.choices(range(values), k=5)) for _ in range(count)))
            bench.once(bench.termchurn(corpus, "--docs", "line", "--no-phrases", "--ngrams", "1"))
            seconds.append(in_turn({"": lambda command=command: cost_of(command())}, rounds)[""].seconds)
        rows.append([name, values, fewest, *seconds, seconds[1] / seconds[0]])
    print_table(["", "Values of a slot", "Documents", "Seconds", "Ten times as many", "Ratio"], rows)


def overlap(bench: Bench, corpus: Path, given: Path, rounds: int) -> None:
    def run() -> Cost:
        shutil.rmtree(bench.store, ignore_errors=True)
        return cost_of(bench.termchurn(corpus))

    asking = [*TERMCHURN, "overlap", given, "--store", bench.store, "--output", "csv"]
    costs = in_turn({"run": run, "overlap": lambda: cost_of(asking)}, rounds)
    print_table(["", "Seconds"], [[name, cost.seconds] for name, cost in costs.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["peer", "size", "skew", "templates", "overlap"])
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--documents", type=int, nargs="+", default=[10_000, 100_000], help="for skew")
    parser.add_argument("--values", type=int, nargs="+", default=[10, 100], help="of each slot, for templates")
    parser.add_argument("--memory", help="for size and skew")
    given = parser.parse_args()
    with (bench := Bench()):
        bench.compile_kernels()
        for question in (["duplicates"], ["overlap", Path(bench.name, "sample.txt")]):
            measure([*TERMCHURN, *question, "--store", bench.store])
        if given.what == "peer":
            peer(bench, *given.paths, given.rounds)
        elif given.what == "templates":
            templates(bench, given.values, given.rounds)
        elif given.what == "overlap":
            overlap(bench, *given.paths, given.rounds)
        else:
            corpora = given.paths or list(skewed_corpora(Path(bench.name), given.documents))
            size(bench, corpora, given.rounds, ["--memory", given.memory] if given.memory else [])


if __name__ == "__main__":
    main()
