"""Every rank but the first: encodes what the manager hands it, then does the job's task with the others."""

import operator
import pkgutil

from termchurn.compute.assignment import Assignment
from termchurn.compute.budget import Budget
from termchurn.compute.exchange.channel import MANAGER, Channel
from termchurn.compute.exchange.team import Team
from termchurn.compute.job import Job
from termchurn.compute.lifetime import loading
from termchurn.compute.tasks import Task
from termchurn.native.objects import compile_if_needed


def work(job: Job, task: Task | None, world: Channel, team: Team, budget: Budget) -> None:
    budget.require()
    with loading():
        function = task and pkgutil.resolve_name(task.function)
        if job.corpus is None:
            from termchurn.compute.encode.encoder import Encoder
    with team.metrics.stage("compile"):
        compile_if_needed()

    if (corpus := job.corpus) is None:
        with team.metrics.stage("encode"):
            corpus = Encoder(job, team.rank).serve(world)
    result = function(Assignment.of(job, team, budget, corpus), **vars(task)) if function and corpus else None
    costs = team.reduce(team.metrics.costs, operator.add)
    if team.is_root:
        world.send((result, costs), MANAGER)
