"""Writes `format-N.tar.xz` for the current store format. Run it once for each new format, and never again."""

import contextlib
import tarfile
import tempfile
from pathlib import Path

import polars as pl

import termchurn
from termchurn.folder import FORMAT_VERSION

FOOTER = "Sent from the harbour office on a rainy day."
FIRST = [("north", f"The red kite flies over field {number}. {FOOTER}") for number in range(6)]
FIRST += [("south", f"A grey heron waits by pond {number}.") for number in range(5)]
SECOND = FIRST + [("south", "Otters return to the river.")] * 7


def frame(records):
    return pl.DataFrame(records, schema=["bank", "text"], orient="row").with_row_index("id")


if __name__ == "__main__":
    archive_path = Path(__file__).absolute().with_name(f"format-{FORMAT_VERSION}.tar.xz")
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        tarfile.open(archive_path, "x:xz") as archive,
    ):
        for records in (FIRST, SECOND):
            termchurn.run(frame(records), store="store", group_by="bank", repeats=6, workers=2, memory="1GB")
        archive.add("store")
