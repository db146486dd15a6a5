"""Reads files through the readers' whole interface, at several piece sizes, and checks that all agree."""

import json
import pickle
import shlex
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pytest

from termchurn.errors import InputError
from termchurn.inputs.gathering import gather
from termchurn.readers import cut, parse
from termchurn.settings import Settings


@dataclass
class Corpus:
    """The documents that hold any text. A break is shown as `|`, and white space as one space."""

    texts: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    ids: list = field(default_factory=list)
    rejects: list = field(default_factory=list)
    tagged: int = 0
    fields: list = field(default_factory=list)
    long_fields: set = field(default_factory=set)

    @property
    def rejected_lines(self):
        return [line for line, _ in self.rejects]


def read(inputs, sizes=(1, 23, 8 << 20), limit=256_000_000, **keywords):
    settings = Settings(**keywords)
    with tempfile.TemporaryDirectory() as spool:
        files = gather(inputs, settings, Path(spool))
        first, *others = [_read_files(files, settings, size, limit) for size in sizes]
    assert all(other == first for other in others)
    return first


def refusal(inputs, **keywords):
    with pytest.raises(InputError) as caught:
        read(inputs, **keywords)
    return str(caught.value)


def suggested(message):
    return shlex.split(message.partition("\nTry: ")[2])[3:]


def _read_files(files, settings, piece_bytes, limit):
    corpus = Corpus()
    for file in files:
        for piece in cut(file, settings, piece_bytes, limit):
            assert type(piece.data) is bytes
            documents = parse(file, pickle.loads(pickle.dumps(piece)), settings, limit)
            count = len(documents.texts)
            assert documents.lines.dtype == documents.texts.offsets.dtype == "int64"
            ids, fields = (_listed(values, count) for values in (documents.ids, documents.fields))
            for at, (line, name) in enumerate(zip(documents.lines.tolist(), ids, strict=True)):
                segments = (" ".join(part.decode().split()) for part in documents.texts[at].split(b"\xff"))
                if text := "|".join(filter(None, segments)):
                    corpus.texts.append(text)
                    corpus.lines.append(line)
                    corpus.ids.append(name)
                    corpus.fields.append(json.loads(fields[at] or "null"))
            corpus.long_fields |= documents.long_fields
            corpus.rejects += documents.rejects
            corpus.tagged += documents.tagged
    return corpus


def _listed(values, count):
    return [None] * count if values is None else pa.array(values, pa.string()).to_pylist()
