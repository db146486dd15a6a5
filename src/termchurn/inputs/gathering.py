"""Turns what a user names (files, folders, globs, URLs, pipes, frames, strings) into the list of files to read."""

import itertools
import json
import logging
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from termchurn.errors import InputError
from termchurn.inputs.faults import quoted
from termchurn.inputs.files import InputFile
from termchurn.inputs.finding import Search
from termchurn.inputs.places import is_url
from termchurn.inputs.recognition import format_by_extension
from termchurn.settings import Settings

_SENTENCE_WORDS = 6

log = logging.getLogger("termchurn")


def documents(texts: Iterable[str | None]) -> Iterator[str | None]:
    """Say that these strings are documents, even if they look like paths: `run(documents(["cat", "dog"]))`."""
    return iter([texts] if isinstance(texts, str) else texts)


def gather(inputs: Any, settings: Settings, spool: Path) -> list[InputFile]:
    """Each file once, sorted by name. What is not a file yet is written to one in `spool`."""
    if isinstance(inputs, str | os.PathLike):
        return Search(settings, spool).files([inputs])
    if hasattr(inputs, "write_parquet") or hasattr(inputs, "sink_parquet"):
        return [_spool_frame(inputs, spool)]
    # Iterating over these would give their keys, column names or bytes.
    if isinstance(inputs, Mapping | bytes) or hasattr(inputs, "columns") or not isinstance(inputs, Iterable):
        raise InputError(
            f"Cannot read a {type(inputs).__name__}. Pass paths, strings, a Polars DataFrame or a DuckDB relation."
        )
    if isinstance(inputs, list | tuple | set | frozenset):
        if not _are_documents(inputs):
            return Search(settings, spool).files(inputs)
        return [_spool_strings(inputs, spool)]
    items = iter(inputs)
    first = list(itertools.islice(items, 1))
    if first and isinstance(first[0], os.PathLike):
        return Search(settings, spool).files([*first, *items])
    return [_spool_strings(itertools.chain(first, items), spool)]


def warn_if_no_ids(identified: int, settings: Settings) -> None:
    """A field that the user named, and that no document has, is probably mistyped."""
    if not identified and settings.id_field != Settings.id_field:
        log.warning(f"No document has an id in {settings.id_field!r}. Check --id-field.")


def _are_documents(items: Collection[Any]) -> bool:
    """Whether a list is prose rather than paths. docs/input.md states the rule."""
    if any(isinstance(item, os.PathLike) or (isinstance(item, str) and _exists(item)) for item in items):
        return False
    if all(isinstance(item, str) and is_url(item) and len(item.split()) < _SENTENCE_WORDS for item in items):
        return False
    texts = [item for item in items if isinstance(item, str)]
    words = max((len(text.split(maxsplit=_SENTENCE_WORDS)) for text in texts if not _looks_like_path(text)), default=0)
    if words >= _SENTENCE_WORDS or len(texts) < len(items):
        return True
    if any(map(_looks_like_path, texts)) or words < (2 if len(texts) > 1 else 3):
        return False
    log.warning(
        "No file is named %s, so the list is read as documents. termchurn.documents() says so.", quoted(texts[0])
    )
    return True


def _exists(text: str) -> bool:
    return bool(text.strip("./")) and len(text) < 1024 and os.path.lexists(text)


def _looks_like_path(text: str) -> bool:
    if len(text) >= 1024 or "\n" in text or "\0" in text:
        return False
    if len(text.split(maxsplit=_SENTENCE_WORDS)) >= _SENTENCE_WORDS:
        # Prose has slashes and stars too, so a long name must start or end as a path does.
        folder = text.partition("/")[0] if "/" in text else ""
        return text.startswith(("/", "~/", "./", "../")) or os.path.isdir(folder) or _ends_like_file(text)  # noqa: PTH112
    return text in ("-", ".", "..") or "/" in text or "*" in text or _ends_like_file(text)


def _ends_like_file(text: str) -> bool:
    return format_by_extension(text) is not None


def _spooled(path: Path, name: str, format: str) -> InputFile:
    return InputFile(str(path.absolute()), name, format, path.stat().st_size)


def _spool_frame(frame: Any, spool: Path) -> InputFile:
    path = spool / "python.parquet"
    if hasattr(frame, "lazy"):
        import polars as pl

        # Parquet has no integers so wide.
        wide = pl.col(pl.Int128, pl.UInt128).cast(pl.String)
        frame.lazy().select(pl.exclude(pl.Object)).with_columns(wide).sink_parquet(path, compression="lz4")
    else:
        frame.write_parquet(str(path))
    return _spooled(path, "<python>", "parquet")


def _spool_strings(texts: Iterable[Any], spool: Path) -> InputFile:
    path = spool / "python.jsonl"
    quote = json.encoder.encode_basestring
    with path.open("w", encoding="utf-8", errors="backslashreplace") as out:
        for number, text in enumerate(texts, 1):
            if text is not None and not isinstance(text, str):
                raise InputError(
                    f"Item {number} of the documents is a {type(text).__name__}. Pass strings, or a Polars DataFrame."
                )
            out.write(f'{{"text":{quote(text or "")}}}\n')
    return _spooled(path, "<python>", "_strings")
