"""Hits in their original text. No offsets are stored: a hit's document is tokenised again to find them."""

import numpy as np
import pyarrow as pa

from termchurn.corpus.search.hits import Hits
from termchurn.corpus.search.open_shard import by_document
from termchurn.corpus.shards.original_text import readable
from termchurn.settings import Settings
from termchurn.tokens import counted_spans


def quoted(hits: Hits, width: int, settings: Settings) -> dict[str, pa.Array]:
    """`left`, `match` and `right` are one stretch of text, with up to `width` words on each side of the match.

    `start` and `end` count the characters of the document, as `readable` gives it.
    """
    part, documents = hits.part, hits.documents
    firsts, stops = part.word_numbers(hits.starts, documents), part.word_numbers(hits.ends, documents)
    texts: list[tuple[str, ...]] = [()] * len(hits)
    characters = np.empty((len(hits), 2), np.int64)
    groups = list(by_document(documents))
    for (document, chosen), text in zip(
        groups, part.original_text.texts(document for document, _ in groups), strict=True
    ):
        first, last, count = firsts[chosen], stops[chosen] - 1, part.shard.lengths[document]
        numbers = np.concatenate([first - width, first, last, last + width]).clip(0, count - 1)
        starts, ends = (each.reshape(4, -1) for each in counted_spans(text, count, settings, numbers))
        before = np.where(first >= width, starts[0], 0)
        after = np.where(last + width < count, ends[3], len(text.rstrip()))
        edges = np.column_stack([before, starts[1], ends[2], np.maximum(after, ends[2])])
        for hit, (left, start, end, right) in zip(chosen.tolist(), edges.tolist(), strict=True):
            texts[hit] = readable(text[left:start]), readable(text[start:end]), readable(text[end:right])
        # In UTF-8, the bytes 0x80 to 0xBF go on with a character, and every other starts one. Signed, they are
        # the lowest.
        going_on = np.flatnonzero(np.frombuffer(text, np.int8) < 0xC0 - 0x100)
        characters[chosen] = edges[:, 1:3] - going_on.searchsorted(edges[:, 1:3])
    columns = {name: [row[at] for row in texts] for at, name in enumerate(("left", "match", "right"))}
    return {name: pa.array(values, pa.large_string()) for name, values in columns.items()} | {
        "start": pa.array(characters[:, 0]),
        "end": pa.array(characters[:, 1]),
    }
