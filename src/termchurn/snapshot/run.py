"""One run's database, open for reading."""

import functools
import json
import os
import tempfile
import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

import duckdb

from termchurn.errors import TransientError, UsageError
from termchurn.folder import StoreFolder, require_known_format
from termchurn.settings import TOKENS, Settings
from termchurn.snapshot.rows import REBUILD, Rows, statement

if TYPE_CHECKING:
    from termchurn.native import I64

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

# The tables that a store may lack, and how to get them.
OPTIONAL_TABLES = {
    "fields": "without --lean",
    "phrases": "without --no-phrases",
    "groups": "with --group-by FIELD",
    "group_ngrams": "with --group-by FIELD",
    "tags": "with --tags K, such as --tags 10",
    "repeats": "with --repeats L, such as --repeats 12",
}


def locate(folder: StoreFolder, run: str | None) -> Path:
    """The file of a kept run, or of the current one."""
    folder.check_format()
    try:
        if run in folder.run_ids():
            return folder.database(str(run))
        current = folder.current.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise UsageError(
            f"There is no store at {folder.path}: it has no {folder.current.name}. "
            "Build one with `termchurn run FILES`, or name its folder with --store."
        ) from None
    except OSError as problem:
        raise UsageError(f"Cannot read the store at {folder.path}: {problem.strerror}.") from None
    # Within a process, DuckDB lets nobody share a path with a writer, as a plain `duckdb.connect` is.
    # The file's other name leaves `current.duckdb` to the user.
    for path in folder.runs.glob("*.duckdb"):
        with suppress(OSError):
            if os.path.samestat(path.stat(), current):
                return path
    return folder.current


def identity(path: Path) -> tuple[int, ...]:
    """Changes when the file is replaced or removed."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def scratch_connection(**config: Any) -> duckdb.DuckDBPyConnection:
    defaults: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": str(Path(tempfile.gettempdir(), f"termchurn-{os.urandom(8).hex()}")),
    }
    connection = duckdb.connect(":memory:", config=defaults | config)
    return connection.execute("SET enable_progress_bar = false")


def connect(path: Path, **config: Any) -> duckdb.DuckDBPyConnection:
    """A DuckDB of its own, with the file attached: connecting to a path could give the file that it named before."""
    connection = scratch_connection(**config)
    attach(connection, path, "store")
    return _using_store(connection)


def attach(connection: duckdb.DuckDBPyConnection, path: Path, name: str) -> None:
    try:
        connection.execute(f"ATTACH ? AS {name} (READ_ONLY, TYPE duckdb)", [str(path)])
        [(version,)] = connection.execute(f"SELECT format_version FROM {name}.run").fetchall()
    except (duckdb.Error, ValueError) as problem:
        cause = str(problem).partition("\n")[0]
        if not path.exists():
            raise TransientError(f"A newer run has just removed {path}. Try again.") from None
        if isinstance(problem, duckdb.ResourceInUseException) or "Could not set lock" in cause:
            raise UsageError(
                f"A DuckDB client has {path} open for writing. Close it, or open the store there for reading only: "
                "`duckdb -readonly`, or `read_only=True`."
            ) from None
        raise UsageError(
            f"Cannot read {path} ({cause}). If a later termchurn wrote it, upgrade. If not, it is damaged. {REBUILD}"
        ) from None
    require_known_format(version, path)


def _using_store(connection: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
    connection.execute("USE store; SET enable_progress_bar = false")
    return connection


class Step(NamedTuple):
    name: str
    done: int
    total: int


class Snapshot:
    """It stays whole when its file is replaced or pruned. Threads may share it: each query has its own cursor.

    For a slice, `whole` is the snapshot of the run itself, and `doc_ids` are the slice's documents, in order.
    """

    doc_ids: "I64 | None" = None
    conditions: Sequence[str] = ()

    def __init__(self, folder: StoreFolder, run: str | None = None, path: Path | None = None) -> None:
        self.folder, self.path = folder, path or locate(folder, run)
        self.identity = identity(self.path)
        self._connection = connect(self.path)
        self._remembered: dict[Hashable, Once] = {}
        [self.run] = self.rows("explore/info").records()
        self.recorded: dict[str, Any] = Settings.completed(json.loads(self.run["settings"]))
        if run not in (None, self.run["run_id"]):
            raise UsageError(f"{folder.path} has no run {run!r}. `termchurn runs` lists those that it keeps.")

    @property
    def whole(self) -> "Snapshot":
        return self

    @property
    def parent(self) -> "Snapshot":
        """What a slice's last condition was applied to."""
        return self

    @property
    def counted(self) -> "Snapshot":
        """The database that has its counts. A slice's is made when it is first wanted."""
        return self

    @property
    def documents(self) -> int:
        return self.run["documents"]

    @property
    def tokens(self) -> int:
        return self.run["tokens"]

    @property
    def cut_off(self) -> int:
        return self.counted.recorded["min_count"]

    def preparing(self) -> Step | None:
        """None if it is counted. If not, it is counted in the background, and this is how far that has come."""
        return None

    def masking_cursor(self) -> duckdb.DuckDBPyConnection:
        """A cursor of the whole run, where `chosen_documents` are this snapshot's rows of `documents`."""
        cursor = self.cursor()
        cursor.register("chosen_documents", cursor.sql("FROM documents"))
        return cursor

    def cursor(self) -> duckdb.DuckDBPyConnection:
        return _using_store(self._connection.cursor())

    def rows(self, name: str, **parameters: Any) -> Rows:
        """The result of a file of sql/queries."""
        cursor = self.cursor()
        return Rows(cursor, [cursor.sql(statement(name), params=parameters or None)], self)

    @cached_property
    def tokenization(self) -> Settings:
        return Settings(
            **{name: self.recorded[name] for name in Settings().as_dict(TOKENS)}, store=str(self.folder.path)
        )

    @cached_property
    def stop_words(self) -> set[str]:
        return {word for (word,) in self.cursor().execute("SELECT word FROM stoplist").fetchall()}

    @cached_property
    def tables(self) -> set[str]:
        return {name for (name,) in self.cursor().execute("SHOW TABLES").fetchall()}

    def require(self, table: str) -> None:
        if table in OPTIONAL_TABLES and table not in self.tables:
            is_too_old = table == "fields" and self.run["format_version"] == 1
            remedy = "on the same inputs" if is_too_old else OPTIONAL_TABLES[table]
            raise UsageError(f"This store has no {table}. Run termchurn again {remedy}.")


class Once(Generic[Value]):
    """A value that the first thread to want it makes, while the others wait."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._values: list[Value] = []

    def get(self, make: Callable[[], Value]) -> Value:
        with self._lock:
            if not self._values:
                self._values.append(make())
            return self._values[0]


def remembered(
    function: Callable[Concatenate[Snapshot, Arguments], Value],
) -> Callable[Concatenate[Snapshot, Arguments], Value]:
    """Keep each result for as long as the snapshot lives."""

    @functools.wraps(function)
    def recall(snapshot: Snapshot, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        slot = snapshot._remembered.setdefault((function, args, *kwargs.items()), Once())
        return slot.get(lambda: function(snapshot, *args, **kwargs))

    return recall
