"""What the model knows of a candidate. No feature names a word or a language."""

from collections.abc import Iterator

import numpy as np

from termchurn.corpus.kernels.constants import BREAK
from termchurn.keyphrases.blocks import Block
from termchurn.keyphrases.candidates import Candidates, candidates, number_pairs
from termchurn.keyphrases.constants import EARLY_TOKENS
from termchurn.keyphrases.lexicon import Words
from termchurn.native import I64

Features = dict[str, np.ndarray]

# The traits of words that are averaged over a candidate, and those that are taken from the words around it.
AVERAGED_TRAITS = ("idf", "burstiness", "entropy_deficit", "letters")
NEIGHBOURS_TRAITS = ("idf", "burstiness", "before_break", "after_stop")


def described_candidates(block: Block, words: Words) -> Iterator[tuple[Candidates, Features]]:
    _, stem_tf = number_pairs(block.documents, words.stems[block.tokens])
    for found in candidates(block, words):
        features = _prominence(found, block, stem_tf) | _boundaries(found, block, words)
        yield found, features | _capitals(found, block, words) | _word_features(found, block, words)


def _prominence(found: Candidates, block: Block, stem_tf: I64) -> Features:
    """How often it occurs in its document, and where."""
    size, first, places = block.sizes[found.shown], block.places[found.firsts], block.places[found.starts]
    return {
        "tf": np.log(found.tf),
        "occurs_once": found.tf == 1,
        "first_word_tf": np.log(stem_tf[found.shown]),
        "last_word_tf": np.log(stem_tf[found.shown + found.n - 1]),
        "document_size": np.log(size),
        "first_place": np.log1p(first),
        "relative_first_place": first / size,
        "spread": (found.most(places) - first) / size,
        "earliness": np.log1p(found.sum(1 / (1 + places / EARLY_TOKENS))),
    }


def _boundaries(found: Candidates, block: Block, words: Words) -> Features:
    """Whether it stands alone, or is a piece of something longer."""
    before, after = block.tokens[found.starts - 1], block.tokens[found.starts + found.n]
    features = {"whole_runs": np.log1p(found.sum(~words.is_content[before] & ~words.is_content[after]))}
    owners = np.arange(len(found.tf)).repeat(found.tf)
    for side, neighbours in ("previous", before), ("next", after):
        is_content = words.is_content[neighbours]
        features[f"{side}_is_break"] = found.mean(neighbours == BREAK)
        features[f"{side}_is_content"] = found.mean(is_content)
        _, alike = number_pairs(owners, words.stems[neighbours])
        features[f"{side}_recurs"] = found.most((alike - 1) * is_content) / found.tf
        for trait in NEIGHBOURS_TRAITS:
            features[f"{side}_{trait}"] = found.mean(words.traits[trait][neighbours] * is_content)
    return features


def _capitals(found: Candidates, block: Block, words: Words) -> Features:
    firsts, lasts = found.starts, found.starts + found.n - 1
    opens, closes = block.capitals[firsts], block.capitals[lasts]
    name_before, name_after = (
        block.capitals[at] & words.is_content[block.tokens[at]] for at in (firsts - 1, lasts + 1)
    )
    # After a break, a capital may only start a sentence.
    is_inside = block.tokens[firsts - 1] != BREAK
    return {
        "capitalised": found.mean(opens & closes),
        "capitalised_inside": found.most(opens & closes & is_inside),
        "inner_capitals": found.mean(block.inner_capitals[firsts] | block.inner_capitals[lasts]),
        "cuts_a_name": found.mean(opens & name_before | closes & name_after),
        "runs_into_a_name": found.mean(~opens & closes),
        "runs_out_of_a_name": found.mean(opens & ~closes & is_inside),
        "precedes_a_name": found.mean(~closes & block.capitals[lasts + 1]),
    }


def _word_features(found: Candidates, block: Block, words: Words) -> Features:
    """Its length, and what the store knows of the words of its commonest form."""
    tokens = found.tokens(block)
    is_content = words.is_content[tokens]
    features = {f"has_{n}_tokens": np.full(len(tokens), found.n == n) for n in (1, 2, 3)}
    features["fillers"] = (~is_content).sum(axis=1)
    for trait, values in words.traits.items():
        features[f"first_{trait}"], features[f"last_{trait}"] = values[tokens[:, 0]], values[tokens[:, -1]]
    for trait in AVERAGED_TRAITS:
        features[f"mean_{trait}"] = words.traits[trait][tokens].mean(axis=1, where=is_content)
    return features
