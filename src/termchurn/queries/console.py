"""SQL from someone who may only read the store.

Each query gets a process of its own, which runs this module. DuckDB's memory limit leaves out what some functions
allocate, and it cannot be interrupted within one, so the operating system has the last word on both.
"""

import json
import resource
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from termchurn.compute.lifetime import end_with_parent
from termchurn.errors import UsageError
from termchurn.queries import formats
from termchurn.queries.arguments import count, encodable
from termchurn.queries.rows import Rows, explaining_queries
from termchurn.queries.snapshot import Snapshot, connect
from termchurn.queries.statements import naming_flags, statements_of, without_final_semicolon

MEMORY_BYTES = 1 << 30
RESULT_CHARACTERS = 16_000_000


@dataclass(frozen=True)
class Answer:
    """`rows` hold JSON values, and `csv` is the same rows. `numeric` says which columns are numbers."""

    columns: list[str]
    numeric: list[bool]
    rows: list[dict[str, Any]]
    csv: str
    truncated: bool


def console(snapshot: Snapshot, query: str, seconds: float = 10, max_rows: int = 1000) -> Answer:
    query = without_final_semicolon(encodable(query))
    if [found.type for found in statements_of(snapshot.cursor(), query)] != [duckdb.StatementType.SELECT]:
        raise UsageError("The console runs one statement at a time, and only one that reads, such as SELECT.")
    request = json.dumps({"path": str(snapshot.path), "query": query, "max_rows": count("max_rows", max_rows, 1)})
    try:
        command = [sys.executable, "-P", "-m", __name__]
        done = subprocess.run(command, input=request, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise UsageError(f"The query was stopped at the console's limit of {seconds:g} seconds.") from None
    if done.returncode == 0:
        return Answer(**json.loads(done.stdout))
    with naming_flags(snapshot):
        if done.returncode == UsageError.exit_status:
            raise UsageError(json.loads(done.stdout))
    raise UsageError(f"The query failed, most likely at the console's limit of {MEMORY_BYTES >> 30} GB of memory.")


def _answer(path: str, query: str, max_rows: int) -> Answer:
    connection = connect(Path(path), memory_limit=f"{MEMORY_BYTES}B", temp_directory="", threads=2)
    connection.execute("SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem'")
    connection.execute("SET lock_configuration = true")
    resource.setrlimit(resource.RLIMIT_DATA, (2 * MEMORY_BYTES, 2 * MEMORY_BYTES))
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
    end_with_parent()
    try:
        with explaining_queries():
            print(json.dumps(vars(_answer(**json.load(sys.stdin)))))
    except UsageError as refusal:
        print(json.dumps(str(refusal)))
        sys.exit(refusal.exit_status)
