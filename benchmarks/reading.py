"""Times default runs of raw inputs, beside an older termchurn if one is named.

    python benchmarks/reading.py [FILE...] [--older PATH/bin/termchurn]

A CSV file of a million rows and ten fields is always among them.
"""

import argparse
import csv
import random
from pathlib import Path

from measure import TERMCHURN, Bench, print_table

ROWS = 1_000_000


def write_table(path: Path) -> Path:
    chance = random.Random(0)
    words = [f"w{chance.randrange(50_000)}" for _ in range(100_000)]
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "text", "created", "status", "score", "replies", "user", "tag", "city", "is_read"])
        for row in range(ROWS):
            start, day = row * 13 % 99_000, f"2024-{row % 12 + 1:02}-{row % 28 + 1:02}"
            text = ", ".join(" ".join(words[at : at + 6]) for at in (start, start + 50))
            numbers, names = [row % 997 / 8, row % 50], [words[row % count] for count in (5000, 300, 77)]
            table.writerow([row, text, day, ("open", "shut")[row % 2], *numbers, *names, row % 3 == 0])
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--older", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments, bench, rows = parser.parse_args(), Bench(), []
    with bench:
        for older in {None, arguments.older}:
            bench.compile_kernels(older)
        for path in [*arguments.files, write_table(Path(bench.name) / "million.csv")]:
            commands = {"Seconds": bench.termchurn(path)}
            if arguments.older:
                commands["Older"] = [arguments.older, *bench.termchurn(path)[len(TERMCHURN) :]]
            rows.append([path.name, *bench.in_turn(commands, arguments.rounds).values()])
    print_table(["Input", *commands], rows)


if __name__ == "__main__":
    main()
