"""A shard's tokens as words, lemmas or parts of speech."""

from typing import Literal

import numpy as np
import pyarrow as pa

from termchurn.corpus.search.open_shard import Column, Part
from termchurn.corpus.shards.annotations import HAS, POS_TAGS, Annotations
from termchurn.errors import UsageError
from termchurn.native import U8

Unit = Literal["word", "lemma", "pos"]

# As in CoNLL-U, for a token that its annotator said nothing of.
UNSPECIFIED = "_"


def has_attribute(part: Part, mask: U8, attribute: str) -> bool:
    """Whether all the documents of the mask have lemmas, or parts of speech."""
    # Shards of formats 1 and 2 lack the array.
    flags = part.shard.annotated
    return bool(len(flags) and ((flags[mask.view(bool)] if len(mask) else flags) & HAS[attribute]).all())


def require_attribute(part: Part, mask: U8, attribute: str) -> None:
    """Refuse unless all documents have the attribute, since a count of only some of them would be wrong."""
    if attribute in HAS and not has_attribute(part, mask, attribute):
        raise UsageError(
            f"This asks for {'lemmas' if attribute == 'lemma' else 'parts of speech'}, and this store has documents "
            "without them. CoNLL-U files bring their own. For other input, run termchurn again with a spaCy model "
            "that gives them, as in --annotate spacy:en_core_web_sm. If only some documents lack them, leave those "
            "out with --where."
        )


def column_of(part: Part, unit: Unit, by_variant: bool = False) -> Column:
    """The part's tokens as units. The ids are those of variants, except for words without `by_variant`."""
    if unit == "word" and not by_variant:
        return Column(part.shard.tokens, part.shard.words.arrow)
    found = part.file(Annotations)
    if unit == "word":
        return Column(found.variants, part.shard.words.take(found.words))
    names = pa.array(["", *POS_TAGS], pa.large_string()) if unit == "pos" else found.lemma_names.arrow
    numbers = (found.tags if unit == "pos" else found.lemmas).astype(np.int64)
    # Variant 0 is the break, which keeps the empty name.
    numbers[1:][numbers[1:] == 0] = len(names)
    return Column(found.variants, pa.concat_arrays([names, pa.array([UNSPECIFIED], names.type)]).take(numbers))
