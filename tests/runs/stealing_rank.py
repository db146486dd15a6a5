"""One rank of test_stealing.py. Worker 0 is the slow one: it starts only when it has been asked for work."""

import json
import sys
from pathlib import Path

import numpy as np
from mpi4py import MPI

from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.channel import PLEA_TAG, wait_until
from termchurn.compute.exchange.stealing import share_bins
from termchurn.compute.exchange.team import Team
from termchurn.compute.meter import Meter

folder = Path(sys.argv[1])
plan = json.loads((folder / "plan.json").read_text())
team = Team(MPI.COMM_WORLD, Meter(MPI.COMM_WORLD.rank), message_bytes=12)
own = plan["bins"][team.rank]

bins = Bins(len(own), 2, np.empty(2 * plan["arena_rows"], np.uint32), folder, team.meter)
for number, rows in enumerate(own):
    for row in rows:
        bins.room(np.eye(len(own), dtype=np.int64)[number])[:] = row
spilled = team.meter.bytes_spilled

if team.rank == 0:
    wait_until(lambda: team.comm.Iprobe(MPI.ANY_SOURCE, PLEA_TAG))
buffer = np.empty((3, 2), np.uint32)
done = [
    [task.owner, task.number, [row for rows in task.bins.read(task.index, buffer) for row in rows.tolist()]]
    for task in share_bins(team, bins, buffer)
]
(folder / f"{team.rank}.json").write_text(json.dumps({"done": done, "spilled": team.meter.bytes_spilled - spilled}))
