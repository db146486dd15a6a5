"""`info`: what a run is."""

import json
from dataclasses import replace
from datetime import datetime
from typing import Any

from duckdb import ConstantExpression

from termchurn.folder import HIDDEN_PATTERN
from termchurn.questions.declaration import question
from termchurn.questions.parameters import Limit, Offset
from termchurn.snapshot.rows import Rows
from termchurn.snapshot.run import Snapshot

_RUN = {"run_id": str, "started_at": datetime, "finished_at": datetime, "documents": int, "tokens": int}
_RUN |= {"version": str, "format_version": int, "oversized_tokens": int, "rejected": int}


@question(_RUN | {"settings": str}, beside=_RUN | {"settings": dict[str, Any]})
def info(snapshot: Snapshot, limit: Limit = 0, offset: Offset = 0) -> Rows:
    """Describe the run that answers: its id, size and settings."""
    [described] = snapshot.rows("explore/info").records()
    settings = json.loads(described["settings"])
    # A database of format 1 or 2 has the patterns themselves.
    settings["ignore"] = [HIDDEN_PATTERN] * len(snapshot.recorded.ignore)
    shown = (
        snapshot.rows("explore/info")
        .page(limit, offset)
        .project(f"* REPLACE ({ConstantExpression(json.dumps(settings))} AS settings)")
    )
    return replace(shown, beside=described | {"settings": settings})
