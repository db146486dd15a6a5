"""Questions on a tenth and on 50 documents of a tokenised corpus (see prepare.py), beside a run on all of it.

python benchmarks/slices.py CORPUS [FLAGS OF RUN]
"""

import resource
import sys
from pathlib import Path

from measure import TERMCHURN, TOKENISED, Bench, Command, measure, print_table

TENTH = "doc_id % 10 = 0"


def seconds(command: Command) -> tuple[float, float]:
    """On the clock, and of processor time."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return measure(command).seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    with (bench := Bench()):
        bench.compile_kernels()
        top = [*TERMCHURN, "top", "--store", bench.store]
        times = {"The full run": seconds(bench.termchurn(Path(sys.argv[1]), *TOKENISED, *sys.argv[2:]))}
        [(step,)] = bench.query("SELECT documents // 50 FROM run")
        commands = {
            "`top` on every tenth document": [*top, "--where", TENTH],
            "The same again": [*top, "--where", TENTH],
            "`top` on 50 documents in a row": [*top, "--where", f"doc_id BETWEEN {step} AND {step + 49}"],
            "`top` on 50 documents far apart": [*top, "--where", f"doc_id % {step} = {step - 1}"],
            "`top` on the whole store": top,
        }
        times |= {name: seconds(command) for name, command in commands.items()}
    wall, processor = times["The full run"]
    rows = [[name, own[0], own[0] / wall, own[1], own[1] / processor] for name, own in times.items()]
    print_table(["", "Seconds", "Of the run's", "Processor seconds", "Of the run's"], rows)
