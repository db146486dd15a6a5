"""SQL from someone who may only read the store.

Each query gets a process of its own, which runs this module. DuckDB's memory limit leaves out what some functions
allocate, and it cannot be interrupted within one, so the operating system has the last word on both.
"""

import json
import math
import resource
import signal
import subprocess
import sys
import threading
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from termchurn.errors import UsageError
from termchurn.queries import formats
from termchurn.queries.arguments import encodable
from termchurn.queries.rows import Rows, explaining_queries
from termchurn.queries.snapshot import Snapshot, connect, remembered
from termchurn.queries.statements import naming_flags, statements_of, without_final_semicolon
from termchurn.settings import checked, parsing

SECONDS = 10
ROWS = 1000
MEMORY_BYTES = 1 << 30
RESULT_CHARACTERS = 16_000_000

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
    if [found.type for found in statements_of(snapshot.cursor(), query)] != [duckdb.StatementType.SELECT]:
        raise UsageError("The console runs one statement at a time, and only one that reads, such as SELECT.")
    max_rows = checked("max_rows", max_rows, parsing.whole(1))
    request = json.dumps({"query": query, "max_rows": max_rows, "seconds": seconds})
    with _take_process(snapshot) as process:
        try:
            output, _ = process.communicate(request + "\n", timeout=seconds)
        except subprocess.TimeoutExpired:
            raise UsageError(f"The query was stopped at the console's limit of {seconds:g} seconds.") from None
        finally:
            process.kill()
    if process.returncode == 0:
        return Answer(**json.loads(output))
    with naming_flags(snapshot):
        if process.returncode == UsageError.exit_status:
            raise UsageError(json.loads(output))
    raise UsageError(f"The query failed, most likely at the console's limit of {MEMORY_BYTES >> 30} GB of memory.")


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
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )


def _dismiss(spares: list[subprocess.Popen[str]]) -> None:
    while spares:
        with spares.pop() as process:
            process.kill()


def _confined(path: Path) -> duckdb.DuckDBPyConnection:
    connection = connect(path, memory_limit=f"{MEMORY_BYTES}B", temp_directory="", threads=2)
    connection.execute("SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem'")
    connection.execute("SET lock_configuration = true")
    resource.setrlimit(resource.RLIMIT_DATA, (2 * MEMORY_BYTES, 2 * MEMORY_BYTES))
    return connection


def _answer(connection: duckdb.DuckDBPyConnection, query: str, max_rows: int, seconds: float) -> Answer:
    # Ends the query even if the process that asked has been killed.
    signal.alarm(math.ceil(seconds) + 1)
    found = connection.sql(query).limit(max_rows + 1).materialize()
    shown = Rows(connection, [found.limit(max_rows)])
    lines = "".join(formats.jsonl(shown))
    if len(lines) > RESULT_CHARACTERS:
        raise UsageError(f"The result is over the console's {RESULT_CHARACTERS:,} characters. Ask for less.")
    return Answer(
        columns=formats.unique_names(found.columns),
        numeric=[formats.is_number(kind) for kind in found.types],
        rows=[json.loads(line, parse_constant=str) for line in lines.split("\n") if line],
        csv="".join(formats.csv(shown)),
        truncated=len(found) > max_rows,
    )


if __name__ == "__main__":
    try:
        with explaining_queries():
            confined = _confined(Path(sys.argv[1]))
            if line := sys.stdin.readline():
                print(json.dumps(vars(_answer(confined, **json.loads(line)))))
    except UsageError as refusal:
        print(json.dumps(str(refusal)))
        sys.exit(refusal.exit_status)
