"""What a question is asked of, and a run's database that is open for reading."""

import functools
import os
import stat
import tempfile
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

import duckdb

from termchurn import sandbox
from termchurn.cache import cache_folder
from termchurn.errors import TransientError, UsageError
from termchurn.folder import StoreFolder, require_known_format
from termchurn.settings import TOKENS
from termchurn.settings.recorded import Recorded
from termchurn.snapshot.rows import REBUILD, Rows, statement
from termchurn.sql.run_record import RunRecord

if TYPE_CHECKING:
    import pyarrow as pa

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
    """A value that changes when the file is replaced or removed."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


@functools.cache
def _spill_folder() -> Path:
    """A folder for spills that only this user can read. One that DuckDB made would be open to everyone."""
    folder = Path(tempfile.gettempdir(), f"termchurn-{os.geteuid()}")
    with suppress(OSError):
        folder.mkdir(0o700, exist_ok=True)
        if (status := folder.lstat()).st_uid == os.geteuid() and stat.filemode(status.st_mode) == "drwx------":
            return folder
    return cache_folder()


def scratch_connection(**config: Any) -> duckdb.DuckDBPyConnection:
    defaults: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": str(_spill_folder() / os.urandom(8).hex()),
    }
    if limits := sandbox.limits:
        # DuckDB then spills to disk, where the pool would end the query.
        defaults |= {"memory_limit": f"{limits.memory // 2}B", "max_temp_directory_size": f"{limits.memory * 8}B"}
    connection = duckdb.connect(":memory:", config=defaults | config)
    return connection.execute("SET enable_progress_bar = false")


def connect(path: Path, **config: Any) -> duckdb.DuckDBPyConnection:
    """A DuckDB of its own, with the file attached: connecting to a path could give the file that it named before."""
    connection = scratch_connection(**config)
    attach(connection, path, "store")
    if sandbox.limits:
        # So whatever expression a visitor gives, and wherever a question evaluates it, it reaches no file.
        connection.execute("SET enable_external_access = false")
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


class Confined(str):
    """A condition from someone who may only read the store."""


class Snapshot(ABC):
    """What a question is asked of: a whole run, or a slice of one. Threads may share it.

    | To read                          | Use                                           | A slice must be counted first |
    | its own tables                   | `cursor`, `run`, `path`, `tables`, `cut_off`  | Yes                           |
    | its rows of `documents`          | `masking_cursor`, `documents`, `tokens`       | No                            |
    | the run's tables, and its shards | `whole`, `hits.corpus_of`                     | No                            |
    """

    # A slice's documents, in order, and the conditions that chose them.
    doc_ids: "I64 | None" = None
    conditions: Sequence[str] = ()

    def __init__(self, folder: StoreFolder, recorded: Recorded, results: "dict[Hashable, Once]") -> None:
        self.folder, self.recorded, self._remembered = folder, recorded, results

    @property
    @abstractmethod
    def whole(self) -> "OpenRun": ...

    @property
    @abstractmethod
    def counted(self) -> "OpenRun":
        """The database that has its counts. A slice's is made when it is first wanted."""

    @abstractmethod
    def masking_cursor(self) -> duckdb.DuckDBPyConnection:
        """A cursor of the whole run, where `chosen_documents` are this snapshot's rows of `documents`."""

    @property
    def parent(self) -> "Snapshot":
        """What a slice's last condition was applied to."""
        return self

    @property
    def run(self) -> RunRecord:
        return self.counted._record

    @property
    def path(self) -> Path:
        return self.counted._path

    @property
    def identity(self) -> tuple[int, ...]:
        return self.whole._identity

    @property
    def documents(self) -> int:
        return self.run.documents

    @property
    def tokens(self) -> int:
        return self.run.tokens

    @property
    def cut_off(self) -> int:
        return self.counted.recorded.min_count

    @cached_property
    def tokenization(self) -> Recorded:
        """The settings that turn text into this store's tokens. The rest have their defaults."""
        recorded = self.recorded
        return Recorded(
            **recorded.as_dict(TOKENS),
            token_rules=recorded.token_rules,
            recognised_languages=recorded.recognised_languages,
            store=recorded.store,
        )

    @property
    def stop_words(self) -> set[str]:
        source = self.counted if "auto" in self.recorded.stoplist else self.whole
        return _words_of(source, "SELECT word FROM stoplist")

    @property
    def tables(self) -> set[str]:
        return _words_of(self.counted, "SHOW TABLES")

    def cursor(self) -> duckdb.DuckDBPyConnection:
        return _using_store(self.counted._connection.cursor())

    def rows(self, name: str, **parameters: Any) -> Rows:
        """The result of a file of sql/queries."""
        cursor = self.cursor()
        return Rows(cursor, [cursor.sql(statement(name), params=parameters or None)], self)

    def listing(self, table: "pa.Table", notes: Sequence[str] = ()) -> Rows:
        """The rows of a table that is already computed."""
        cursor = self.whole.cursor()
        return Rows(cursor, [cursor.from_arrow(table)], self, list(notes))

    def require(self, table: str) -> None:
        if table in OPTIONAL_TABLES and table not in self.tables:
            raise UsageError(f"This store has no {table}. Run termchurn again {OPTIONAL_TABLES[table]}.")


class OpenRun(Snapshot):
    """A run's open database. It can still be read after its file is replaced or deleted."""

    def __init__(self, folder: StoreFolder, run: str | None = None, path: Path | None = None) -> None:
        self._path = path or locate(folder, run)
        self._identity = identity(self._path)
        self._connection = connect(self._path)
        self._record = RunRecord.read(self._connection, str(folder.path))
        settings = self._record.settings
        if settings.ignore and (patterns := folder.ignore_patterns(self._record.run_id)):
            settings = replace(settings, ignore=patterns)
        super().__init__(folder, settings, {})
        if run not in (None, self._record.run_id):
            raise UsageError(f"{folder.path} has no run {run!r}. `termchurn runs` lists those that it keeps.")

    @property
    def whole(self) -> "OpenRun":
        return self

    @property
    def counted(self) -> "OpenRun":
        return self

    def masking_cursor(self) -> duckdb.DuckDBPyConnection:
        cursor = self.cursor()
        cursor.register("chosen_documents", cursor.sql("FROM documents"))
        return cursor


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


@remembered
def _words_of(snapshot: Snapshot, query: str) -> set[str]:
    return {word for (word,) in snapshot.cursor().execute(query).fetchall()}
