"""What ranking needs of a shard: the documents that hold each term, and where in a document terms are thickest."""

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.kernels.pairs import first_from, position_at
from termchurn.native import F64, I64, U8, U32, Rows, inline, kernel

TERM, DOCUMENT, TF, LENGTH = range(POSTING_WIDTH := 4)
# A table has the document of every 2^8th position.
STRIDE_BITS = 8
# In a stretch, a term's later occurrences add this share of what its first does.
REPEAT_SHARE = 0.25


@inline
def stands_at(tokens: U32, start: int, phrase: U32) -> bool:
    if start < 0 or start + len(phrase) > len(tokens):
        return False
    at = 0
    while at < len(phrase) and tokens[start + at] == phrase[at]:
        at += 1
    return at == len(phrase)


@inline
def mark_documents(ends: I64, document_at: I64) -> None:
    """Write the document in which each stride of the tokens starts."""
    document = 0
    for stride in range(len(document_at)):
        while ends[document] <= stride << STRIDE_BITS:
            document += 1
        document_at[stride] = document


@kernel
def list_postings(
    tokens: U32,
    ends: I64,
    lengths: I64,
    tf: U32,
    positions: U8,
    section: int,
    mask: U8,
    ids: U32,
    edges: I64,
    owners: I64,
    first_document: int,
    document_at: I64,
    row_of: I64,
    rows: Rows,
) -> int:
    """Write a row for each term and each document that has it, and return how many. An empty mask takes them all.

    Form f of the terms is the phrase `ids[edges[f]:edges[f + 1]]`, and belongs to the term `owners[f]`, which ascends.
    `document_at` and `row_of` are scratch.
    """
    mark_documents(ends, document_at)
    row_of[:] = -1
    size = terms_first_row = 0
    for form in range(len(owners)):
        if form and owners[form] != owners[form - 1]:
            terms_first_row = size
        phrase, rarest = ids[edges[form] : edges[form + 1]], 0
        for at in range(len(phrase)):
            rarest = at if tf[phrase[at]] < tf[phrase[rarest]] else rarest
        word, stop = int(np.int64(phrase[rarest])), 0
        while word != BREAK and stop < len(tokens):
            start, stop = stop, min(stop + section, len(tokens))
            low = first_from(tokens, positions, start, start, stop, word, BREAK)
            high = first_from(tokens, positions, start, low, min(low + int(np.int64(tf[word])), stop), word + 1, BREAK)
            for place in range(low, high):
                position = start + position_at(positions, place)
                document = document_at[position >> STRIDE_BITS]
                while ends[document] <= position:
                    document += 1
                is_chosen = len(mask) == 0 or mask[document] != 0
                if is_chosen and (len(phrase) == 1 or stands_at(tokens, position - rarest, phrase)):
                    if row_of[document] < terms_first_row:
                        rows[size, TERM], rows[size, DOCUMENT] = owners[form], first_document + document
                        rows[size, TF], rows[size, LENGTH] = 0, lengths[document]
                        row_of[document] = size
                        size += 1
                    rows[row_of[document], TF] += 1
    return size


@kernel
def thickest_stretch(terms: U32, strengths: F64, width: int, counts: I64) -> int:
    """Where to start `width` words so that the strongest terms are among them, and as near their middle as can be.

    `terms` has the term of each of a document's words. Term 0 is any other word. `counts` comes with zeros.
    """
    score, best, last = 0.0, 0.0, 0
    for at in range(len(terms)):
        if at >= width:
            leaving = terms[at - width]
            counts[leaving] -= 1
            score -= strengths[leaving] * (REPEAT_SHARE if counts[leaving] else 1.0)
        score += strengths[terms[at]] * (REPEAT_SHARE if counts[terms[at]] else 1.0)
        counts[terms[at]] += 1
        # The margin is for rounding, so that the first of equal stretches wins.
        if score > best * (1 + 1e-9):
            best, last = score, at
    first = max(0, last + 1 - width)
    while first < last and terms[first] == 0:
        first += 1
    return max(0, min((first + last + 1 - width) // 2, len(terms) - width))
