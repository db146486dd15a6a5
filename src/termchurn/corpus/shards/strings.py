"""Strings that lie end to end in NumPy arrays. Arrow is imported only by what takes or gives its arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from termchurn.corpus.kernels.words import gather_spans
from termchurn.native import I64, U8

if TYPE_CHECKING:
    import pyarrow as pa

# Words are copied up to 16 bytes at a time, so their text ends with that many more.
SPARE_BYTES = 16


@dataclass(frozen=True)
class Strings:
    """String i is `text[offsets[i]:offsets[i + 1]]`. `nulls` marks those that are missing, and may be empty."""

    text: U8
    offsets: I64
    nulls: U8 = field(default_factory=lambda: np.empty(0, np.uint8))

    @classmethod
    def of(cls, values: "Sequence[str | bytes | None] | pa.Array") -> Self:
        if not isinstance(values, Sequence):
            nulls = values.is_null().to_numpy(zero_copy_only=False) if values.null_count else np.empty(0, bool)
            return cls(*bytes_and_offsets(values.cast("large_string")), nulls.view(np.uint8))
        encoded = [value.encode() if isinstance(value, str) else value or b"" for value in values]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        nulls = np.array([value is None for value in values] if None in values else [], np.uint8)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets, nulls)

    @classmethod
    def missing(cls, count: int) -> Self:
        return cls(np.empty(0, np.uint8), np.zeros(count + 1, np.int64), np.ones(count, np.uint8))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        text = np.concatenate([part.text[part.offsets[0] : part.offsets[-1]] for part in parts])
        offsets = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)]).cumsum()
        nulls = [part.nulls if len(part.nulls) else np.zeros(len(part), np.uint8) for part in parts]
        return cls(text, offsets, np.concatenate(nulls))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def only(self, kept: np.ndarray) -> Self:
        """The strings that a mask picks. No byte of the others is copied."""
        if kept.all():
            return self
        numbers = np.flatnonzero(kept)
        text, offsets = gathered(self.text, self.offsets, numbers)
        return type(self)(text[: offsets[-1]], offsets, self.nulls[numbers] if len(self.nulls) else self.nulls)

    def nulled(self, dropped: np.ndarray) -> Self:
        """A copy with a null in place of each string that a mask picks."""
        offsets = np.append(0, (np.diff(self.offsets) * ~dropped).cumsum())
        nulls = (dropped | self.nulls if len(self.nulls) else dropped).astype(np.uint8)
        return type(self)(self.only(~dropped).text, offsets, nulls)

    @cached_property
    def arrow(self) -> "pa.Array":
        """An array of large strings, without a copy of the text."""
        return strings(self.text, self.offsets, self.nulls)

    def take(self, numbers: np.ndarray) -> "pa.Array":
        return self.arrow.take(numbers)

    def to_pylist(self) -> list[str]:
        return list(self.arrow.to_pylist())


def gathered(text: U8, offsets: I64, numbers: np.ndarray) -> tuple[U8, I64]:
    """The text and offsets of some strings, in the order of their `numbers`. The text ends with SPARE_BYTES."""
    starts = offsets[numbers]
    own_offsets = np.append(0, (offsets[numbers + 1] - starts).cumsum())
    own_text = np.zeros(own_offsets[-1] + SPARE_BYTES, np.uint8)
    gather_spans(text, starts, own_offsets, own_text)
    return own_text, own_offsets


def bytes_and_offsets(words: "pa.Array") -> tuple[U8, I64]:
    """The text and offsets of an Arrow array of large strings, without a copy."""
    _, offsets, text = words.buffers()
    edges = np.frombuffer(offsets, np.int64, len(words) + 1, 8 * words.offset)
    return np.frombuffer(text or b"", np.uint8, edges[-1]), edges


def strings(text: np.ndarray, offsets: np.ndarray, nulls: U8 | None = None) -> "pa.Array":
    """An Arrow array over words that lie end to end, without a copy."""
    import pyarrow as pa

    kind = pa.large_string() if offsets.itemsize == 8 else pa.string()
    validity = None if nulls is None or not len(nulls) else pa.py_buffer(np.packbits(nulls == 0, bitorder="little"))
    # Arrow would pad a file with whatever follows the last word.
    return pa.Array.from_buffers(
        kind, len(offsets) - 1, [validity, pa.py_buffer(offsets), pa.py_buffer(text[: offsets[-1]])]
    )
