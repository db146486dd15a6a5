"""A batch of documents as bytes: what readers give, and what tokenisers take and give."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from termchurn.native import I64, U8


@dataclass(frozen=True)
class Texts:
    """Document i is `data[offsets[i]:offsets[i + 1]]`: valid UTF-8, except that the byte `BREAK_BYTE` is a break."""

    data: U8
    offsets: I64

    @classmethod
    def of(cls, documents: Sequence[bytes]) -> Self:
        offsets = np.zeros(len(documents) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, documents), np.int64, len(documents)), out=offsets[1:])
        return cls(np.frombuffer(b"".join(documents), np.uint8), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, document: int) -> bytes:
        return self.data[self.offsets[document] : self.offsets[document + 1]].tobytes()
