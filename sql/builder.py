"""Builds a store file from the models, in the order of their references, and runs the checks.

A model is one SELECT, in a file named after its table. Its first line is `-- table: COMMENT` or `-- view: COMMENT`.
It reads other models, `input_*` streams, each only once, and `getvariable`; a view can read only models.
A check says what must hold in its first line, and selects the rows that break it.
"""

import graphlib
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import duckdb

from termchurn.errors import TermchurnError
from termchurn.sql.fields import describe_fields

FOLDER = Path(__file__).parent

# These are large, and only copy their input. Given the memory, DuckDB would keep all that it writes, in fresh pages.
COPIED = ("ngram_rows", "neighbor_counts", "group_counts")
COPYING_BYTES_PER_THREAD = 100_000_000


@dataclass(frozen=True)
class Model:
    name: str
    kind: str
    comment: str
    select: str

    @classmethod
    def read(cls, path: Path) -> Self:
        header, _, select = path.read_text(encoding="utf-8").partition("\n")
        kind, _, comment = header.removeprefix("-- ").partition(": ")
        return cls(path.stem, kind, comment, select)

    @property
    def references(self) -> set[str]:
        return set(re.findall(r"(?:FROM|JOIN) (\w+)", self.select))


def _files(kind: str, families: Iterable[str]) -> list[Path]:
    return [path for family in families for path in sorted((FOLDER / kind / family).glob("*.sql"))]


def models_in_order(families: Iterable[str]) -> list[Model]:
    models = {path.stem: Model.read(path) for path in _files("models", families)}
    graph = {name: sorted(model.references & models.keys()) for name, model in models.items()}
    return [models[name] for name in graphlib.TopologicalSorter(graph).static_order()]


class Builder:
    """A new database file, which any DuckDB from 1.0 on can open once `finish` has closed it."""

    def __init__(self, path: Path, scratch: Path, memory: int, threads: int) -> None:
        self.path = path
        self._built: set[str] = set()
        self._memory, self._memory_to_copy = memory, min(memory, threads * COPYING_BYTES_PER_THREAD)
        config: dict[str, Any] = {
            "memory_limit": f"{memory}B",
            # A pool, so that a block that is let go is used again. It stays resident, so it must be small.
            "block_allocator_memory": f"{min(self._memory_to_copy, memory // 5)}B",
            "threads": threads,
            "temp_directory": str(scratch),
            "preserve_insertion_order": False,
            # Each row group is written while it is still in the processor's cache.
            "write_buffer_row_group_count": 1,
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        self.connection = duckdb.connect(config=config)
        # An unfinished file is thrown away, so it needs no log.
        options = "STORAGE_VERSION 'v1.0.0', RECOVERY_MODE no_wal_writes"
        self.connection.execute(f"ATTACH {_literal(str(path))} AS store ({options}); USE store")
        self.connection.execute("SET enable_progress_bar = false")
        # Compression would more than halve the file, but double the time that it takes to build.
        self.connection.execute("SET force_compression = 'uncompressed'")
        self.connection.execute((FOLDER / "macros.sql").read_text(encoding="utf-8"))
        self._comments = tomllib.loads((FOLDER / "columns.toml").read_text(encoding="utf-8"))

    def set(self, **variables: Any) -> None:
        for name, value in variables.items():
            self.connection.execute(f"SET VARIABLE {name} = ?", [value])

    def build(self, families: Iterable[str], inputs: Mapping[str, Any]) -> None:
        """Build what it lacks of these folders. `inputs` are Arrow tables or readers, by name without `input_`."""
        families = [family for family in families if family not in self._built]
        self._built.update(families)
        for name, rows in inputs.items():
            # As a bare stream, DuckDB filters it itself, rather than import pyarrow.dataset to do so.
            self.connection.register(f"input_{name}", rows.__arrow_c_stream__())
        self.connection.begin()
        for model in models_in_order(families):
            with self._little_memory() if model.name in COPIED else nullcontext():
                self.connection.execute(f"CREATE {model.kind} {model.name} AS\n{model.select}")
            self._comment(model)
        self.connection.commit()

    @contextmanager
    def _little_memory(self) -> Iterator[None]:
        self.connection.execute(f"SET memory_limit = '{self._memory_to_copy}B'")
        yield
        self.connection.execute(f"SET memory_limit = '{self._memory}B'")

    def list_slice(self, parent: Path, doc_ids: Any, with_all_inputs: bool) -> None:
        """Build the listings from those of another database. `doc_ids` is an Arrow table of that one column."""
        self.set(with_all_inputs=with_all_inputs)
        self.connection.register("input_slice", doc_ids.__arrow_c_stream__())
        self.connection.execute("CREATE TEMPORARY TABLE slice AS FROM input_slice")
        self.connection.execute(f"ATTACH {_literal(str(parent))} AS parent (READ_ONLY)")
        self.connection.execute((FOLDER / "slice_inputs.sql").read_text(encoding="utf-8"))
        self.build(["listings"], {})
        of_fields = "FROM duckdb_tables() WHERE database_name = 'parent' AND table_name = 'fields'"
        if self.connection.execute(of_fields).fetchall():
            self.connection.execute(
                "CREATE TABLE fields AS FROM parent.fields SEMI JOIN slice USING (doc_id) ORDER BY doc_id"
            )
            describe_fields(self.connection)
        self.connection.execute("DETACH parent")

    def field_types(self) -> dict[str, str]:
        types = "SELECT column_name, data_type FROM duckdb_columns() WHERE table_name = 'fields' ORDER BY column_index"
        return dict(self.connection.execute(types).fetchall()[1:])

    def _comment(self, model: Model) -> None:
        statements = [f"COMMENT ON {model.kind} {model.name} IS {_literal(model.comment)}"]
        for column in self.connection.sql(f"FROM {model.name}").columns:
            comment = self._comments.get(f"{model.name}.{column}") or self._comments[column]
            statements.append(f'COMMENT ON COLUMN {model.name}."{column}" IS {_literal(comment)}')
        self.connection.execute(";".join(statements))

    def check(self, families: Iterable[str]) -> None:
        for path in _files("checks", families):
            claim, _, select = path.read_text(encoding="utf-8").partition("\n")
            if offenders := self.connection.execute(f"FROM ({select}) LIMIT 3").fetchall():
                raise TermchurnError(
                    f"Nothing was published, because a check failed, which is a bug in termchurn. "
                    f"{path.stem}: {claim.removeprefix('-- ')} Not so for {offenders}."
                )

    def finish(self) -> None:
        # Closing would do this too, but would hide a full disk.
        self.connection.execute("CHECKPOINT store")
        self.close()

    def close(self) -> None:
        self.connection.close()


def _literal(value: Any) -> duckdb.Expression:
    """A value as DuckDB quotes it, for statements that take no parameters."""
    return duckdb.ConstantExpression(value)
