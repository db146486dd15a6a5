"""What the index costs, and how fast it answers, on a tokenised corpus with a document a line.

python benchmarks/search.py cost CORPUS      a default run against a lean one, and the bytes kept
python benchmarks/search.py peer CORPUS      building and 10,000 counts, beside tokengrams (pip install tokengrams)
python benchmarks/search.py cold SMALL LARGE one command on each of two stores, such as of scales 1 and 10
python benchmarks/search.py latency STORE    single questions, in a warm process
"""

import argparse
import functools
import random
import resource
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil
from measure import TOKENISED, Bench, print_table

import termchurn
from termchurn.bounds import Bounds
from termchurn.corpus.shards.index import Index
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.snapshot.hits import corpus_of

PHRASES, LONGEST_PHRASE = 10_000, 20


def seconds(work: Callable[[], object], rounds: int = 1) -> float:
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def drawn_phrases(store: termchurn.Store, count: int) -> list[str]:
    """From places chosen at random, so that common phrases come up as often as they occur."""
    rng, parts, phrases = random.Random(0), corpus_of(store.snapshot()).parts, []
    while len(phrases) < count:
        part, length = rng.choice(parts), rng.randint(1, LONGEST_PHRASE)
        start = rng.randrange(len(part.shard.tokens))
        if len(ids := part.shard.tokens[start : start + length]) == length and ids.all():
            phrases.append(" ".join(part.shard.words.take(ids).to_pylist()))
        part.release()
    return phrases


def cost(corpus: Path, rounds: int) -> None:
    bench = Bench()
    with bench:
        bench.compile_kernels()
        runs = {"lean": bench.termchurn(corpus, *TOKENISED, "--lean"), "default": bench.termchurn(corpus, *TOKENISED)}
        times = bench.in_turn(runs, rounds)
        [(tokens,)] = bench.query("SELECT tokens FROM run")
        kept = sum(path.stat().st_size for path in (bench.store / "shards").iterdir())
    header = "Lean, s", "Default, s", "Ratio", "Bytes a token"
    print_table(header, [[times["lean"], times["default"], times["default"] / times["lean"], kept / tokens]])


def peer(corpus: Path, rounds: int) -> None:
    """Both build from word ids that are on disk. termchurn does so on one core here, and tokengrams on all."""
    from tokengrams import MemmapIndex

    bench = Bench()
    with bench:
        bench.once(bench.termchurn(corpus, *TOKENISED))
        store, folder, words = termchurn.Store(bench.store), Path(bench.name), Vocabulary()
        parts = corpus_of(store.snapshot()).parts
        np.concatenate([words.intern_all(*part.word_bytes)[part.shard.tokens] for part in parts]).tofile(folder / "ids")
        text, offsets = words.text.tobytes(), words.offsets.tolist()
        ids = {text[offsets[at] : offsets[at + 1]].decode(): at for at in range(len(words))}
        phrases = drawn_phrases(store, PHRASES)
        queries = [[ids[word] for word in phrase.split(" ")] for phrase in phrases]

        def build() -> None:
            for part in parts:
                Index.of(part.shard, Bounds().index_section).write(folder / "own", folder / "unfinished")

        def build_peer() -> MemmapIndex:
            # With a smaller vocabulary, it would read the ids as 16-bit numbers.
            return MemmapIndex.build(str(folder / "ids"), str(folder / "suffixes"), vocab=max(len(words), 1 << 17))

        builds = seconds(build, rounds), seconds(build_peer, rounds)
        index = build_peer()
        if store.count(phrases, literal=True)["tf"].to_list() != [index.count(query) for query in queries]:
            raise SystemExit("The counts differ.")
        counts = (
            seconds(lambda: store.count(phrases, literal=True), rounds),
            seconds(lambda: [index.count(query) for query in queries], rounds),
        )
    rows = [["Build", *builds, builds[0] / builds[1]], [f"{PHRASES:,} counts", *counts, counts[0] / counts[1]]]
    print_table(["Work", "termchurn, s", "tokengrams, s", "Ratio"], rows)


def cold(small: Path, large: Path, rounds: int) -> None:
    """Each command is a new process, with the files in the page cache. The phrases come from the small store."""
    store = termchurn.Store(small)
    [(word,), (pair,), (triple,)] = [store.top(n, "tf", 1, stop=True).select("ngram").row(0) for n in (1, 2, 3)]
    rare = next(phrase for phrase in drawn_phrases(store, 100) if phrase.count(" ") == 3)
    absent, gapped = " ".join(rare.split(" ")[::-1]), "{} * {} {}".format(*rare.split(" ")[:1], *rare.split(" ")[2:])
    commands = [["count", text] for text in (word, pair, triple, rare, absent, gapped, f"{word} * {pair}")]
    commands += [["search", text] for text in (pair, rare)]
    rows = []
    for command in commands:
        times: dict[Path, list[float]] = {small: [], large: []}
        for path in [small, large] * (rounds + 1):
            line = [sys.executable, "-m", "termchurn", *command, "--store", str(path)]
            times[path].append(seconds(functools.partial(subprocess.run, line, check=True, capture_output=True)))
        of_small, of_large = (statistics.median(own[1:]) for own in times.values())
        rows.append([shlex.join(command), of_small, of_large, of_large / of_small])
    print_table(["Command", "Small store, s", "Large store, s", "Ratio"], rows)


def latency(path: Path, rounds: int) -> None:
    """Memory is the process's largest resident size so far."""
    store, rows = termchurn.Store(path), []

    def report(name: str, times: list[float]) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        memory = psutil.Process().memory_info()
        rows.append(
            [name, 1000 * statistics.median(times), 1000 * max(times), peak, (memory.rss - memory.shared) / 1e6]
        )

    report("The first count", [seconds(lambda: store.count("of the"))])
    report("count --forms 'the * of the'", [seconds(lambda: store.count("the * of the", True)) for _ in range(rounds)])
    report("collocates the", [seconds(lambda: store.collocates("the")) for _ in range(rounds)])
    phrases = drawn_phrases(store, 100)
    for name, question in (("count", store.count), ("search", store.search)):
        times = [seconds(lambda: question(phrase, literal=True)) for phrase in phrases]  # noqa: B023
        report(f"{name}, each of 100 phrases", times)
    print_table(["Question", "Median, ms", "Slowest, ms", "Peak, MB", "Private, MB"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["cost", "peer", "cold", "latency"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    globals()[arguments.what](*arguments.paths, arguments.rounds)
