"""The files of the shards folder: each is a dataclass of arrays, which are read and verified when first used."""

from dataclasses import dataclass, fields
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from termchurn.corpus.shards.array_file import ArrayFile, Column, MissingShard, write_arrays
from termchurn.corpus.shards.strings import Strings
from termchurn.folder import EARLIER_SHARD_NAME

_PARTS_OF_STRINGS = ("text", "offsets", "nulls")


@dataclass(frozen=True)
class Stored:
    """Subclasses add NumPy arrays of integers and `Strings`, of any lengths."""

    SUFFIX: ClassVar[str]

    def write(self, shard_path: Path, unfinished: Path) -> None:
        """Write to `unfinished`, which is on the same file system, and then rename."""
        arrays: dict[str, np.ndarray] = {}
        for name in (field.name for field in fields(self)):
            if isinstance(values := getattr(self, name), Strings):
                arrays |= {f"{name}.{part}": getattr(values, part) for part in _PARTS_OF_STRINGS}
            else:
                arrays[name] = values
        write_arrays(shard_path.with_suffix(self.SUFFIX), arrays, unfinished)

    @classmethod
    def read(cls, shard_path: Path) -> Self:
        """Open the file. This, and the first use of each array, may raise `MissingShard`."""
        stored, path = object.__new__(cls), shard_path.with_suffix(cls.SUFFIX)
        if EARLIER_SHARD_NAME.fullmatch(path.stem):
            from termchurn.corpus.shards.earlier_formats import read_arrays

            vars(stored)["_file"] = read_arrays(path)
        else:
            vars(stored)["_file"] = ArrayFile(path)
        return stored

    @classmethod
    def is_intact(cls, shard_path: Path) -> bool:
        """Whether all of the file is there, as it was written."""
        try:
            ArrayFile(shard_path.with_suffix(cls.SUFFIX)).verify()
        except MissingShard:
            return False
        return True

    def column(self, name: str) -> Column | np.ndarray:
        """An array, such as `tokens` or `words.text`, for taking a few of its elements without reading the rest."""
        return attrgetter(name)(self) if name.partition(".")[0] in vars(self) else vars(self)["_file"][name]

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            file = vars(self).get("_file", ())
            if name in file:
                values = file[name][:]
                values.flags.writeable = False
            elif f"{name}.text" in file:
                values = Strings(*(file[f"{name}.{part}"][:] for part in _PARTS_OF_STRINGS))
            else:
                raise AttributeError(name)
            vars(self)[name] = values
            return values
