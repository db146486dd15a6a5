"""The sizes of buffers, messages and counters."""

import json
import os
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Bounds:
    """Upper bounds on buffers, messages and counters. Tests lower them, through TERMCHURN_BOUNDS, to cross them all."""

    piece_bytes: int = 4 << 20
    small_file_bytes: int = 1_000_000
    span_block: int = 1 << 17
    text_block_bytes: int = 1 << 18
    index_section: int = 1 << 22
    message_bytes: int = 64 << 20
    block_bytes: int = 8 << 20
    arena_bytes: int = 576 << 20
    sort_rows: int = 1 << 22
    batch_rows: int = 1 << 16
    output_file_bytes: int = 48 << 20
    tokens_without_ranks: int = 1_000_000
    pair_count: int = (1 << 31) - 1
    narrow_count: int = (1 << 31) - 1

    @classmethod
    def from_environment(cls) -> Self:
        return cls(**json.loads(os.environ.get("TERMCHURN_BOUNDS", "{}")))
