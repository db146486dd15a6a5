"""Questions on a tenth and on 50 documents of a tokenised corpus (see prepare.py), beside a run on all of it.

python benchmarks/slices.py CORPUS [FLAGS OF RUN]
"""

import sys
from pathlib import Path

from measure import TERMCHURN, TOKENISED, Bench, measure, print_table

TENTH = "doc_id % 10 = 0"


if __name__ == "__main__":
    with (bench := Bench()):
        bench.compile_kernels()
        top = [*TERMCHURN, "top", "--store", bench.store]
        times = {"The full run": measure(bench.termchurn(Path(sys.argv[1]), *TOKENISED, *sys.argv[2:])).seconds}
        [(step,)] = bench.query("SELECT documents // 50 FROM run")
        commands = {
            "`top` on every tenth document": [*top, "--where", TENTH],
            "The same again": [*top, "--where", TENTH],
            "`top` on 50 documents in a row": [*top, "--where", f"doc_id BETWEEN {step} AND {step + 49}"],
            "`top` on 50 documents far apart": [*top, "--where", f"doc_id % {step} = {step - 1}"],
            "`top` on the whole store": top,
        }
        times |= {name: measure(command).seconds for name, command in commands.items()}
    run, plain = times["The full run"], times["`top` on the whole store"]
    rows = [[name, seconds, seconds / run, seconds / plain] for name, seconds in times.items()]
    print_table(["", "Seconds", "Of the run's", "Of a plain `top`'s"], rows)
