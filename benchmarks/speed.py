"""termchurn beside Polars and beside an older release, and what its options and commands cost.

A CORPUS is tokenised, with a document a line: see prepare.py. Stores go under TMPDIR.
"""

import json
import statistics
import sys
from pathlib import Path

import click
from measure import COUNTS_ONLY, TERMCHURN, TOKENISED, Bench, Command, measure, print_table

FILE = click.Path(exists=True, path_type=Path)
ROUNDS = click.option("--rounds", default=5, help="Runs of each command, of which the median is given.")
POLARS = Path(__file__).with_name("polars_baseline.py")
# The goal, and each stage's share of the time that it allows.
TIMES_POLARS = 5
SHARES = {
    "launch": 0.10,
    "encode": 0.15,
    "dictionary": 0.05,
    "exchange": 0.10,
    "ngrams": 0.26,
    "entropy": 0.05,
    "model": 0.22,
    "the rest": 0.07,
}
QUERIES = [
    ["--help"],
    ["top"],
    ["top", "--length", "3", "--by", "ridf"],
    ["entropy", "the", "state"],
    ["entropy", "--specific"],
    ["sql", "SELECT count(*), sum(tf), sum(df) FROM ngrams"],
    ["search", "of the", "--limit", "20"],
]


@click.group(help=__doc__)
@click.pass_context
def main(context: click.Context) -> None:
    context.obj = Bench()
    context.with_resource(context.obj)
    context.obj.compile_kernels()


def _as_older(command: Command, older: Path) -> Command:
    """A release without --lean keeps no text in any case."""
    has_lean = "--lean" in measure([older, "run", "--help"]).output
    return [older, *(part for part in command[len(TERMCHURN) :] if has_lean or part != "--lean")]


@main.command()
@click.argument("corpus", type=FILE)
@click.option("--older", type=FILE, help="The `termchurn` command of another checkout, to run in turn too.")
@ROUNDS
@click.pass_obj
def polars(bench: Bench, corpus: Path, older: Path | None, rounds: int) -> None:
    """The benchmark job, in time and memory."""
    own = bench.termchurn(corpus, *COUNTS_ONLY)
    commands = {"Polars": [sys.executable, POLARS, corpus], "termchurn": own}
    if older:
        commands["Older"] = _as_older(own, older)
    peaks, checksums = {}, {}
    for name, command in commands.items():
        run = bench.once(command, with_memory=True)
        peaks[name], checksums[name] = run.peak_bytes, json.loads(run.output) if name == "Polars" else bench.checksums()
    _require_equal(checksums)
    seconds = bench.in_turn(commands, rounds)
    print_table(
        ["", "Seconds", "Speed, against Polars", "Peak GB", "Memory, against Polars"],
        [
            [name, seconds[name], seconds["Polars"] / seconds[name], peak / 1e9, peak / peaks["Polars"]]
            for name, peak in peaks.items()
        ],
    )


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("older", type=FILE)
@click.argument("inputs", type=FILE)
@click.argument("flags", nargs=-1)
@click.option("--first-run", is_flag=True, help="Start each run with no compiled kernels.")
@ROUNDS
@click.pass_obj
def release(bench: Bench, older: Path, inputs: Path, flags: tuple[str, ...], first_run: bool, rounds: int) -> None:
    """A run with these FLAGS, beside the same by OLDER: the `termchurn` command of another checkout."""
    own = bench.termchurn(inputs, *flags)
    commands = {"Older": _as_older(own, older), "termchurn": own}
    bench.compile_kernels(older)
    if first_run:
        commands = {name: ["env", f"TERMCHURN_CACHE={bench.cache}", *each] for name, each in commands.items()}
    checksums = {}
    seconds = bench.in_turn(commands, rounds, after=lambda name: checksums.update({name: bench.checksums()}))
    print_table(["", "Seconds", "Speed"], [[name, each, seconds["Older"] / each] for name, each in seconds.items()])
    print(bench.query("SELECT stage, round(seconds, 2) FROM run_stages"))
    # The rules of the `words` tokeniser differ a little between releases.
    if "whitespace" in flags:
        _require_equal(checksums)


def _require_equal(checksums: dict[str, list[float]]) -> None:
    first, *others = checksums.values()
    if any(other != first for other in others):
        sys.exit(f"The checksums differ: {checksums}")
    print(f"All give the checksums {first}.")


@main.command()
@click.argument("corpus", type=FILE)
@click.option("--raw", type=FILE, help="The same corpus before it was tokenised.")
@ROUNDS
@click.pass_obj
def options(bench: Bench, corpus: Path, raw: Path | None, rounds: int) -> None:
    """What each adds to the benchmark job."""
    commands = {
        "The benchmark": bench.termchurn(corpus, *COUNTS_ONLY),
        "`--ngrams 1-10`": bench.termchurn(corpus, *COUNTS_ONLY, "--ngrams", "1-10"),
        "With phrases": bench.termchurn(corpus, *TOKENISED, "--lean"),
        "With phrases, text and index": bench.termchurn(corpus, *TOKENISED),
    }
    if raw:
        commands["A default run of the raw text"] = bench.termchurn(raw)
    seconds = bench.in_turn(commands, rounds)
    print_table(
        ["Run", "Seconds", "Ratio"], [[name, each, each / seconds["The benchmark"]] for name, each in seconds.items()]
    )


@main.command()
@click.argument("corpus", type=FILE)
@click.option("--older", type=FILE, help="The `termchurn` command of another checkout, to run in turn too.")
@ROUNDS
@click.pass_obj
def budget(bench: Bench, corpus: Path, older: Path | None, rounds: int) -> None:
    """The stages of the benchmark job, beside their shares of a fifth of the time that Polars takes."""
    own = bench.termchurn(corpus, *COUNTS_ONLY)
    commands = {"termchurn": own} | ({"Older": _as_older(own, older)} if older else {})
    polars_seconds, runs = [], {name: [] for name in commands}
    for _ in range(rounds):
        polars_seconds.append(measure([sys.executable, POLARS, corpus]).seconds)
        for name, command in commands.items():
            whole = bench.once(command).seconds
            stages = {stage: seconds for stage, seconds in bench.query("FROM run_stages") if stage in SHARES}
            runs[name].append(stages | {"the rest": whole - sum(stages.values()), "all": whole})
    allowed = statistics.median(polars_seconds) / TIMES_POLARS
    rows = []
    for stage, share in (SHARES | {"all": 1}).items():
        medians = [statistics.median(run[stage] for run in each) for each in runs.values()]
        rows.append([stage, f"{share:.0%}", share * allowed, *medians, medians[0] / (share * allowed)])
    print_table(["Stage", "Share", "Budget, s", *(f"{name}, s" for name in runs), "Of its budget"], rows)


@main.command()
@click.argument("corpus", type=FILE)
@ROUNDS
@click.pass_obj
def commands(bench: Bench, corpus: Path, rounds: int) -> None:
    """Questions to the store of the benchmark job."""
    command = bench.termchurn(corpus, *COUNTS_ONLY)
    bench.once(command)
    commands = {
        f"`{' '.join(query)}`": [*TERMCHURN, *query, *["--store", bench.store] * (query != ["--help"])]
        for query in QUERIES
    }
    commands["`run`, with nothing changed"] = list(command)
    rows = [[name, statistics.median(measure(each).seconds for _ in range(rounds))] for name, each in commands.items()]
    print_table(["Command", "Seconds"], rows)


if __name__ == "__main__":
    main()
