"""Does a small job in the process that asks for it, since starting ranks would take longer than the job."""

import pkgutil
from collections.abc import Callable

from termchurn.compute.assignment import Assignment
from termchurn.compute.budget import MB, Budget
from termchurn.compute.exchange.team import Team
from termchurn.compute.job import Job, Report
from termchurn.compute.metrics import Metrics
from termchurn.compute.tasks import Result, Task

MOST_MEMORY = 600 * MB


def work_alone(job: Job, task: Task[Result], progress: Callable[[str, int, int], None]) -> Report[Result]:
    """The job must have a corpus."""
    assert job.corpus
    team, budget = Team(Metrics(rank=1), progress), Budget(min(job.memory, MOST_MEMORY), workers=1)
    result = pkgutil.resolve_name(task.function)(Assignment.of(job, team, budget, job.corpus), **vars(task))
    return Report(None, result, team.metrics.costs)
