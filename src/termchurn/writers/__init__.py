"""Writes an input file again, without some of its records, and with passages cut out of others."""

import bz2
import itertools
import lzma
import pickle
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
from isal import igzip

from termchurn.inputs.files import Unreadable
from termchurn.inputs.recognition import format_by_extension
from termchurn.inputs.streams import SUFFIXES
from termchurn.readers import InputFile
from termchurn.readers.json.json import ARRAY
from termchurn.settings import Settings
from termchurn.writers.check import Expected, Mismatch, check, expected_of, tokens_of
from termchurn.writers.conversion import write_documents, write_json_records
from termchurn.writers.cuts import KEEP, Cuts, Judged
from termchurn.writers.lines import write_lines
from termchurn.writers.parquet import write_parquet

__all__ = ["KEEP", "Cuts", "Judged", "Mismatch", "rewrite", "tokens_of"]

_AS_THEY_CAME = dict.fromkeys(("jsonl", "json", "csv", "tsv"), write_lines) | {"parquet": write_parquet}
_COMPRESSORS: dict[str, Callable[[BinaryIO], Any]] = {
    **dict.fromkeys((".gz", ".gzip"), lambda file: igzip.IGzipFile("", "wb", 3, file, mtime=0)),
    **dict.fromkeys((".zst", ".zstd"), lambda file: pa.CompressedOutputStream(file, "zstd")),
    ".bz2": partial(bz2.BZ2File, mode="wb"),
    ".xz": partial(lzma.LZMAFile, mode="wb", preset=2),
}


def rewrite(file: InputFile, pieces: Iterator[Judged], target: Path, settings: Settings) -> None:
    """`target` must not exist. It gains `.jsonl` if the format changes, and is compressed as its name says.

    Nothing is written for a wholly unreadable file. What is written is read back, and raises `Mismatch` if it is wrong.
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
    if file.format in ("json", "jsonl") and head and head[-1].piece.context == ARRAY:
        writer = write_json_records
    packing = target.suffix if target.suffix.lower() in SUFFIXES else ""
    is_converted = writer in (write_documents, write_json_records)
    if is_converted and format_by_extension(target.name) != "jsonl":
        target = target.with_name(f"{target.name.removesuffix(packing)}.jsonl{packing}")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=target.parent) as notes:
        with target.open("xb") as stream, _COMPRESSORS[packing.lower()](stream) if packing else stream as sink:
            writer(file, _noting(itertools.chain(head, pieces), notes, settings), sink, settings)
        written = InputFile(str(target), target.name, "jsonl" if is_converted else file.format, target.stat().st_size)
        check(written, _noted(notes), replace(settings, encoding="utf-8", records=None) if is_converted else settings)


def _noting(pieces: Iterator[Judged], notes: BinaryIO, settings: Settings) -> Iterator[Judged]:
    """Pass the pieces on, and note what the written file must hold. The notes go to disk, as they may be many."""
    for judged in pieces:
        pickle.dump(list(expected_of(judged, settings)), notes)
        yield judged


def _noted(notes: BinaryIO) -> Iterator[Expected]:
    size = notes.tell()
    notes.seek(0)
    while notes.tell() < size:
        yield from pickle.load(notes)
