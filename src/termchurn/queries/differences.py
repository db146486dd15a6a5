"""What changed between two runs."""

from dataclasses import replace
from typing import Annotated

from termchurn.queries import comparisons
from termchurn.queries.choices import Direction
from termchurn.queries.comparisons import SCORES, By, Fragments, Numbers
from termchurn.queries.declaring import Job, question
from termchurn.queries.history import Change
from termchurn.queries.parameters import Argument, Limit, Offset, Option
from termchurn.queries.rows import Rows
from termchurn.queries.snapshot import Snapshot


@question(
    Job.COMPARE,
    {"ngram": str, "n": int, "old_count": int | None, "new_count": int | None} | SCORES,
    [{"direction": "rising"}],
)
def diff(
    snapshot: Snapshot,
    old: Annotated[str | None, Argument("A run's id. By default, the one before the new run.", "OLD")] = None,
    new: Annotated[str | None, Argument("A run's id. By default, the newest.", "NEW")] = None,
    by: By = "df",
    limit: Limit = 20,
    offset: Offset = 0,
    direction: Annotated[Direction, Option("Which changes to list.")] = "both",
    numbers: Numbers = False,
    fragments: Fragments = False,
) -> Rows:
    """Rank the n-grams that rose or fell between two runs.

    OLD and NEW are ids from `termchurn runs`. By default they are the last two. What fell has a negative log_ratio.
    """
    change = Change(snapshot, old, new)
    rows = comparisons.diff(change, by, limit, offset, direction, numbers, fragments)
    return replace(rows, notes=[change.description])
