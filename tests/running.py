"""Ways to run the product as its users do."""

import json
import subprocess
import sys
import time
from pathlib import Path

import duckdb

ROOT = Path(__file__).parent.parent
ADDRESSES = ROOT / "examples" / "sotu.jsonl.gz"
TERMCHURN = [sys.executable, "-m", "termchurn"]


def cli(*arguments, status=0, **options):
    """Run the command in a process of its own, and check its exit status and that it gave no traceback."""
    done = subprocess.run([*TERMCHURN, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def query(store, sql, parameters=None):
    """Ask a store's current file, through a plain DuckDB client."""
    with duckdb.connect(Path(store) / "current.duckdb", read_only=True) as connection:
        return connection.execute(sql, parameters).fetchall()


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Gave up waiting."
        time.sleep(0.1)
    return result


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path
