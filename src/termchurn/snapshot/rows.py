"""The result of a query, which is computed as it is read."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import resources
from typing import TYPE_CHECKING, Any

import duckdb

from termchurn import sandbox
from termchurn.errors import TermchurnError, UsageError

if TYPE_CHECKING:
    import polars as pl

BATCH_ROWS = 10_000
_ALL_ROWS = 2**61

REBUILD = "Rebuild it: repeat the last `termchurn run`, as `termchurn run --force`."
_FROM_OUR_FUNCTION = re.compile(r"executing the UDF: UsageError: (.*?)(?:\s*\nAt:\n|\Z)", re.DOTALL)
_WANTS_A_FILE = re.compile("has been disabled by configuration|file system operations are disabled")
_DAMAGE = re.compile(r"Corrupt database file.*|Could not read enough bytes from file .*duckdb.*")


@functools.cache
def statement(name: str) -> str:
    return (resources.files("termchurn.sql") / "queries" / f"{name}.sql").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Rows:
    """`parts` are one or more relations of `cursor` with the same columns, and may be a generator.

    `owner` is whatever must outlive the cursor. `notes` tell the user something about the rows, and a generator may
    add to them. `beside` has further fields for the route's JSON. `appendix` gives what follows the table form.
    """

    cursor: duckdb.DuckDBPyConnection
    parts: Iterable[duckdb.DuckDBPyRelation]
    owner: object = None
    notes: list[str] = field(default_factory=list)
    beside: dict[str, Any] = field(default_factory=dict)
    appendix: "Callable[[], Iterable[str | Rows]]" = tuple

    def frame(self) -> "pl.DataFrame":
        import polars as pl

        return pl.concat([_frame(part) for part in self.parts])

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(part.columns, row, strict=True)) for part in self.parts for row in part.fetchall()]

    def project(self, columns: str) -> "Rows":
        return replace(self, parts=(part.project(columns) for part in self.parts))

    def page(self, limit: int, offset: int) -> "Rows":
        """One page of the rows. They must be one ordered part, whose statement has no LIMIT of its own."""
        [part] = self.parts
        return replace(self, parts=[part.limit(limit or _ALL_ROWS, offset) if limit or offset else part])

    def held(self) -> "Rows":
        """The same rows, computed once to be read more than once."""
        return replace(self, parts=[part.materialize() for part in self.parts])

    def stream(self, relation: duckdb.DuckDBPyRelation) -> Iterator[Sequence[tuple[Any, ...]]]:
        """The rows of a part, or of a relation made from one, a batch at a time."""
        # A relation's own methods would compute every row first.
        self.cursor.register("streamed_rows", relation)
        self.cursor.execute("FROM streamed_rows")
        while batch := self.cursor.fetchmany(BATCH_ROWS):
            yield batch


def _frame(relation: duckdb.DuckDBPyRelation) -> "pl.DataFrame":
    import polars as pl

    # Polars has no intervals, but it has durations.
    intervals = [place for place, kind in enumerate(relation.types) if kind.id == "interval"]
    if not intervals:
        return relation.pl()
    columns = [
        duckdb.SQLExpression(f"epoch_us(#{place + 1})" if place in intervals else f"#{place + 1}").alias(name)
        for place, name in enumerate(relation.columns)
    ]
    return relation.project(*columns).pl().with_columns(pl.nth(intervals).cast(pl.Duration("us")))


@contextmanager
def explaining_queries() -> Iterator[None]:
    """Turn what DuckDB raises into termchurn's errors."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except TermchurnError:
        raise
    except Exception as problem:
        # Arrow and Polars pass on DuckDB's words in errors of their own.
        if damage := _DAMAGE.search(str(problem)):
            raise UsageError(f"The store's database is damaged ({damage[0]}). {REBUILD}") from None
        if own := _FROM_OUR_FUNCTION.search(str(problem)):
            raise UsageError(own[1]) from None
        if _WANTS_A_FILE.search(str(problem)):
            raise UsageError(
                "Only the store's tables can be read here. `termchurn sql` and `Store.sql` can read your own files."
            ) from None
        if sandbox.limits and isinstance(problem, duckdb.OutOfMemoryException):
            raise sandbox.out_of_memory(sandbox.limits.memory) from None
        if isinstance(problem, duckdb.OutOfMemoryException | duckdb.InternalException | duckdb.FatalException):
            raise TermchurnError(str(problem).partition("\n")[0]) from None
        if isinstance(problem, duckdb.Error):
            raise UsageError(str(problem)) from None
        raise
