"""Every rank but the first: encodes what the manager hands it, then does the job's task with the others."""

import operator
import pkgutil

from termchurn.compute.assignment import Assignment
from termchurn.compute.budget import Budget
from termchurn.compute.exchange.channel import MANAGER, Channel
from termchurn.compute.exchange.team import Team
from termchurn.compute.job import Job
from termchurn.compute.lifetime import loading
from termchurn.native.objects import compile_imported
from termchurn.tokens import segments


def work(job: Job, world: Channel, team: Team, budget: Budget) -> None:
    budget.require()
    with loading():
        task = pkgutil.resolve_name(job.task) if job.task else None
        if job.corpus is None:
            from termchurn.compute.encode.encoder import Encoder
    with team.metrics.stage("compile"):
        # The first call of a kernel compiles all that have been imported, and this imports the tokeniser's.
        segments("", job.settings)
        compile_imported()

    if (corpus := job.corpus) is None:
        with team.metrics.stage("encode"):
            corpus = Encoder(job, team.rank).serve(world)
    result = task(Assignment.of(job, team, budget, corpus)) if task and corpus else None
    costs = team.reduce(team.metrics.costs, operator.add)
    if team.is_root:
        world.send((result, costs), MANAGER)
