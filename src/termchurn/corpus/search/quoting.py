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
    for (document, chosen), text in zip(groups, part.wording.texts(document for document, _ in groups), strict=True):
        starts, ends = counted_spans(text, part.shard.lengths[document], settings)
        first, last = firsts[chosen], stops[chosen] - 1
        before = np.where(first >= width, starts[np.maximum(first - width, 0)], 0)
        after = np.where(last + width < len(ends), ends[np.minimum(last + width, len(ends) - 1)], len(text.rstrip()))
        edges = np.column_stack([before, starts[first], ends[last], np.maximum(after, ends[last])])
        for hit, (left, start, end, right) in zip(chosen.tolist(), edges.tolist(), strict=True):
            texts[hit] = readable(text[left:start]), readable(text[start:end]), readable(text[end:right])
        # In UTF-8, the bytes 0x80 to 0xBF go on with a character, and every other starts one.
        going_on = np.flatnonzero(np.frombuffer(text, np.uint8) & 0xC0 == 0x80)
        characters[chosen] = edges[:, 1:3] - going_on.searchsorted(edges[:, 1:3])
    columns = {name: [row[at] for row in texts] for at, name in enumerate(("left", "match", "right"))}
    return {name: pa.array(values, pa.large_string()) for name, values in columns.items()} | {
        "start": pa.array(characters[:, 0]),
        "end": pa.array(characters[:, 1]),
    }
