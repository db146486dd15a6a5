"""`info`: what a run is."""

import json
from dataclasses import replace
from typing import Any

from termchurn.questions.compare import runs
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot

_RUN = runs.COLUMNS | {"version": str, "format_version": int, "oversized_tokens": int, "rejected": int}


@question(_RUN | {"settings": str}, beside=_RUN | {"settings": dict[str, Any]})
def info(snapshot: Snapshot, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Describe the run that answers: its id, size and settings."""
    [described] = snapshot.rows("explore/info").records()
    described["settings"] = json.loads(described["settings"])
    return replace(snapshot.rows("explore/info").page(limit, offset), beside=described)
