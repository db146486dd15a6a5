"""What Prefect adds to a run of a tokenised corpus (see prepare.py), with a running server and with none."""

import os
from pathlib import Path

import click
from measure import TOKENISED, Bench, print_table

from termchurn.flows.server import own_server


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--rounds", default=5, help="Runs of each command, of which the median is given.")
def main(corpus: Path, rounds: int) -> None:
    bench = Bench()
    with bench:
        os.environ["PREFECT_HOME"] = str(Path(bench.name) / "prefect")
        Path(os.environ["PREFECT_HOME"]).mkdir()
        bench.compile_kernels()
        direct, flow = (bench.termchurn(corpus, *TOKENISED, "--no-phrases", *more) for more in ([], ["--prefect"]))
        # This also sets up Prefect's database, which happens once.
        with own_server(temporary=False) as address:
            os.environ["PREFECT_API_URL"] = f"{address}/api"
            bench.once(flow)
            running = bench.in_turn({"direct": direct, "flow": flow}, rounds)
        del os.environ["PREFECT_API_URL"]
        temporary = bench.in_turn({"direct": direct, "flow": flow}, rounds)
    rows = [
        [name, seconds["direct"], seconds["flow"], seconds["flow"] - seconds["direct"]]
        for name, seconds in {"Running": running, "Temporary": temporary}.items()
    ]
    print_table(["Server", "`--no-prefect`", "`--prefect`", "Seconds added"], rows)


if __name__ == "__main__":
    main()
