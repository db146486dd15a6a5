"""Fits the tagger's weights, and scores tags against gold keyphrases.

    python benchmarks/retrieve/tags.py SETS            # score the weights in use
    python benchmarks/retrieve/tags.py SETS --fit      # fit them first, and write them into the package
    python benchmarks/retrieve/tags.py SETS --held-out --peers

SETS is a folder of NAME.jsonl.gz files, whose lines have `id`, `text` and `keyphrases`. A name such as news-pt ends
in its language, and any other is English. docs/applications.md names the sets. It needs `pip install scipy yake`.
"""

import argparse
import gzip
import json
import math
import re
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from tag_fitting import Examples, fit, write_weights

import termchurn
from termchurn.corpus.shards.original_text import OriginalText
from termchurn.corpus.shards.shard import Shard
from termchurn.folder import StoreFolder
from termchurn.keyphrases.blocks import blocks
from termchurn.keyphrases.features import described_candidates
from termchurn.keyphrases.lexicon import Lexicon
from termchurn.keyphrases.network import Network
from termchurn.keyphrases.tagger import Tagger
from termchurn.snapshot.run import OpenRun
from termchurn.tokens import segments

TOP = 10
# Few sets have short texts, so the openings of long ones stand in for titles and abstracts, at half a set's weight.
LONG_WORDS, OPENING_WORDS, OPENING_WEIGHT = 1000, (20, 150), 0.5
# The authors of www chose shorter keyphrases than inspec's indexers did, in the same kind of text.
# At equal weights the model follows the indexers.
SET_WEIGHTS = {"www": 2}
# Of each set's candidates that are no keyphrase, about this many are fitted on.
MISSES = 20_000


def normal(phrase):
    """Phrases match if they differ only in case, punctuation and plural s."""
    return tuple(word.removesuffix("s") for word in re.findall(r"\w+", phrase.lower()))


@dataclass
class Labelled:
    """A set of documents, with a store that is built from their texts alone."""

    name: str
    records: list
    folder: Path

    def __post_init__(self):
        self.language = self.name.rpartition("-")[2] if re.search("-[a-z]{2}$", self.name) else "en"
        texts = termchurn.documents([record["text"] for record in self.records])
        termchurn.run(texts, store=self.folder, language=self.language, ngrams=1, phrases=False, workers=1)
        self.snapshot = OpenRun(StoreFolder(self.folder))
        self.cursor = self.snapshot.cursor()
        self.lexicon = Lexicon(self.cursor, self.snapshot.tokenization)
        self.gold = [{normal(phrase) for phrase in record["keyphrases"]} for record in self.records]

    def shards(self):
        """Each with its text, and the places of its documents in `records`."""
        for (name,) in self.cursor.execute("SELECT name FROM shards ORDER BY first_doc_id").fetchall():
            path = self.snapshot.folder.shards / name
            shard = Shard.read(path)
            yield shard, OriginalText.read(path), shard.lines - 1

    def openings(self, words):
        start = re.compile(rf"(\s*\S+){{0,{words}}}")
        records = [record | {"text": start.match(record["text"])[0]} for record in self.records]
        return replace(self, records=records, folder=self.folder.with_name(f"{self.name}-{words}"))

    def examples(self):
        parts = []
        for shard, original_text, places in self.shards():
            words = self.lexicon.describe(self.cursor, shard.words.to_pylist())
            for block in blocks(shard, original_text, self.lexicon.settings):
                normalized = [normal(words.texts[token]) for token in block.tokens]
                for found, features in described_candidates(block, words):
                    documents = places[block.documents[found.shown]]
                    phrases = (sum(normalized[start : start + found.n], ()) for start in found.shown)
                    is_gold = [phrase in self.gold[at] for phrase, at in zip(phrases, documents, strict=True)]
                    parts.append((np.array([*features.values()], np.float32).T, documents, is_gold))
        inputs, documents, is_gold = map(np.concatenate, zip(*parts, strict=True))
        # What a hit adds to its document's F1.
        worth = np.array([2 / (TOP + len(gold)) for gold in self.gold])[documents]
        return Examples(list(features), inputs, documents, is_gold, worth).sampled(MISSES)

    def tags(self, network):
        tags, tagger = defaultdict(list), Tagger(self.lexicon, network)
        for shard, original_text, places in self.shards():
            for batch in tagger.tags(self.cursor, shard, original_text, TOP):
                for row in batch.to_pylist():
                    tags[places[row["document"]]].append(row["tag"])
        return [tags[place] for place in range(len(self.records))]

    def f1(self, tags):
        """Of each document."""
        hits = [len(gold & set(map(normal, own[:TOP]))) for gold, own in zip(self.gold, tags, strict=True)]
        return np.array([2 * count / (TOP + len(gold)) for count, gold in zip(hits, self.gold, strict=True)])


