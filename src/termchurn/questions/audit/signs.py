"""The words that decide what `clean` removes: a text's tokens, and the symbols, emoji, signs and links between them."""

import html
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import regex

from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.native import I64, U8, U32
from termchurn.readers.field_paths import TEXT_BREAK
from termchurn.settings import Settings
from termchurn.tokens import token_spans, tokenize
from termchurn.tokens.cleaning import ESCAPE, REFERENCE
from termchurn.tokens.texts import Texts

BATCH_BYTES = 2 << 20

# Signs are sought in an outline of the text, in which each token is \x02 if it is a number, and \x01 if not.
_WORD, _NUMBER = 1, 2
_SIGN = regex.compile(
    rf"""(?=[^\x01\x02 ])(?: (?:{ESCAPE})(*SKIP)(*FAIL) | {REFERENCE.replace("#", "[#]")}
    | [\p{{L}}\p{{N}}][^\s\x01\x02<>"]*(?<![.,;:!?')\]])   # a link, or a word that is too long for a token
    | [\p{{S}}*/\\%‰&@§\#] | !(?==)                         # Unicode counts some symbols as punctuation
    | (?<![\x01\x02.-]) (?: [-–](?=\ ?\p{{Sc}}?\.?\x02) | \.(?=\x02) ) | (?<=[=<>]\ ?) -   # a number's sign
    | (?<!\S) [:;]-?[()] )                                  # a smiley
    """,
    regex.VERBOSE,
)
# A digit, or the first byte of $, £ or €.
_NUMBER_STARTS = np.frombuffer(b"0123456789$\xc2\xe2", np.uint8)
_MINUS = str.maketrans("–−", "--")
_SPLIT_AT_SPACES = Settings(tokenizer="whitespace")


@dataclass(frozen=True)
class Words:
    """The words of some documents. Document d starts at byte `offsets[d]` of `text`, and at word `edges[d]`.

    Word i is `text[starts[i]:ends[i]]`. Equal words have the same id.
    """

    text: bytes
    offsets: I64
    edges: I64
    starts: I64
    ends: I64
    ids: U32
    is_token: np.ndarray

    @classmethod
    def of(cls, documents: Sequence[bytes], settings: Settings, vocabulary: Vocabulary) -> Self:
        text, offsets = TEXT_BREAK.join(documents), np.cumsum([0, *(len(document) + 1 for document in documents)])
        starts, ends = token_spans(text, settings)
        tokens = tokenize(Texts.of([text]), settings)[0]
        data, token_edges = np.frombuffer(tokens, np.uint8), token_spans(tokens, _SPLIT_AT_SPACES)
        ids = vocabulary.intern(data, *token_edges)

        is_number = np.isin(data[token_edges[0]], _NUMBER_STARTS)
        signs, sign_starts, sign_ends = _signs(text, starts, ends, is_number)
        sign_texts, places = Texts.of(signs), starts.searchsorted(sign_starts)
        ids = np.insert(ids, places, vocabulary.intern_all(sign_texts.data, sign_texts.offsets))
        is_token = np.insert(np.ones(len(starts), bool), places, False)
        starts, ends = np.insert(starts, places, sign_starts), np.insert(ends, places, sign_ends)
        return cls(text, offsets, starts.searchsorted(offsets), starts, ends, ids, is_token)

    def text_of(self, word: int) -> str:
        return self.text[self.starts[word] : self.ends[word]].decode()

    def gap(self, word: int) -> bytes:
        """What stands before a word, or after the last. Between two documents it has a break."""
        return self.text[self.ends[word - 1] if word else 0 : self.starts[word] if word < len(self.starts) else None]


def word_settings(settings: Settings) -> Settings:
    """A model's tokens are not words, so the default tokeniser stands in for it."""
    return Settings() if settings.model else settings


def batches(documents: Iterable[bytes]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        if (size := size + len(document)) >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def is_inside(starts: I64, ends: I64, size: int) -> np.ndarray:
    """For each place up to `size`, whether one of the ranges holds it. They ascend, and may overlap."""
    starts = np.maximum(starts, np.append(0, ends)[:-1])
    sizes = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0, append=size)
    return (np.arange(len(sizes)) % 2 == 1).repeat(sizes)


def _signs(text: bytes, starts: I64, ends: I64, is_number: np.ndarray) -> tuple[list[bytes], I64, I64]:
    """The symbols, emoji and links between the tokens, and the bytes at which each starts and ends."""
    outline: U8 = np.frombuffer(text.replace(TEXT_BREAK, b"\n"), np.uint8).copy()
    outline[outline <= _NUMBER] = ord(" ")
    outline[starts] = np.where(is_number, _NUMBER, _WORD)
    is_kept = ~is_inside(starts, ends, len(text))
    is_kept[starts] = True
    # The byte at which each character of the outline starts.
    places = np.append(np.flatnonzero(is_kept & (outline & 0xC0 != 0x80)), len(text))
    signs, spans = [], []
    for found in _SIGN.finditer(outline[is_kept].tobytes().decode()):
        sign = html.unescape(found[0])
        if sign == found[0] or _SIGN.fullmatch(sign):
            signs.append(sign.translate(_MINUS).encode())
            spans.append(found.span())
    sign_starts, sign_ends = places[np.array(spans, np.int64).reshape(-1, 2).T]
    return signs, sign_starts, sign_ends
