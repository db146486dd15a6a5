"""How termchurn scales, on tokenised corpora (see prepare.py). Stores and spills go under TMPDIR."""

import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
from measure import COUNTS_ONLY, TOKENISED, Bench, print_table

CORPUS = click.Path(exists=True, path_type=Path)
MPI_STAGE = "SELECT sum(seconds) FROM run_stages WHERE stage NOT IN ('inputs', 'model', 'check')"


@click.group(help=__doc__)
@click.pass_context
def main(context: click.Context) -> None:
    context.obj = Bench()
    context.with_resource(context.obj)
    context.obj.compile_kernels()


@main.command(context_settings={"ignore_unknown_options": True})
@click.option("--corpus", "corpora", type=CORPUS, multiple=True, required=True)
@click.argument("flags", nargs=-1)
@click.pass_obj
def sizes(bench: Bench, corpora: tuple[Path, ...], flags: tuple[str, ...]) -> None:
    """One run of each corpus with these FLAGS, such as --memory 2GB."""
    rows = []
    for corpus in corpora:
        run = bench.once(bench.termchurn(corpus, *TOKENISED, *flags), with_memory=True)
        [(tokens, words, cutoff)] = bench.query(
            "SELECT tokens, (SELECT count(*) FROM words), settings->>'min_count' FROM run"
        )
        [(sent, spilled)] = bench.query("SELECT sum(bytes_exchanged), sum(bytes_spilled) FROM run_ranks")
        shards = sum(path.stat().st_size for path in (bench.store / "shards").iterdir())
        in_bytes = run.peak_bytes, sent, spilled, shards, (bench.store / "current.duckdb").stat().st_size
        rows.append([f"{tokens:,}", f"{words:,}", cutoff, run.seconds, *(size / 1e9 for size in in_bytes)])
        print(
            corpus.name, bench.checksums(), [(stage, round(each, 1)) for stage, each in bench.query("FROM run_stages")]
        )
    print_table(
        ["Tokens", "Words", "Cut-off", "Seconds", "Peak GB", "Sent GB", "Spilled GB", "Shards GB", "Database GB"], rows
    )


@main.command()
@click.argument("corpus", type=CORPUS)
@click.option("--rounds", default=3)
@click.pass_obj
def workers(bench: Bench, corpus: Path, rounds: int) -> None:
    """The MPI stage, launch included, with one worker and with two.

    The control is two unrelated runs of one worker at once: what a second core is worth on this machine.
    """

    def seconds(folder: Bench, count: int = 1) -> float:
        folder.once(folder.termchurn(corpus, *COUNTS_ONLY, "--workers", str(count)))
        return folder.query(MPI_STAGE)[0][0]

    def side_by_side() -> float:
        other = Bench()
        with other, ThreadPoolExecutor() as threads:
            return statistics.mean(threads.map(seconds, [bench, other]))

    times = [(seconds(bench), seconds(bench, 2), side_by_side()) for _ in range(rounds)]
    named = [*enumerate(times, 1), ("Medians", map(statistics.median, zip(*times, strict=True)))]
    print_table(
        ["Round", "1 worker", "2 workers", "Speed-up", "Two runs at once", "Their speed-up"],
        [[name, one, two, one / two, both, 2 * one / both] for name, (one, two, both) in named],
    )


@main.command()
@click.argument("corpus", type=CORPUS)
@click.option("--parts", default=64)
@click.pass_obj
def sub(bench: Bench, corpus: Path, parts: int) -> None:
    """What --sub does to the balance of parts, and to the number of partials."""
    rows = []
    for value in (1, 2, 4, 16, 64):
        bench.once(bench.termchurn(corpus, *TOKENISED, "--ngrams", "1-2", "--parts", str(parts), "--sub", str(value)))
        loads = "SELECT sum(total) AS load, count(*) AS partials FROM entropy_partials GROUP BY part"
        [(imbalance, partials)] = bench.query(f"SELECT max(load) / avg(load), sum(partials) FROM ({loads})")
        rows.append([value, imbalance, f"{partials:,}"])
    print_table(["`--sub`", "Largest part over the mean", "Partials"], rows)


@main.command()
@click.argument("corpus", type=CORPUS)
@click.option("--rounds", default=3)
@click.pass_obj
def skew(bench: Bench, corpus: Path, rounds: int) -> None:
    """Skewed inputs under --memory 2GB, each beside as many bytes of CORPUS, which should have 200 MB."""
    rows = []
    skewed, ordinary = Path(bench.name) / "skewed.txt", Path(bench.name) / "ordinary.txt"
    for name, text in _skewed_texts(corpus):
        skewed.write_bytes(text)
        ordinary.write_bytes(_start_of(corpus, len(text)))
        commands = {
            path.stem: bench.termchurn(path, "--docs", "line", "--memory", "2GB") for path in (skewed, ordinary)
        }
        seconds = bench.in_turn(commands, rounds)
        peak = bench.once(commands["skewed"], with_memory=True).peak_bytes
        ratio = seconds["skewed"] / seconds["ordinary"]
        rows.append([name, len(text) // 10**6, seconds["skewed"], seconds["ordinary"], ratio, peak / 1e9])
    print_table(["Input", "MB", "Seconds", "Ordinary text", "Ratio", "Peak GB"], rows)


def _skewed_texts(corpus: Path) -> Iterator[tuple[str, bytes]]:
    yield "One word 20 million times", b"a " * 20_000_000
    yield "One word with 2 million neighbours", b"".join(b"hub w%d " % number for number in range(2_000_000))
    yield "One document copied 100,000 times", (b" ".join(_start_of(corpus, 10**6).split()[:200]) + b"\n") * 100_000
    yield "One document of 200 MB", _start_of(corpus, 200_000_000).replace(b"\n", b" ")


def _start_of(corpus: Path, size: int) -> bytes:
    with corpus.open("rb") as file:
        return file.read(size).rpartition(b" ")[0]


if __name__ == "__main__":
    main()
