"""One rank of test_stealing.py. Worker 0 is the slow one: it starts only when it has been asked for work."""

import json
import sys
from pathlib import Path

import numpy as np
from mpi4py import MPI

from termchurn.compute.exchange.bins import Bins
from termchurn.compute.exchange.channel import STEAL_REQUEST_TAG, wait_until
from termchurn.compute.exchange.mpi_team import MpiTeam
from termchurn.compute.metrics import Metrics

folder = Path(sys.argv[1])
plan = json.loads((folder / "plan.json").read_text())
team = MpiTeam(MPI.COMM_WORLD, Metrics(MPI.COMM_WORLD.rank), message_bytes=12)
own = plan["bins"][team.rank]

bins = Bins(len(own), 2, np.empty(2 * plan["arena_rows"], np.uint32), folder, team.metrics)
for number, rows in enumerate(own):
    for row in rows:
        bins.room(np.eye(len(own), dtype=np.int64)[number])[:] = row
spilled = team.metrics.bytes_spilled

if team.rank == 0:
    wait_until(lambda: team.comm.Iprobe(MPI.ANY_SOURCE, STEAL_REQUEST_TAG))
buffer = np.empty((3, 2), np.uint32)
done = [
    [task.owner, task.number, [row for rows in task.bins.read(task.index, buffer) for row in rows.tolist()]]
    for task in team.chores(bins, buffer)
]
(folder / f"{team.rank}.json").write_text(json.dumps({"done": done, "spilled": team.metrics.bytes_spilled - spilled}))
