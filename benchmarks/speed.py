"""termchurn beside Polars on a tokenised corpus (see prepare.py), and what its options and queries cost."""

import json
import statistics
import sys
from pathlib import Path

import click
from measure import TERMCHURN, TOKENISED, Bench, measure, print_table

QUERIES = [
    ["--help"],
    ["top"],
    ["top", "--length", "3", "--by", "ridf"],
    ["entropy", "the", "state"],
    ["entropy", "--specific"],
    ["sql", "SELECT count(*), sum(tf), sum(df) FROM ngrams"],
    ["kwic", "of the", "--limit", "20"],
]


def beside_polars(bench: Bench, corpus: Path, rounds: int) -> None:
    commands = {
        "Polars": [sys.executable, str(Path(__file__).with_name("polars_baseline.py")), corpus],
        "termchurn": bench.termchurn(corpus, *TOKENISED, "--no-phrases"),
    }
    seconds = bench.in_turn(commands, rounds)
    peer, own = (bench.once(command, with_memory=True) for command in commands.values())
    if json.loads(peer.output) != bench.checksums():
        sys.exit(f"The checksums differ: {peer.output} against {bench.checksums()}")
    rows = [
        ["Polars", seconds["Polars"], peer.peak_bytes / 1e9],
        ["termchurn", seconds["termchurn"], own.peak_bytes / 1e9],
        ["Ratio", seconds["Polars"] / seconds["termchurn"], peer.peak_bytes / own.peak_bytes],
    ]
    print_table(["", "Seconds", "Peak GB"], rows)
    print(f"\nBoth give the checksums {bench.checksums()}.")


def options(bench: Bench, corpus: Path, raw: Path | None, rounds: int) -> None:
    plain = [*TOKENISED, "--no-phrases"]
    commands = {
        "The benchmark": bench.termchurn(corpus, *plain),
        "`--ngrams 1-10`": bench.termchurn(corpus, *plain, "--ngrams", "1-10"),
        "With phrases": bench.termchurn(corpus, *TOKENISED),
    }
    if raw:
        commands |= {"Raw text": bench.termchurn(raw, "--no-phrases"), "Raw text, with phrases": bench.termchurn(raw)}
    seconds = bench.in_turn(commands, rounds)
    print_table(
        ["Run", "Seconds", "Ratio"], [[name, each, each / seconds["The benchmark"]] for name, each in seconds.items()]
    )


def stages_and_queries(bench: Bench, corpus: Path, rounds: int) -> None:
    command = bench.termchurn(corpus, *TOKENISED, "--no-phrases")
    whole = bench.once(command).seconds
    stages = bench.query("FROM run_stages")
    print_table(["Stage", "Seconds"], [*stages, ["the rest", whole - sum(seconds for _, seconds in stages)]])

    commands = {
        f"`{' '.join(query)}`": [*TERMCHURN, *query, *["--store", bench.store] * (query != ["--help"])]
        for query in QUERIES
    }
    commands["`run`, with nothing changed"] = list(command)
    rows = [[name, statistics.median(measure(each).seconds for _ in range(rounds))] for name, each in commands.items()]
    print_table(["Command", "Seconds"], rows)


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--raw", type=click.Path(exists=True, path_type=Path), help="The same corpus before it was tokenised.")
@click.option("--rounds", default=5, help="Runs of each command, of which the median is given.")
def main(corpus: Path, raw: Path | None, rounds: int) -> None:
    bench = Bench()
    with bench:
        bench.compile_kernels()
        beside_polars(bench, corpus, rounds)
        options(bench, corpus, raw, rounds)
        stages_and_queries(bench, corpus, rounds)


if __name__ == "__main__":
    main()
