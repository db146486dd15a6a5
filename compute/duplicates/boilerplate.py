"""The task behind `clean --drop-repeats`: the stretches of each document that many documents hold.

Rows: the document and the position of each common window.
Order: by shard, where windows that overlap or touch become one stretch.
Memory: as in `windows`, and the stretches themselves.
"""

import numpy as np

from termchurn.compute.assignment import Assignment
from termchurn.compute.count.returning import return_to_shards
from termchurn.compute.count.state import WorkerState
from termchurn.compute.duplicates.windows import count_windows
from termchurn.compute.exchange.bins import edges_of
from termchurn.native import I64

DOCUMENT, POSITION = range(PLACE_WIDTH := 2)


def find_boilerplate(assignment: Assignment) -> I64:
    """Rows of a doc_id, and the numbers of a stretch's first token and of the one after its last, in no order.

    The argument is the length of a window, and the fewest documents that must hold it.
    """
    worker, (length, min_df) = WorkerState.set_up(assignment), assignment.job.argument
    with worker.spool(PLACE_WIDTH) as spool:
        for found in count_windows(worker, length, with_positions=True, pad=False):
            spool.append(found.rows[(found.df >= min_df).take(found.entries), length:])
        places = return_to_shards(worker, spool)

    stretches, block = [np.empty((0, 3), np.int64)], worker.workspace.block(PLACE_WIDTH)
    with places:
        for index, (placed, shard) in enumerate(worker.shards()):
            # A spare position after each document keeps its stretches apart from the next one's.
            edges = edges_of(shard.lengths + 1)
            is_common = np.zeros(edges[-1], bool)
            for rows in places.read(index, block):
                is_common[edges[rows[:, DOCUMENT] - placed.first_document] + rows[:, POSITION]] = True
            if len(windows := np.flatnonzero(is_common)):
                gaps = np.flatnonzero(np.diff(windows) > length)
                starts, stops = windows[np.append(0, gaps + 1)], windows[np.append(gaps, -1)] + length
                documents = edges.searchsorted(starts, "right") - 1
                columns = documents + placed.first_document, starts - edges[documents], stops - edges[documents]
                stretches.append(np.column_stack(columns))
    return worker.team.reduce(np.concatenate(stretches), lambda one, other: np.concatenate([one, other]))
