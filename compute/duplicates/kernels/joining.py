"""Finds the documents whose sets are similar, without comparing all pairs.

A set is `HEADER` numbers and then the keys of its shared members, rarest first. `SIZE` also counts the members that no
other document has. Sets lie end to end.

Only sets that share one of the lists of `signatures.py` are compared. Where they meet also bounds their overlap (Xiao
and others, 2008).

`forest` is a union-find over doc_ids. It holds `document - parent`, so a root, the first of its cluster, has 0.
"""

import numpy as np

from termchurn.native import F64, I64, U32, Rows, inline, kernel

DOCUMENT, SIZE, SHARED = range(HEADER := 3)

# A posting is a set on a list: the set, the most keys that it can share with a set met there, and the list's next
# posting. All from this posting to `SAME_UNTIL` are known to be in one cluster. Posting 0 means none.
SET, LEFT, NEXT, SAME_UNTIL = range(POSTING_WIDTH := 4)
FIRST, LAST = range(2)


@inline
def root_of(forest: U32, document: int) -> int:
    while forest[document]:
        parent = document - int(np.int64(forest[document]))
        forest[document] += forest[parent]
        document = parent - int(np.int64(forest[parent]))
    return document


@inline
def unite(forest: U32, one: int, other: int) -> None:
    one, other = root_of(forest, one), root_of(forest, other)
    forest[max(one, other)] = abs(one - other)


@kernel
def unite_pairs(forest: U32, ones: I64, others: I64) -> None:
    for i in range(len(ones)):
        unite(forest, ones[i], others[i])


@kernel
def find_roots(forest: U32, documents: I64, roots: I64) -> None:
    for i in range(len(documents)):
        roots[i] = root_of(forest, documents[i])


@inline
def reaches(overlap: int, size: int, other_size: int, similarity: float) -> bool:
    return overlap / (size + other_size - overlap) >= similarity


@kernel
def place_keys(documents: I64, keys: I64, cursors: I64, sets: I64) -> None:
    for i in range(len(keys)):
        sets[cursors[documents[i]]] = keys[i]
        cursors[documents[i]] += 1


@kernel
def find_sets(sets: I64, starts: I64) -> int:
    """Write where each whole set starts, and where the last of them ends. Return their number."""
    count = at = starts[0] = 0
    while at + HEADER <= len(sets) and at + HEADER + sets[at + SHARED] <= len(sets):
        at += HEADER + sets[at + SHARED]
        count += 1
        starts[count] = at
    return count


@inline
def overlap_if_similar(sets: I64, one: int, other: int, similarity: float) -> int:
    """How many keys two sets share, or 0 as soon as those cannot be enough."""
    overlap, left, other_left = 0, sets[one + SHARED], sets[other + SHARED]
    end, other_end = one + HEADER + left, other + HEADER + other_left
    while reaches(overlap + min(left, other_left), sets[one + SIZE], sets[other + SIZE], similarity):
        while left and other_left and sets[end - left] == sets[other_end - other_left]:
            overlap, left, other_left = overlap + 1, left - 1, other_left - 1
        if not (left and other_left):
            return overlap if reaches(overlap, sets[one + SIZE], sets[other + SIZE], similarity) else 0
        if sets[end - left] < sets[other_end - other_left]:
            left -= 1
        else:
            other_left -= 1
    return 0


@inline
def pass_cluster(sets: I64, starts: I64, forest: U32, postings: Rows, posting: int, root: int) -> int:
    """The last of the postings in a row that are in the cluster `root`. Next time, any of them leads straight to it."""
    last = postings[posting, SAME_UNTIL]
    following = postings[last, NEXT]
    while following and root_of(forest, sets[starts[postings[following, SET]] + DOCUMENT]) == root:
        last = postings[following, SAME_UNTIL]
        following = postings[last, NEXT]
    while postings[posting, SAME_UNTIL] != last:
        passed, postings[posting, SAME_UNTIL] = postings[posting, SAME_UNTIL], last
        posting = int(np.int64(postings[passed, NEXT]))
    return int(np.int64(last))


