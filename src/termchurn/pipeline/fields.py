"""The documents' fields, on their way from the shards to the table `fields`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import orjson
import pyarrow as pa

from termchurn.corpus.shards.shard import Shard
from termchurn.inputs.faults import listing
from termchurn.readers.kept_fields import is_wanted
from termchurn.settings import Settings
from termchurn.sql.builder import Builder
from termchurn.sql.fields import build_fields

# How Hive and Spark name the partition of a null.
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_SCHEMA = pa.schema({"doc_id": pa.int64(), "source_id": pa.int64(), "record": pa.large_string()})

log = logging.getLogger("termchurn")


def add_fields(
    builder: Builder, shards: Iterable[tuple[Path, int, int]], paths: Sequence[str], settings: Settings
) -> None:
    """Build the table. A shard is its file, its first document and its first source."""
    of_paths = pa.array([orjson.dumps(_fields_of_path(path, settings)) for path in paths], pa.string())
    too_long: set[str] = set()

    def batches() -> Iterator[pa.RecordBatch]:
        for path, first_document, first_source in shards:
            shard = Shard.read(path)
            too_long.update(shard.long_fields.to_pylist())
            doc_ids = first_document + np.arange(len(shard.files))
            yield pa.record_batch([doc_ids, first_source + shard.files.astype(np.int64), shard.fields.arrow], _SCHEMA)

    records = pa.RecordBatchReader.from_batches(_SCHEMA, batches())
    names = build_fields(
        builder.connection, records, pa.table({"source_id": np.arange(len(paths)), "record": of_paths}), settings
    )
    if too_long:
        log.warning(
            f"Values over 1 kB were left out of the field(s) {listing(sorted(too_long), 5)}. "
            "To count one as text, add it with --text-field; to choose the fields, give --fields."
        )
    kept = {part.casefold() for name in [*names, *too_long, "none"] for part in (name, name.partition(".")[0])}
    if missing := [name for name in settings.fields if name.casefold() not in kept]:
        log.warning(f"No document has a field {listing(missing, 5)} beside its text and id. Check --fields.")


def _fields_of_path(path: str, settings: Settings) -> dict[str, str]:
    """Its Hive partition keys, as in `year=2024/`, and the names of the file and its folder."""
    *folders, file = path.split("/")
    found = {"file": file, "folder": folders[-1]} if folders else {}
    for key, sign, value in (folder.partition("=") for folder in folders):
        if key and sign and value != _NULL_PARTITION:
            found[unquote(key)] = unquote(value)
    return {name: value for name, value in found.items() if is_wanted(name, settings)}
