"""The bodies of the API's answers. They are made in a sandbox, where a long one can harm nothing."""

from dataclasses import replace
from datetime import datetime
from typing import Any

import orjson

from termchurn.dashboard.served import within_row_limit
from termchurn.questions import catalog
from termchurn.store import Store


def body_of(store: Store, name: str, arguments: dict[str, Any], output: str, exact: bool) -> tuple[str, bytes]:
    """Its format and its bytes. A download is what `--output` prints."""
    question, reply = catalog.find(name), within_row_limit(store, name, **arguments)
    if isinstance(reply.value, str):
        return "json", orjson.dumps({"text": reply.value})
    if question.takes_document:
        # The one document of a request has no id.
        reply = replace(reply, value=reply.value.drop("id", strict=False))
    if output != "json":
        return output, reply.written(output, exact).encode()
    answer = {"rows": reply.value.to_dicts(), **reply.beside} | ({"notes": reply.notes} if reply.notes else {})
    # A run's own times are in UTC. Those of fields have no zone.
    is_utc = datetime in (question.columns or {}).values()
    return output, orjson.dumps(answer, default=str, option=orjson.OPT_NAIVE_UTC * is_utc | orjson.OPT_UTC_Z)
