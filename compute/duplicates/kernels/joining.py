"""Unites the documents whose sets are similar, without comparing all pairs.

A set is `HEADER` numbers and then the keys of its shared members, rarest first. `SIZE` also counts the members that no
other document has. Sets lie end to end.

Two similar sets have a key in common near their starts, so only those prefixes are indexed and looked up, smallest set
first (Bayardo, Ma and Srikant, 2007). Where they first meet also bounds their overlap (Xiao and others, 2008).

`forest` is a union-find over doc_ids. It holds `document - parent`, so a root, the first of its cluster, has 0.
"""

import numpy as np

from termchurn.corpus.kernels.words import GOLDEN, stir
from termchurn.native import I64, LOW, U32, Rows, inline, kernel

DOCUMENT, SIZE, SHARED = range(HEADER := 3)

# A posting is a key in a set's prefix: the set, how many of its keys are left from this one on, and the key's next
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
def are_similar(sets: I64, one: int, left: int, other: int, other_left: int, similarity: float) -> bool:
    """Merge the keys that are left of two sets, for as long as they could be enough."""
    end, other_end = one + HEADER + sets[one + SHARED], other + HEADER + sets[other + SHARED]
    overlap = 0
    while reaches(overlap + min(left, other_left), sets[one + SIZE], sets[other + SIZE], similarity):
        while left and other_left and sets[end - left] == sets[other_end - other_left]:
            overlap, left, other_left = overlap + 1, left - 1, other_left - 1
        if not (left and other_left):
            return reaches(overlap, sets[one + SIZE], sets[other + SIZE], similarity)
        if sets[end - left] < sets[other_end - other_left]:
            left -= 1
        else:
            other_left -= 1
    return False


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
    """Compare set `number` with one key's postings, from `first` on, and return the posting that is first now."""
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
            if are_similar(sets, start, left, other, other_left, similarity):
                unite(forest, root, sets[other + DOCUMENT])
                root = root_of(forest, root)
                continue
        previous, posting = posting, int(np.int64(postings[posting, NEXT]))
    return first


@kernel
def join(
    sets: I64, starts: I64, similarity: float, forest: U32, keys: I64, lists: Rows, postings: Rows, met: U32
) -> None:
    """`starts` are in order of size. `keys` is a hash table, and `lists` has each slot's `FIRST` and `LAST` posting.

    `met` has the last set that each was compared with. It and `keys` come zeroed.
    """
    count = 1
    for number in range(len(starts)):
        size, left = sets[starts[number] + SIZE], sets[starts[number] + SHARED]
        end = starts[number] + HEADER + left
        while left and reaches(left, left, size, similarity):
            key = sets[end - left]
            slot = (stir(key) * GOLDEN >> 32) & (len(keys) - 1) & LOW
            while keys[slot] and keys[slot] != key:
                slot = (slot + 1) & (len(keys) - 1) & LOW
            if keys[slot]:
                first = int(np.int64(lists[slot, FIRST]))
                lists[slot, FIRST] = probe(sets, starts, similarity, forest, postings, met, number, left, first)
            # Only sets of its size or more will look for it, which shortens the prefix that needs indexing.
            if reaches(left, size, size, similarity):
                postings[count, SET], postings[count, LEFT] = number, left
                postings[count, NEXT], postings[count, SAME_UNTIL] = 0, count
                if keys[slot]:
                    postings[lists[slot, LAST], NEXT] = count
                else:
                    keys[slot], lists[slot, FIRST] = key, count
                lists[slot, LAST] = count
                count += 1
            left -= 1
