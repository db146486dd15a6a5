"""Replies as JSON, and frames through the command line's writers, so that a download is what `--output` prints."""

from typing import Any

import duckdb
import orjson
from fastapi import Response
from polars import DataFrame

from termchurn.snapshot.row_formats import written
from termchurn.snapshot.rows import Rows, explaining_queries

_MEDIA_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson"}


def as_json(value: Any, is_utc: bool = False) -> Response:
    """A run's own times are in UTC. Those of fields have no zone."""
    text = orjson.dumps(value, default=str, option=orjson.OPT_NAIVE_UTC * is_utc | orjson.OPT_UTC_Z)
    return Response(text, media_type="application/json")


def download(frame: DataFrame, name: str, output: str, exact: bool = False) -> Response:
    with explaining_queries(), duckdb.connect(config={"threads": 1}) as connection:
        rows = Rows(connection, [connection.from_arrow(frame.to_arrow())])
        return attachment("".join(written(rows, output, exact)), name, output)


def attachment(text: str, name: str, output: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.{output}"'}
    return Response(text, headers=headers, media_type=_MEDIA_TYPES[output])
