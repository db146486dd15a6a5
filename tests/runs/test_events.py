import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from termchurn.compute import events
from termchurn.pipeline.launcher import LOCAL_ENVIRONMENT, LOCAL_MPIEXEC

TEXTS = [("a +. \n" + events.MARK + " é😀 ") * 20, *("x" * length for length in range(300))]


@pytest.mark.parametrize("launcher", [[LOCAL_MPIEXEC], ["mpiexec", "-prepend-rank"]])
def test_events_arrive_whole_when_all_ranks_talk_at_once(launcher):
    script = (
        "from mpi4py import MPI; from termchurn.compute import events; MPI.COMM_WORLD.Barrier()\n"
        f"for text in {TEXTS!r} * 5: events.emit('log', text=text)"
    )
    command = [Path(sys.executable).with_name(launcher[0]), *launcher[1:], "-n", "4", sys.executable, "-c", script]
    output = subprocess.check_output(command, env=os.environ | LOCAL_ENVIRONMENT, text=True, timeout=120)
    assert Counter(event["text"] for event in events.parse(output.splitlines())) == Counter(TEXTS * 20)


def test_other_lines_pass_through():
    lines = ["Segmentation fault\n", f"{events.MARK} cut sho\n"]
    assert list(events.parse(lines)) == lines
