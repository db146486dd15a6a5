"""The definitions, in the plainest Python. A document is a list of segments, and a segment a list of tokens."""

import math
import statistics
from collections import Counter, defaultdict

from termchurn.stoplists import built_in_list
from termchurn.stoplists.fitting import languages_of


def entropy(counts):
    total = sum(counts)
    return -sum(count / total * math.log2(count / total) for count in counts) if total else None


def occurrences(documents, lengths):
    """Each n-gram's list of (document, word before, word after), with None for the edge of a segment."""
    found = defaultdict(list)
    for number, segments in enumerate(documents):
        for segment in segments:
            padded = [None, *segment, None]
            for n in lengths:
                for start in range(len(segment) - n + 1):
                    found[tuple(segment[start : start + n])].append((number, padded[start], padded[start + n + 1]))
    return found


def tf_and_df(places):
    return len(places), len({place[0] for place in places})


def neighbours(documents, window):
    left, right = defaultdict(Counter), defaultdict(Counter)
    for segment in (segment for segments in documents for segment in segments):
        for i, word in enumerate(segment):
            left[word].update(segment[max(0, i - window) : i])
            right[word].update(segment[i + 1 : i + 1 + window])
    return left, right


def automatic_stoplist(documents, window):
    words = {word: tf_and_df(places) for (word,), places in occurrences(documents, [1]).items()}
    if codes := languages_of({word: tf for word, (tf, _) in words.items()}, sum(tf for tf, _ in words.values())):
        listed = {word for code in codes for word in built_in_list(code).split()}
        return listed | {word for word in words if word.lower() in listed}
    left, right = neighbours(documents, window)
    pooled = {word: left[word] + right[word] for word in left}
    ranked = sorted((-round(entropy(counts.values()), 9), word) for word, counts in pooled.items() if counts)
    ridf = {}
    for _, word in ranked[:160]:
        tf, df = words[word]
        ridf[word] = math.log2(len(documents) / df) + math.log2(1 - math.exp(-tf / len(documents)))
    return {word for word in ridf if ridf[word] <= statistics.median(list(ridf.values())[:20]) + 0.1}


def word_tables(documents, window, stop):
    left, right = neighbours(documents, window)
    words, partials, commonest = [], [], []
    for (word,), places in occurrences(documents, [1]).items():
        tf, df = tf_and_df(places)
        pooled = left[word] + right[word]
        sides = [side.values() for side in (pooled, left[word], right[word])]
        words.append((word, tf, df, math.log2(len(documents) / df), word in stop, pooled.total(), *map(entropy, sides)))
        if pooled:
            sums = [(sum(side), float(sum(count * math.log2(count) for count in side))) for side in sides]
            partials.append((word, *sums[0], *sums[1], *sums[2]))
        for other in sorted(pooled, key=lambda other: (-pooled[other], other))[:20]:
            commonest.append((word, other, pooled[other], left[word][other], right[word][other]))
    return words, partials, commonest


def ngrams(documents, lengths, min_count, stop):
    rows = []
    for words, places in occurrences(documents, lengths).items():
        tf, df = tf_and_df(places)
        idf = math.log2(len(documents) / df)
        ridf = idf + math.log2(-math.expm1(-tf / len(documents)))
        if tf >= min_count:
            rows.append((" ".join(words), len(words), tf, df, idf, tf * idf, ridf, stop.issuperset(words)))
    return rows


def top_ngrams(ngram_rows, top):
    by_length = defaultdict(list)
    for ngram, n, tf, df, _, tfidf, _, is_stop in ngram_rows:
        if not is_stop:
            by_length[n].append((ngram, tf, df, tfidf))
    return [
        (n, rank, *row)
        for n, rows in by_length.items()
        for rank, row in enumerate(sorted(rows, key=lambda row: (-round(row[3], 9), -row[1], row[0]))[:top], 1)
    ]


def auto_cutoff(documents, lengths, top, stop):
    ranking = top_ngrams(ngrams(documents, lengths, 2, stop), top)
    if len(ranking) < top * len(lengths) or len(documents) == 1:
        return 2
    lowest = round(min(row[-1] for row in ranking), 9)
    cutoff = 2
    while round(cutoff * math.log2(len(documents)), 9) < lowest:
        cutoff += 1
    return cutoff


def phrases(documents, lengths, min_count, stop):
    rows = []
    for words, places in occurrences(documents, [n for n in lengths if n > 1]).items():
        tf, df = tf_and_df(places)
        sides = [[place[side] for place in places] for side in (1, 2)]
        is_fragment = any(len(set(side)) == 1 and side[0] is not None and side[0] not in stop for side in sides)
        if tf >= max(5, min_count) and not {words[0], words[-1]} & stop and not is_fragment:
            entropies = [entropy([*Counter(filter(None, side)).values(), *[1] * side.count(None)]) for side in sides]
            rows.append((" ".join(words), len(words), tf, df, tf * math.log2(len(documents) / df), *entropies))
    return rows


def group_ngrams(documents, groups, lengths, min_count):
    return [
        (group, " ".join(words), len(words), *tf_and_df([place for place in places if groups[place[0]] == group]))
        for words, places in occurrences(documents, lengths).items()
        if len(places) >= min_count
        for group in {groups[place[0]] for place in places}
    ]


def repeats(documents, length):
    """(text, n, tf, df, first document) of each chain."""
    unbroken = [[[word for segment in segments for word in segment]] for segments in documents]
    found = {words: places for words, places in occurrences(unbroken, [length]).items() if len(places) > 1}
    following = {}
    for words, places in found.items():
        after = {place[2] for place in places}
        successor = (*words[1:], places[0][2])
        if len(after) == 1 and successor in found and {place[1] for place in found[successor]} == {words[0]}:
            following[words] = successor
    rows = []
    for first in found.keys() - set(following.values()):
        text, words = list(first), first
        while words := following.get(words):
            text.append(words[-1])
        rows.append((" ".join(text), len(text), *tf_and_df(found[first]), found[first][0][0]))
    return rows
