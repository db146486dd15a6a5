"""The definitions of auditing, in plain Python. A document is a list of words."""

import itertools
import random
from collections import Counter


def windows(words, length):
    return [tuple(words[at : at + length]) for at in range(len(words) - length + 1)]


def overlap(words, corpus, length):
    """(covered, longest, the numbers of the corpus documents that share a run)."""
    if len(words) < min(length, 5):
        return None, None, []
    covered, longest, holders, length = set(), 0, set(), min(length, len(words))
    own = set(windows(words, length))
    for number, other in enumerate(corpus):
        if own.isdisjoint(windows(other, length)):
            continue
        runs = {}
        for at, word in enumerate(words):
            runs = {place: runs.get(place - 1, 0) + 1 for place, each in enumerate(other) if each == word}
            if (run := max(runs.values(), default=0)) >= length:
                covered.update(range(at - run + 1, at + 1))
                longest = max(longest, run)
                holders.add(number)
    return len(covered), longest, sorted(holders)


def jaccard(one, other):
    one, other = (set(windows(words, 5)) or {tuple(words)} for words in (one, other))
    return len(one & other) / len(one | other)


def clusters(documents, similarity):
    """The connected components of two or more, as sorted lists of numbers, by comparing all pairs."""
    sets = [set(windows(words, 5)) or {tuple(words)} for words in documents]
    cluster_of = {number: {number} for number in range(len(sets))}
    for one, other in itertools.combinations(cluster_of, 2):
        if len(sets[one] & sets[other]) / len(sets[one] | sets[other]) >= similarity:
            joined = cluster_of[one] | cluster_of[other]
            cluster_of.update(dict.fromkeys(joined, joined))
    return sorted({tuple(sorted(cluster)) for cluster in cluster_of.values() if len(cluster) > 1})


def dropped(documents, similarity):
    """The numbers of the documents that are similar to an earlier one that stays."""
    sets = [set(windows(words, 5)) or {tuple(words)} for words in documents]
    kept, gone = [], set()
    for number, own in enumerate(sets):
        if any(len(own & other) / len(own | other) >= similarity for other in kept):
            gone.add(number)
        else:
            kept.append(own)
    return gone


def without_repeats(documents, length, min_df):
    """Each document is a list of sentences, and loses the common words that are a whole one, or `length` in a row."""
    flat = [list(itertools.chain(*sentences)) for sentences in documents]
    df = Counter(window for words in flat for window in set(windows(words, length)))
    remaining = []
    for words, sentences in zip(flat, documents, strict=True):
        starts = [at for at, window in enumerate(windows(words, length)) if df[window] >= min_df]
        common, places, left = {at + step for at in starts for step in range(length)}, itertools.count(), []
        for sentence in sentences:
            for is_common, piece in itertools.groupby([next(places) for _ in sentence], common.__contains__):
                piece = list(piece)
                if not (is_common and len(piece) >= min(length, len(sentence))):
                    left += [words[at] for at in piece]
        remaining.append(left)
    return remaining


def edited_copies(seed, count):
    """Documents of every kind of kinship: copies, edits of edits, splices, stutters, a common footer, and scraps."""
    rng = random.Random(seed)
    vocabulary = [f"w{number}" for number in range(30)]
    footer, documents = rng.choices(vocabulary, k=24), []
    while len(documents) < count:
        words = rng.choices(vocabulary, k=rng.randint(5, 60))
        kind = rng.choice(["new", "copy", "edit", "edit", "edit", "splice", "stutter", "footer", "scrap"])
        if kind in ("copy", "edit", "splice") and documents:
            old = rng.choice(documents)
            at = rng.choice([0, len(old), rng.randint(0, len(old))])
            edited = old[:at] + words[: rng.randint(0, 3)] + old[at + rng.randint(0, 2) :]
            words = {"copy": old, "edit": edited or old, "splice": old[:at] + words}[kind]
        words = {
            "stutter": (words[: rng.randint(1, 3)] * 30)[: len(words)],
            "footer": words[: rng.randint(0, 8)] + footer,
            "scrap": rng.choices(vocabulary[:2], k=rng.randint(1, 5)),
        }.get(kind, words)
        documents.append(words)
    return documents


def punctuated(words, rng):
    """A text with these words, in any case, and with breaks between some."""
    return "".join(rng.choice([word, word.upper()]) + rng.choice([" "] * 6 + [", ", ".\n"]) for word in words)
