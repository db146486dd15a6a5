"""Reads the files of store formats 1 and 2: each is an Arrow stream of one row of lists, and then its checksum."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from termchurn.cache import read_intact
from termchurn.corpus.shards.array_file import damaged
from termchurn.corpus.shards.strings import Strings


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    """The arrays, under the names that they have in today's files."""
    if (content := read_intact(path)) is None:
        raise damaged(path)
    row, arrays = pa.ipc.open_stream(content).read_next_batch(), {"annotated": np.empty(0, np.uint8)}
    for name in row.schema.names:
        values = row[name].values
        if pa.types.is_integer(values.type):
            arrays[name] = values.to_numpy()
        else:
            arrays |= {f"{name}.{part}": array for part, array in vars(Strings.of(values)).items()}
    return arrays