def by_yake(labelled):
    import yake

    extractor = yake.KeywordExtractor(lan=labelled.language, n=3, top=TOP)
    return [[phrase for phrase, _ in extractor.extract_keywords(record["text"])] for record in labelled.records]


def by_tfidf(labelled):
    """Of 1- to 3-grams of words that are not on the store's stoplist."""
    stop = labelled.snapshot.stop_words

    def ngrams(text):
        for segment in segments(text, labelled.lexicon.settings):
            runs = (segment[at : at + n] for n in (1, 2, 3) for at in range(len(segment) - n + 1))
            yield from (" ".join(run) for run in runs if all(w not in stop and w != w.upper() for w in run))

    counts = [Counter(ngrams(record["text"])) for record in labelled.records]
    df = Counter(ngram for tf in counts for ngram in tf)
    return [sorted(tf, key=lambda ngram: -tf[ngram] * math.log(len(counts) / df[ngram]))[:TOP] for tf in counts]


def weighted_examples(labelled):
    yield labelled.examples(), SET_WEIGHTS.get(labelled.name, 1)
    if np.median([len(record["text"].split()) for record in labelled.records]) > LONG_WORDS:
        yield from ((labelled.openings(words).examples(), OPENING_WEIGHT) for words in OPENING_WORDS)


def report(title, scores):
    means = [f1.mean() for f1 in scores]
    print(f"{title:24}", *(f"{mean:12.3f}" for mean in [*means, np.mean(means)]), flush=True)


def report_held_out(sets, examples):
    def without(left_out):
        return fit([part for name, parts in examples.items() if name != left_out for part in parts])

    report("without the set", (each.f1(each.tags(without(each.name))) for each in sets))
    # Each half of the documents is scored by a model of the other half.
    halves = [
        fit([(part.half(odd), weight) for parts in examples.values() for part, weight in parts]) for odd in (0, 1)
    ]
    scores = ([each.f1(each.tags(network)) for network in halves] for each in sets)
    report("without the document", (np.concatenate([by_even[1::2], by_odd[::2]]) for by_even, by_odd in scores))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--fit", action="store_true", help="fit the weights on all sets, and write them")
    parser.add_argument("--held-out", action="store_true", help="score models that were fitted without what they tag")
    parser.add_argument("--peers", action="store_true", help="score YAKE and tf·idf")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as stores:
        sets = []
        for path in sorted(options.sets.glob("*.jsonl.gz")):
            name = path.name.partition(".")[0]
            with gzip.open(path, "rt", encoding="utf-8") as lines:
                sets.append(Labelled(name, [json.loads(line) for line in lines], Path(stores, name)))
        print(f"{f'F1@{TOP}':24}", *(f"{name:>12}" for name in [*(each.name for each in sets), "mean"]))
        if options.fit or options.held_out:
            examples = {each.name: list(weighted_examples(each)) for each in sets}
        if options.fit:
            write_weights(fit([part for parts in examples.values() for part in parts]))
        report("termchurn", (each.f1(each.tags(Network.read())) for each in sets))
        if options.held_out:
            report_held_out(sets, examples)
        if options.peers:
            report("tf·idf", (each.f1(by_tfidf(each)) for each in sets))
            report("YAKE", (each.f1(by_yake(each)) for each in sets))


if __name__ == "__main__":
    main()
