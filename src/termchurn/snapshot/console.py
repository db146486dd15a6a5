"""SQL from someone who may only read the store.

Each query gets a process of its own, which runs this module. DuckDB's memory limit leaves out what some functions
allocate, and it cannot be interrupted within one, so the operating system has the last word on both.
"""

import base64
import json
import math
import os
import re
import resource
import signal
import subprocess
import sys
import threading
import time
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb

from termchurn.errors import UsageError
from termchurn.folder import StoreFolder
from termchurn.settings import checked, parsing
from termchurn.snapshot import row_formats
from termchurn.snapshot.expressions import SnapshotContent
from termchurn.snapshot.rows import Rows, explaining_queries
from termchurn.snapshot.run import OpenRun, Snapshot, connect, remembered
from termchurn.snapshot.typed_text import encodable
from termchurn.snapshot.user_sql import naming_flags, statements_of, without_final_semicolon
from termchurn.sql.expressions import Evaluator

if TYPE_CHECKING:
    from termchurn.native import I64

SECONDS = 10
ROWS = 1000
MEMORY_BYTES = 1 << 30
RESULT_CHARACTERS = 16_000_000

_ONLY_READING = "The console runs one statement at a time, and only one that reads, such as SELECT."
# DuckDB makes several statements of a PIVOT.
_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN, duckdb.StatementType.MULTI)
_WANTS_A_FILE = re.compile("has been disabled by configuration|file system operations are disabled")

_SPARES_LOCK = threading.Lock()


@dataclass(frozen=True)
class Answer:
    """`rows` hold JSON values, and `csv` is the same rows. `numeric` says which columns are numbers."""

    columns: list[str]
    numeric: list[bool]
    rows: list[dict[str, Any]]
    csv: str
    truncated: bool


def console(snapshot: Snapshot, query: str, seconds: float = SECONDS, max_rows: int = ROWS) -> Answer:
    query = without_final_semicolon(encodable(query))
    first, *others = statements_of(snapshot.cursor(), query)
    if others or first.type not in _READING:
        raise UsageError(_ONLY_READING)
    max_rows = checked("max_rows", max_rows, parsing.whole(1))
    with naming_flags(snapshot):
        return Answer(**_ask(snapshot.counted, seconds, query=query, max_rows=max_rows))


def matching(snapshot: Snapshot, condition: str) -> "I64":
    """The documents that meet a condition, which is held to the console's limits."""
    import numpy as np

    return np.frombuffer(base64.b64decode(_ask(snapshot, SECONDS, condition=condition)), np.int64)


def _ask(snapshot: Snapshot, seconds: float, **request: Any) -> Any:
    with _take_process(snapshot) as process:
        try:
            output, _ = process.communicate(json.dumps(request | {"seconds": seconds}) + "\n", timeout=seconds)
        except subprocess.TimeoutExpired:
            raise UsageError(f"The query was stopped at the console's limit of {seconds:g} seconds.") from None
        finally:
            process.kill()
    if process.returncode == 0:
        return json.loads(output)
    if process.returncode != UsageError.exit_status:
        raise UsageError(f"The query failed, most likely at the console's limit of {MEMORY_BYTES >> 30} GB of memory.")
    if _WANTS_A_FILE.search(refusal := json.loads(output)):
        refusal = (
            "Only the store's tables can be read here. To use a file of your own, run `termchurn sql` or `Store.sql`."
        )
    raise UsageError(refusal)


@remembered
def _spares(snapshot: Snapshot) -> list[subprocess.Popen[str]]:
    spares: list[subprocess.Popen[str]] = []
    weakref.finalize(snapshot, _dismiss, spares)
    return spares


def _take_process(snapshot: Snapshot) -> subprocess.Popen[str]:
    """Starting one takes longer than most queries do, so the next is started now. It ends with the snapshot."""
    with _SPARES_LOCK:
        spares = _spares(snapshot)
        if not spares or spares[0].poll() is not None:
            _dismiss(spares)
            spares.append(_start(snapshot.path))
        spares.append(_start(snapshot.path))
        return spares.pop(0)


def _start(path: Path) -> subprocess.Popen[str]:
    command = [sys.executable, "-P", "-m", __name__, str(path)]
    # The threads of NumPy's BLAS would take up much of the memory limit.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )


def _dismiss(spares: list[subprocess.Popen[str]]) -> None:
    while spares:
        with spares.pop() as process:
            process.kill()


def _confined(path: Path) -> duckdb.DuckDBPyConnection:
    connection = connect(path, memory_limit=f"{MEMORY_BYTES}B", temp_directory="", threads=2)
    connection.execute("SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem'")
    connection.execute("SET lock_configuration = true")
    return connection


def _limit_memory(most_bytes: int) -> None:
    try:
        resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))
    except (ValueError, OSError):
        # macOS refuses this limit.
        threading.Thread(target=_watch_memory, args=[most_bytes], daemon=True).start()


def _watch_memory(most_bytes: int) -> None:
    import psutil

    while psutil.Process().memory_info().rss < most_bytes:
        time.sleep(0.02)
    os._exit(1)


def _reply(connection: duckdb.DuckDBPyConnection, seconds: float, condition: str | None = None, **asked: Any) -> Any:
    _limit_memory(2 * MEMORY_BYTES)
    # Ends the query even if the process that asked has been killed.
    signal.alarm(math.ceil(seconds) + 1)
    if condition is not None:
        path = Path(sys.argv[1])
        content = SnapshotContent(lambda: OpenRun(StoreFolder(path.parent.parent), path=path))
        return base64.b64encode(Evaluator(connection, content).matching(condition).data).decode()
    return vars(_answer(connection, **asked))


def _answer(connection: duckdb.DuckDBPyConnection, query: str, max_rows: int) -> Answer:
    if (relation := connection.sql(query)) is None:
        raise UsageError(_ONLY_READING)
    try:
        found = relation.limit(max_rows + 1).materialize()
    except duckdb.DataError:
        # That counted the lines of the statement around the query. By itself, it fails at the user's own line.
        connection.execute(query).fetchmany(max_rows + 1)
        raise
    shown = Rows(connection, [found.limit(max_rows)])
    lines = "".join(row_formats.jsonl(shown))
    if len(lines) > RESULT_CHARACTERS:
        raise UsageError(f"The result is over the console's {RESULT_CHARACTERS:,} characters. Ask for less.")
    return Answer(
        columns=row_formats.unique_names(found.columns),
        numeric=[row_formats.is_number(kind) for kind in found.types],
        rows=[json.loads(line, parse_constant=str) for line in lines.split("\n") if line],
        csv="".join(row_formats.csv(shown)),
        truncated=len(found) > max_rows,
    )


if __name__ == "__main__":
    try:
        with explaining_queries():
            confined = _confined(Path(sys.argv[1]))
            if line := sys.stdin.readline():
                print(json.dumps(_reply(confined, **json.loads(line))))
    except UsageError as refusal:
        print(json.dumps(str(refusal)))
        sys.exit(refusal.exit_status)
