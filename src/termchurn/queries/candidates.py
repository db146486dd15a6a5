"""The stretches of a shard's documents that could be keyphrases."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards import Shard

LONGEST = 4


def candidates(shard: Shard, is_content: NDArray[np.bool_]) -> pa.Table:
    """One row per occurrence of up to `LONGEST` tokens that start and end with a content word, and cross no break.

    `is_content` is over the shard's word ids. `token_1` and so on are its ids, and null beyond its length.
    """
    tokens = np.pad(shard.tokens, (1, LONGEST), constant_values=BREAK)
    content = is_content[tokens]
    document_starts = np.concatenate([[0], shard.ends]) + 1
    starts = np.flatnonzero(content)
    tables = []
    for n in range(1, LONGEST + 1):
        starts = starts[tokens[starts + n - 1] != BREAK]
        whole = starts[content[starts + n - 1]]
        documents = np.searchsorted(document_starts, whole, side="right") - 1
        words = [tokens[whole + place] for place in range(n)]
        padded = words + [pa.nulls(len(whole), pa.uint32())] * (LONGEST - n)
        columns = {
            "document": documents,
            "position": whole - document_starts[documents],
            "n": np.full(len(whole), n),
            "last_token": words[-1],
            "is_all_content": np.all([is_content[word] for word in words], axis=0),
            "follows_content": content[whole - 1],
            "precedes_content": content[whole + n],
        }
        tables.append(pa.table(columns | {f"token_{place}": ids for place, ids in enumerate(padded, 1)}))
    return pa.concat_tables(tables)
