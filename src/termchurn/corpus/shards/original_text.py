"""A shard's documents as they were written."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from termchurn.corpus.shards.stored import Stored
from termchurn.native import I64, U8
from termchurn.tokens.kernels.constants import BREAK_BYTE
from termchurn.tokens.texts import Texts

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Prose gains almost nothing from shorter matches, and they take a tenth of the time.
_COMPRESSION: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.min_match: 7}


@dataclass(frozen=True)
class OriginalText(Stored):
    """Document i is bytes `starts[i]` to `stops[i]` of a text that is compressed in blocks, each on its own.

    Block b holds the text from `text_edges[b]` on, in `packed` from `packed_edges[b]` on.
    """

    SUFFIX = ".text"

    packed: U8
    packed_edges: I64
    text_edges: I64
    starts: I64
    stops: I64

    @classmethod
    def of(cls, texts: Texts, kept: I64, block_bytes: int) -> Self:
        """`kept` numbers the texts that are documents of the shard."""
        first, last = int(texts.offsets[0]), int(texts.offsets[-1])
        edges = [*range(first, last, block_bytes), last]
        compressor = zstd.ZstdCompressor(options=_COMPRESSION)
        blocks = [
            compressor.compress(texts.data[start:stop].data, compressor.FLUSH_FRAME) for start, stop in pairwise(edges)
        ]
        return cls(
            packed=np.frombuffer(b"".join(blocks), np.uint8),
            packed_edges=np.cumsum([0, *map(len, blocks)]),
            text_edges=np.array(edges, np.int64),
            starts=texts.offsets[kept],
            stops=texts.offsets[kept + 1],
        )

    @property
    def has_other_text(self) -> bool:
        """Whether it holds records that had no token, and so are no documents."""
        return bool((self.stops - self.starts).sum() < self.text_edges[-1] - self.text_edges[0])

    def only(self, kept: np.ndarray, block_bytes: int) -> Self:
        """A copy with only the text of the documents that a mask picks. The others keep their numbers."""
        found = self.texts(np.flatnonzero(kept).tolist())
        texts = Texts.of([next(found) if is_kept else b"" for is_kept in kept.tolist()])
        return self.of(texts, np.arange(len(kept)), block_bytes)

    def texts(self, documents: Iterable[int]) -> Iterator[bytes]:
        """Each as its tokeniser saw it, with `BREAK_BYTE` for a break. Neighbours share the inflating of a block."""
        inflated, content = -1, b""
        for document in documents:
            start, stop = int(self.starts[document]), int(self.stops[document])
            first, last = (self.text_edges.searchsorted([start, stop - 1], "right") - 1).tolist()
            pieces = []
            for block in range(first, last + 1):
                edge = int(self.text_edges[block])
                if block != inflated:
                    packed = self.column("packed")[self.packed_edges[block] : self.packed_edges[block + 1]]
                    inflated, content = block, zstd.decompress(packed.data)
                pieces.append(content[max(0, start - edge) : stop - edge])
            yield b"".join(pieces)


def readable(text: bytes) -> str:
    """The text as users see it, with a line end for each break that a reader made, such as between two fields."""
    return text.replace(bytes([BREAK_BYTE]), b"\n").decode()
