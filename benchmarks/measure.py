"""Times whole processes, and samples their memory."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import duckdb
import psutil

TERMCHURN = [sys.executable, "-m", "termchurn"]
TOKENISED = ["--tokenizer", "whitespace", "--docs", "line"]
COUNTS_ONLY = [*TOKENISED, "--lean", "--no-phrases"]
SECONDS_BETWEEN_SAMPLES = 0.1

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    output: str


def measure(command: Command, with_memory: bool = False) -> Measurement:
    """Memory is the peak of PSS, summed over the process and all under it. Sampling it slows a run a little."""
    peak, is_over = 0, threading.Event()

    def sample(pid: int) -> None:
        nonlocal peak
        while not is_over.wait(SECONDS_BETWEEN_SAMPLES):
            with suppress(psutil.NoSuchProcess):
                family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))

    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        if with_memory:
            threading.Thread(target=sample, args=[process.pid]).start()
        output, messages = process.communicate()
    is_over.set()
    if process.returncode:
        sys.exit(f"{command} failed:\n{messages}")
    return Measurement(time.perf_counter() - started, peak, output)


class Bench(tempfile.TemporaryDirectory[str]):
    """A folder for stores, under TMPDIR. Every run starts with no store."""

    @property
    def store(self) -> Path:
        return Path(self.name) / "store"

    @property
    def cache(self) -> Path:
        """A folder for TERMCHURN_CACHE, which is as new for every run."""
        return Path(self.name) / "cache"

    def termchurn(self, corpus: Path, *flags: str) -> Command:
        prefect = [] if "--prefect" in flags else ["--no-prefect"]
        return [*TERMCHURN, "run", corpus, "--store", self.store, *prefect, *flags]

    def once(self, command: Command, with_memory: bool = False) -> Measurement:
        for folder in (self.store, self.cache):
            shutil.rmtree(folder, ignore_errors=True)
        return measure(command, with_memory)

    def in_turn(
        self, commands: Mapping[str, Command], rounds: int, after: Callable[[str], object] = str
    ) -> dict[str, float]:
        """Each command's median seconds. Taking turns spreads any drift of the machine over all of them."""
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(rounds):
            for name, command in commands.items():
                times[name].append(self.once(command).seconds)
                after(name)
        for name, seconds in times.items():
            print(f"{name}: {' '.join(f'{each:.2f}' for each in seconds)} s", file=sys.stderr)
        return {name: statistics.median(seconds) for name, seconds in times.items()}

    def query(self, sql: str) -> list[tuple]:
        with duckdb.connect(self.store / "current.duckdb", read_only=True) as connection:
            return connection.execute(sql).fetchall()

    def checksums(self) -> list[float]:
        """The number of n-grams, their summed tf and df, and the words' summed entropy."""
        return list(
            *self.query("SELECT count(*), sum(tf), sum(df), (SELECT round(sum(entropy), 3) FROM words) FROM ngrams")
        )

    def compile_kernels(self, older: Path | None = None) -> None:
        sample = Path(self.name) / "sample.txt"
        sample.write_text("a first run compiles the kernels")
        self.once([older, *self.termchurn(sample)[len(TERMCHURN) :]] if older else self.termchurn(sample))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown."""
    print()
    for row in [header, ["---"] * len(header), *rows]:
        print(
            "| " + " | ".join(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |",
            flush=True,
        )