@inline
def probe(
    sets: I64, starts: I64, similarity: float, forest: U32, postings: Rows, met: U32, number: int, left: int, first: int
) -> int:
    """Compare set `number` with one list's postings, from `first` on, and return the posting that is first now."""
    start, previous, posting = starts[number], 0, first
    size, root = sets[start + SIZE], root_of(forest, sets[start + DOCUMENT])
    while posting:
        other_number, other_left = postings[posting, SET], int(np.int64(postings[posting, LEFT]))
        other, following = starts[other_number], int(np.int64(postings[posting, NEXT]))
        # Later postings are of larger sets, and later probes too. So each of these two failures is final.
        if not reaches(left, size, sets[other + SIZE], similarity):
            break
        if following and not reaches(other_left, size, sets[other + SIZE], similarity):
            postings[previous, NEXT] = following
            first, posting = first if previous else following, following
            continue
        if root_of(forest, sets[other + DOCUMENT]) == root:
            posting = pass_cluster(sets, starts, forest, postings, posting, root)
        elif met[other_number] != number:
            met[other_number] = number
            if overlap_if_similar(sets, start, other, similarity):
                unite(forest, root, sets[other + DOCUMENT])
                root = root_of(forest, root)
                continue
        previous, posting = posting, int(np.int64(postings[posting, NEXT]))
    return first


@kernel
def join(
    sets: I64,
    starts: I64,
    similarity: float,
    edges: I64,
    lists: I64,
    bounds: I64,
    ends: Rows,
    postings: Rows,
    met: U32,
    forest: U32,
) -> None:
    """Unite all similar sets. `starts` are in order of size, and the three arrays after `similarity` are `Signatures`.

    `ends` has each list's `FIRST` and `LAST` posting, and `met` the last set that each was compared with. Both come
    zeroed.
    """
    count = 1
    for number in range(len(starts)):
        size = sets[starts[number] + SIZE]
        for at in range(edges[number], edges[number + 1]):
            name, left = lists[at], bounds[at]
            first = int(np.int64(ends[name, FIRST]))
            ends[name, FIRST] = probe(sets, starts, similarity, forest, postings, met, number, left, first)
            # Only sets of its size or more will look for it.
            if reaches(left, size, size, similarity):
                postings[count, SET], postings[count, LEFT] = number, left
                postings[count, NEXT], postings[count, SAME_UNTIL] = 0, count
                if first:
                    postings[ends[name, LAST], NEXT] = count
                else:
                    ends[name, FIRST] = count
                ends[name, LAST] = count
                count += 1


@inline
def size_at(sets: I64, starts: I64, postings: Rows, posting: int) -> int:
    return int(np.int64(sets[starts[postings[posting, SET]] + SIZE]))


@kernel
def keep_first(
    sets: I64,
    starts: I64,
    similarity: float,
    edges: I64,
    lists: I64,
    bounds: I64,
    heads: U32,
    postings: Rows,
    met: U32,
    kept: I64,
    similarities: F64,
) -> None:
    """Take the sets in order. For each that is similar to one that has stayed, write that one and their similarity.

    `kept` comes with each set's own number, and `heads` and `met` zeroed. Only sets that stay get postings. A list's
    first is its smallest set, so if that one is too large to be similar, all are.
    """
    for number in range(len(starts)):
        size = sets[starts[number] + SIZE]
        for at in range(edges[number], edges[number + 1]):
            posting = int(np.int64(heads[lists[at]]))
            if not (posting and reaches(bounds[at], size, size_at(sets, starts, postings, posting), similarity)):
                continue
            while posting and kept[number] == number:
                other, other_size = postings[posting, SET], size_at(sets, starts, postings, posting)
                bound = min(bounds[at], int(np.int64(postings[posting, LEFT])))
                if met[other] != number and reaches(bound, size, other_size, similarity):
                    met[other] = number
                    overlap = overlap_if_similar(sets, starts[number], starts[other], similarity)
                    if overlap:
                        kept[number], similarities[number] = other, overlap / (size + other_size - overlap)
                posting = int(np.int64(postings[posting, NEXT]))
        if kept[number] != number:
            continue
        for at in range(edges[number], edges[number + 1]):
            posting, head = at + 1, int(np.int64(heads[lists[at]]))
            postings[posting, SET], postings[posting, LEFT] = number, bounds[at]
            if head and size_at(sets, starts, postings, head) <= size:
                postings[posting, NEXT], postings[head, NEXT] = postings[head, NEXT], posting
            else:
                postings[posting, NEXT], heads[lists[at]] = head, posting
