"""Documents that a question is given, which are read as a run reads its inputs and tokenised as the corpus was."""

import logging
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from termchurn.bounds import Bounds
from termchurn.corpus.shards.maker import ShardMaker
from termchurn.corpus.shards.original_text import OriginalText
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.splits import read_batches, split_files
from termchurn.inputs.files import InputFile
from termchurn.inputs.gathering import check_flags, gather, warn_if_no_ids
from termchurn.settings import READING, Settings
from termchurn.snapshot.run import Snapshot

# A question may take a hundred bytes for each byte of a document.
DOCUMENT_LIMIT_BYTES = 32_000_000

log = logging.getLogger("termchurn")


@dataclass(frozen=True)
class Given:
    """One or more documents. Where one has no id, `ids` has its file and line."""

    shard: Shard
    original_text: OriginalText
    ids: pa.Array
    files: list[InputFile]


def reading_settings(snapshot: Snapshot, reading: Mapping[str, Any]) -> Settings:
    """The tokeniser is the store's, and by default so are `markup` and `ignore`."""
    given = {name: value for name, value in reading.items() if value is not None}
    inherited: dict[str, Any] = {"markup": snapshot.recorded.markup, "ignore": snapshot.recorded.ignore}
    checked = Settings(**given, fields=("none",)).as_dict(READING)
    return replace(snapshot.tokenization, **checked | {name: inherited[name] for name in inherited.keys() - given})


def read_given(inputs: Any, settings: Settings) -> Iterator[Given]:
    """The documents, a batch at a time. Each batch is valid until the next is read."""
    bounds, identified = Bounds.from_environment(), 0
    maker = ShardMaker(settings, bounds, DOCUMENT_LIMIT_BYTES)
    with tempfile.TemporaryDirectory(prefix="termchurn-") as spool:
        check_flags(files := gather(inputs, settings, Path(spool)), settings)
        for split in split_files(files, bounds):
            for batch in read_batches(split, settings, bounds, DOCUMENT_LIMIT_BYTES):
                made: dict[type, Any] = {type(file): file for file in maker.make_files(batch, ())}
                shard = made[Shard]
                identified += shard.identified
                reasons = shard.reject_reasons.to_pylist()
                for file, line, why in zip(shard.reject_files, shard.reject_lines, reasons, strict=True):
                    log.warning("Skipped %s, line %d: %s", split[file].name, line, why)
                places = (f"{split[file].name}:{line}" for file, line in zip(shard.files, shard.lines, strict=True))
                ids = [own or place for own, place in zip(shard.ids.to_pylist(), places, strict=True)]
                if ids:
                    yield Given(
                        shard, made[OriginalText], pa.array(ids, pa.string()), [portion.file for portion in batch]
                    )
    warn_if_no_ids(identified, settings)
