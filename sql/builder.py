"""Builds a store file from the models, in the order of their references, and runs the checks.

A model is one SELECT, in a file named after its table. Its first line is `-- table: COMMENT` or `-- view: COMMENT`.
It reads other models, `input_*` streams, each only once, and `getvariable`; a view can read only models.
A check says what must hold in its first line, and selects the rows that break it.
"""

import graphlib
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import duckdb

from termchurn.errors import TermchurnError
from termchurn.sql.fields import build_fields

FOLDER = Path(__file__).parent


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
        config: dict[str, Any] = {
            "memory_limit": f"{memory}B",
            "threads": threads,
            "temp_directory": str(scratch),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        self._connection = duckdb.connect(config=config)
        # An unfinished file is thrown away, so it needs no log.
        options = "STORAGE_VERSION 'v1.0.0', RECOVERY_MODE no_wal_writes"
        self._connection.execute(f"ATTACH {_literal(str(path))} AS store ({options}); USE store")
        self._connection.execute("SET enable_progress_bar = false")
        # Compression would more than halve the file, but double the time that it takes to build.
        self._connection.execute("SET force_compression = 'uncompressed'")
        self._connection.execute((FOLDER / "macros.sql").read_text(encoding="utf-8"))
        self._comments = tomllib.loads((FOLDER / "columns.toml").read_text(encoding="utf-8"))

    def build(self, families: Iterable[str], inputs: Mapping[str, Any], variables: Mapping[str, Any]) -> None:
        """Build the models of these folders. `inputs` are Arrow tables or readers, by name without `input_`."""
        for name, value in variables.items():
            self._connection.execute(f"SET VARIABLE {name} = ?", [value])
        for name, rows in inputs.items():
            # As a bare stream, DuckDB filters it itself, rather than import pyarrow.dataset to do so.
            self._connection.register(f"input_{name}", rows.__arrow_c_stream__())
        self._connection.begin()
        for model in models_in_order(families):
            self._connection.execute(f"CREATE {model.kind} {model.name} AS\n{model.select}")
            self._comment(model)
        self._connection.commit()

    def build_fields(self, records: Any, date_format: str | None) -> list[str]:
        """See `fields.build_fields`."""
        return build_fields(self._connection, records, date_format)

    def _comment(self, model: Model) -> None:
        statements = [f"COMMENT ON {model.kind} {model.name} IS {_literal(model.comment)}"]
        for column in self._connection.sql(f"FROM {model.name}").columns:
            comment = self._comments.get(f"{model.name}.{column}") or self._comments[column]
            statements.append(f'COMMENT ON COLUMN {model.name}."{column}" IS {_literal(comment)}')
        self._connection.execute(";".join(statements))

    def check(self, families: Iterable[str]) -> None:
        for path in _files("checks", families):
            claim, _, select = path.read_text(encoding="utf-8").partition("\n")
            if offenders := self._connection.execute(f"FROM ({select}) LIMIT 3").fetchall():
                raise TermchurnError(
                    f"Nothing was published, because a check failed, which is a bug in termchurn. "
                    f"{path.stem}: {claim.removeprefix('-- ')} Not so for {offenders}."
                )

    def finish(self) -> None:
        # Closing would do this too, but would hide a full disk.
        self._connection.execute("CHECKPOINT store")
        self.close()

    def close(self) -> None:
        self._connection.close()


def _literal(value: Any) -> duckdb.Expression:
    """A value as DuckDB quotes it, for statements that take no parameters."""
    return duckdb.ConstantExpression(value)
