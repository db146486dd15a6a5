"""Gives each token of a new shard the annotation of the annotator's word in which its first character lies."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import xxhash

from termchurn.corpus.kernels.constants import BREAK
from termchurn.corpus.shards.annotations import HAS, POS_TAGS, Annotations
from termchurn.corpus.shards.array_file import MissingShard
from termchurn.corpus.shards.shard import Shard
from termchurn.corpus.shards.splits import shard_recipe
from termchurn.native import I64
from termchurn.settings import Settings
from termchurn.tokens import counted_spans, spacy_model
from termchurn.tokens.annotated_text import AnnotatedText, Word
from termchurn.tokens.case import cleaned, lower_case
from termchurn.tokens.kernels.constants import BREAK as BREAK_TEXT

# Version 1 of Universal Dependencies wrote CONJ.
_TAG_NUMBERS = {tag: number for number, tag in enumerate(POS_TAGS, 1)} | {"CONJ": 1 + POS_TAGS.index("CCONJ")}
_NO_WORD = Word(0, 0, "", "")


class Annotator:
    """A model is slow, so a document that an earlier shard of `folder` has keeps the annotations that it has there."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings, self._folder = settings, folder

    def annotate(
        self, shard: Shard, texts: list[bytes], own: Sequence[AnnotatedText | None]
    ) -> tuple[Shard, Annotations]:
        """`texts` are the shard's documents, and `own` is what their files said of each."""
        columns, given = _Columns(shard, self._settings), list(own)
        digests = np.zeros(len(texts), np.uint64)
        if model := self._settings.annotation_model:
            wanted = [number for number, found in enumerate(own) if found is None]
            seed = xxhash.xxh3_64_intdigest(shard_recipe(self._settings).encode())
            digests[wanted] = [xxhash.xxh3_64_intdigest(texts[number], seed) for number in wanted]
            for number, lemmas, tags in self._earlier(digests):
                columns.put(number, lemmas, tags)
            new = [number for number in wanted if not columns.is_done[number]]
            for number, found in zip(new, spacy_model.annotated([texts[at] for at in new], model), strict=True):
                given[number] = found

        numbers = [number for number, found in enumerate(given) if found]
        sizes = shard.lengths[numbers]
        starts, _ = counted_spans(BREAK_TEXT.join(texts[at] for at in numbers), sizes.sum(), self._settings)
        passed = 0
        for number, own_starts in zip(numbers, np.split(starts, sizes.cumsum()), strict=False):
            annotated = given[number]
            assert annotated
            found_at = annotated.words_at(texts[number], own_starts - passed).tolist()
            words = [annotated.words[at] if at >= 0 else _NO_WORD for at in found_at]
            columns.put(number, [word.lemma for word in words], [_TAG_NUMBERS.get(word.tag, 0) for word in words])
            passed += len(texts[number]) + len(BREAK_TEXT)
        annotations = Annotations.of(shard.tokens, columns.lemmas, columns.tags, list(columns.names), digests)
        return replace(shard, annotated=columns.flags()), annotations

    @functools.cached_property
    def _known(self) -> tuple[list[Path], np.ndarray, I64]:
        """The earlier files, the digests of their documents in order, and the number of the file that has each."""
        found = {}
        for path in self._folder.glob(f"*{Annotations.SUFFIX}"):
            with suppress(MissingShard):
                found[path] = Annotations.read(path).digests
        digests = np.concatenate([np.empty(0, np.uint64), *found.values()])
        order = digests.argsort()
        return list(found), digests[order], np.arange(len(found)).repeat(list(map(len, found.values())))[order]

    def _earlier(self, digests: np.ndarray) -> Iterator[tuple[int, list[str], list[int]]]:
        """The number, the lemmas and the tags of each of these documents that was annotated before."""
        paths, known, files = self._known
        places = known.searchsorted(digests).clip(max=len(known) - 1)
        numbers = np.flatnonzero((known[places] == digests) & (digests != 0)) if len(known) else places[:0]
        for file in np.unique(files[places[numbers]]).tolist():
            # What is damaged is annotated again.
            with suppress(MissingShard):
                old, edges = Annotations.read(paths[file]), np.append(0, Shard.read(paths[file]).ends)
                names = np.array(old.lemma_names.to_pylist(), object)
                documents = {digest: document for document, digest in enumerate(old.digests.tolist())}
                for number in numbers[files[places[numbers]] == file].tolist():
                    document = documents[int(digests[number])]
                    variants = old.variants[edges[document] : edges[document + 1]]
                    variants = variants[variants != BREAK]
                    yield number, names[old.lemmas[variants]].tolist(), old.tags[variants].tolist()


class _Columns:
    """A lemma's number among `names` and a tag's number for each position of a shard, filled in by document."""

    def __init__(self, shard: Shard, settings: Settings) -> None:
        self.lemmas, self.tags = np.zeros(len(shard.tokens), np.int64), np.zeros(len(shard.tokens), np.uint8)
        self.names, self.is_done = {"": 0}, np.zeros(len(shard.ends), bool)
        self._positions = np.split(np.flatnonzero(shard.tokens != BREAK), shard.lengths.cumsum())
        self._settings, self._number_of = settings, functools.cache(self._new_number)

    def _new_number(self, lemma: str) -> int:
        name = lemma if lemma.isascii() else cleaned(lemma, self._settings)
        return self.names.setdefault(lower_case(name, self._settings), len(self.names))

    def put(self, document: int, lemmas: list[str], tags: list[int]) -> None:
        positions = self._positions[document]
        self.lemmas[positions], self.tags[positions] = list(map(self._number_of, lemmas)), tags
        self.is_done[document] = True

    def flags(self) -> np.ndarray:
        """The array `Shard.annotated`. A treebank or a model may give only lemmas, or only parts of speech."""
        return self.is_done * np.uint8(HAS["lemma"] * self.lemmas.any() | HAS["pos"] * self.tags.any())
