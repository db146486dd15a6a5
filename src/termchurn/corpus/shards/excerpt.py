"""A copy of a shard that holds nothing of some of its documents, for `run --where`."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from termchurn.bounds import Bounds
from termchurn.cache import key
from termchurn.corpus.shards.annotations import Annotations
from termchurn.corpus.shards.index import Index
from termchurn.corpus.shards.original_text import OriginalText
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.splits import shard_name
from termchurn.corpus.shards.strings import Strings


def write_excerpt(
    path: Path, kept: np.ndarray, is_listed: np.ndarray, is_lean: bool, bounds: Bounds, unfinished: Path
) -> str:
    """Return the copy's name, or the shard's own if it holds only the documents that the mask picks.

    The others keep their numbers, as in `Shard.only`. Those in files that the run lists keep their lines too, by which
    `clean` passes over them, and the rest have line 0. Records that were skipped or had no token are left out.
    """
    shard, original = Shard.read(path), None if is_lean else OriginalText.read(path)
    if kept.all() and not len(shard.reject_lines) and not (original and original.has_other_text):
        return path.name
    target = path.with_name(shard_name(key(path.name, kept.tobytes(), is_listed.tobytes())))
    excerpt = replace(
        shard.only(kept),
        lines=shard.lines * is_listed,
        ids=shard.ids.nulled(~kept),
        fields=shard.fields.nulled(~kept),
        long_fields=Strings.of([]),
        reject_files=shard.reject_files[:0],
        reject_lines=shard.reject_lines[:0],
        reject_reasons=Strings.of([]),
    )
    if original:
        original.only(kept, bounds.text_block_bytes).write(target, unfinished)
        Index.of(excerpt, bounds.index_section).write(target, unfinished)
    if len(shard.annotated):
        Annotations.read(path).only(kept, shard, excerpt).write(target, unfinished)
    excerpt.write(target, unfinished)
    return target.name
