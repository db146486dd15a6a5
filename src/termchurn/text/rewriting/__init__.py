"""Writes an input file again, without some of its records, and with passages cut out of others."""

import bz2
import itertools
import lzma
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
from isal import igzip

from termchurn.settings import Settings
from termchurn.text.readers import InputFile
from termchurn.text.readers.formats.json import ARRAY, OBJECTS
from termchurn.text.readers.model import Unreadable
from termchurn.text.readers.naming import format_by_extension
from termchurn.text.readers.streams import SUFFIXES
from termchurn.text.rewriting.converting import write_documents, write_json_records
from termchurn.text.rewriting.cutting import Cuts, tokens_of
from termchurn.text.rewriting.lines import write_lines
from termchurn.text.rewriting.model import KEEP, Judged
from termchurn.text.rewriting.parquet import write_parquet

__all__ = ["KEEP", "Cuts", "Judged", "rewrite", "tokens_of"]

_AS_THEY_CAME = dict.fromkeys(("jsonl", "json", "csv", "tsv"), write_lines) | {"parquet": write_parquet}
_COMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    **dict.fromkeys((".gz", ".gzip"), lambda file: igzip.IGzipFile("", "wb", 3, file, mtime=0)),
    **dict.fromkeys((".zst", ".zstd"), lambda file: pa.CompressedOutputStream(file, "zstd")),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb", preset=2),
}


def rewrite(file: InputFile, pieces: Iterator[Judged], target: Path, settings: Settings) -> None:
    """`target` must not exist. It gains `.jsonl` if the format changes, and is compressed as its name says.

    A file of which nothing could be read gives none.
    """
    head: list[Judged] = []
    for judged in pieces:
        head.append(judged)
        if not isinstance(judged.piece.context, Unreadable):
            break
    else:
        if any(judged.piece.ends_file_early for judged in head):
            return
    writer = _AS_THEY_CAME.get(file.format, write_documents)
    if file.format in ("json", "jsonl") and head and head[-1].piece.context in (ARRAY, OBJECTS):
        writer = write_json_records
    packing = target.suffix if target.suffix.lower() in SUFFIXES else ""
    if writer in (write_documents, write_json_records) and format_by_extension(target.name) != "jsonl":
        target = target.with_name(f"{target.name.removesuffix(packing)}.jsonl{packing}")
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as stream, _COMPRESSORS[packing.lower()](stream) if packing else stream as sink:
        writer(file, itertools.chain(head, pieces), sink, settings)
