"""Divides the input into the work that the manager hands out. The division depends on the input alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import stringzilla
import xxhash

from termchurn import tokens
from termchurn.bounds import Bounds
from termchurn.cache import files_digest, key
from termchurn.formats import FORMATS
from termchurn.inputs.places import is_url
from termchurn.readers import InputFile, Piece, cut
from termchurn.readers.kept_fields import extra_field
from termchurn.readers.pieces import MOST_LINES
from termchurn.settings import READING, TOKENS, Settings

# What opening a file costs, as bytes of text.
FILE_OVERHEAD_BYTES = 2048
# What holding a piece costs, as lines. An archive has one for each member, however small.
PIECE_OVERHEAD_LINES = 10
# Up to this many remote objects get a split each, so that a change to one fetches no other.
MOST_LONE_OBJECTS = 256

# One large file, or a run of small ones.
Split = list[InputFile]


@dataclass(frozen=True)
class Portion:
    """A piece of the file that has this number in its split."""

    number: int
    file: InputFile
    piece: Piece


# What becomes one shard.
Batch = list[Portion]


def size_of(batch: Batch) -> int:
    return sum(len(portion.piece.data) for portion in batch)


def piece_digest(file: InputFile, piece: Piece) -> int:
    """128 bits. A file's digest is the sum of the upper halves of its pieces', modulo 2^64."""
    digest = xxhash.xxh3_128(repr((file.format, piece.line, piece.context)).encode())
    digest.update(piece.data)
    return digest.intdigest()


def reader_digest(format: str) -> str:
    """Changes with the code that parses a format. Lint holds that the readers named here use no other."""
    module = FORMATS[format].reader
    package = module.partition(".")[0]
    own = package if package in ("json", "tables") or module == "prose.text" else "*"
    return files_digest(
        "readers/*.py", f"readers/{own}/*.py", "inputs/decoding.py", "inputs/faults.py", "inputs/files.py"
    )


def shard_recipe(settings: Settings) -> str:
    """What shapes a shard, besides its text and its reader: the settings, and the code and tables that tokenise."""
    kernels = (f"corpus/kernels/{name}.py" for name in ("constants", "pairs", "recent_words", "spans", "words"))
    code = files_digest("corpus/shards/*.py", *kernels, "tokens/**/*.py")
    libraries = tokens.identity(settings)
    if model := settings.annotation_model:
        from termchurn.tokens import spacy_model

        libraries += spacy_model.identity(model)
    return key(code, libraries, settings.as_dict(READING, TOKENS), settings.lean, extra_field(settings))


def shard_name(digest: str) -> str:
    """The format is in the name, so that a file of an earlier one cannot pass for it."""
    return f"{digest}-3.shard"


def split_files(files: Sequence[InputFile], bounds: Bounds) -> list[Split]:
    """A run of small files ends where a name's hash says so. Adding a file then disturbs only the run that it joins.

    The folders are no part of that name, so a corpus that has moved is divided as before.
    """
    splits: list[Split] = [[]]
    weight_so_far = 0
    are_objects_few = sum(is_url(file.path) for file in files) <= MOST_LONE_OBJECTS
    for file in files:
        is_alone = file.size >= bounds.small_file_bytes or (are_objects_few and is_url(file.path))
        if is_alone:
            splits.append([])
        splits[-1].append(file)
        weight = file.size + FILE_OVERHEAD_BYTES
        weight_so_far += weight
        is_chosen = xxhash.xxh3_64_intdigest(file.name.rpartition("/")[2].encode()) % bounds.piece_bytes < 2 * weight
        if is_alone or is_chosen or weight_so_far > 2 * bounds.piece_bytes:
            splits.append([])
            weight_so_far = 0
    return [split for split in splits if split]


def read_batches(split: Split, settings: Settings, bounds: Bounds, document_limit: int) -> Iterator[Batch]:
    batch: Batch = []
    size = lines = 0
    for number, file in enumerate(split):
        for piece in cut(file, settings, bounds.piece_bytes, document_limit):
            batch.append(Portion(number, file, piece))
            size += len(piece.data)
            lines += stringzilla.count(piece.data, b"\n") + PIECE_OVERHEAD_LINES
            # It may be a huge document, which must not outlive its batch.
            del piece
            if size >= bounds.piece_bytes * 3 // 4 or lines >= MOST_LINES:
                yield batch
                batch, size, lines = [], 0, 0
    if batch:
        yield batch
