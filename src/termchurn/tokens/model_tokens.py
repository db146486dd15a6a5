"""The `hf:` tokeniser: a model's own tokens, written as in its vocabulary, such as `Ġun` or `##able`."""

import functools
import json
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from termchurn.native import I64
from termchurn.settings import Settings
from termchurn.tokens.kernels.constants import BREAK, LONGEST_TOKEN_BYTES
from termchurn.tokens.model_files import kept_path, library, read_definition, read_kept
from termchurn.tokens.model_offsets import spans_by_length, spans_by_search
from termchurn.tokens.texts import Texts

# White space separates the tokens of tokenised text, so within a token it is written as its Unicode picture, such as ␠.
_PICTURES = {code: 0x2400 + code for code in b"\0 \t\n\v\f\r"}
_PART_OF_A_CHARACTER = "\ufffd"
# In place of text that the model has no token for. No corpus holds it.
UNKNOWN = "⟨unknown⟩"

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"


class ModelTokens:
    def __init__(self, definition: str) -> None:
        self._tokenizer = library().Tokenizer.from_str(definition).compile()
        self._ids = {token.translate(_PICTURES) or "␀": id for token, id in self._tokenizer.get_vocab().items()}
        self._token_bytes = np.full(max(self._ids.values()) + 1, b"", object)
        self._token_bytes[list(self._ids.values())] = np.array([token.encode() for token in self._ids], object)
        self._definition = definition
        self._text_of = functools.cache(self._decode_within_text)

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids

    def _decode(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(ids, skip_special_tokens=False)

    def _decode_within_text(self, id: int) -> str:
        """Decoders treat a text's first token differently, and leave the `##` on it."""
        return self._decode([id, id])[len(self._decode([id])) :]

    def _tokens_of(self, ids: list[int]) -> list[str]:
        return [self._token_bytes[id].decode() for id in ids]

    def tokenize(self, texts: Texts) -> Texts:
        def tokens(part: bytes) -> bytes:
            return b" ".join(self._token_bytes[self._encode(part.decode())].tolist())

        return Texts.of([BREAK.join(map(tokens, texts[at].split(BREAK))) + b" " for at in range(len(texts))])

    def spans(self, document: bytes) -> tuple[I64, I64]:
        found, offset = [], 0
        for part in document.split(BREAK):
            ids = np.array(self._encode(part.decode()), np.int64)
            is_counted = np.fromiter(map(len, self._token_bytes[ids]), np.int64, len(ids)) <= LONGEST_TOKEN_BYTES
            found.append(offset + self._spans(part, ids)[:, is_counted])
            offset += len(part) + 1
        starts, ends = np.concatenate(found, axis=1)
        return starts, ends

    def _spans(self, part: bytes, ids: I64) -> I64:
        if self._byte_lengths is not None and (lengths := self._byte_lengths[ids]).sum() == len(part):
            return spans_by_length(part, lengths)
        return spans_by_search(part, [None if id in self._unknown else self._text_of(id) for id in ids.tolist()])

    @functools.cached_property
    def _parsed(self) -> dict:
        return json.loads(self._definition)

    @functools.cached_property
    def _byte_lengths(self) -> I64 | None:
        """A byte-level model writes each byte of the text as one character, except in the tokens added to it."""
        if (self._parsed.get("decoder") or {}).get("type") != "ByteLevel":
            return None
        lengths = np.array([len(token.decode()) for token in self._token_bytes])
        for id, added in self._tokenizer.added_tokens.items():
            lengths[id] = len(added.content.encode())
        return lengths

    @functools.cached_property
    def _unknown(self) -> set[int]:
        model = self._parsed["model"]
        return {id for id in (model.get("unk_id"), self._ids.get(model.get("unk_token"))) if id is not None}

    @property
    def word_edges(self) -> tuple[str | None, str | None]:
        """RE2 expressions for the tokens that a word can follow with no space, and for those that continue a word.

        Either is None if the model's tokens need no such test.
        """
        if self._byte_lengths is not None:
            # Ã to ß stand for the first bytes of the letters that have two.
            return "(?:.*[^Ã-ß])?[^A-Za-z0-9]", "[A-Za-z0-9Ã-ß].*"
        if self._parsed["model"].get("continuing_subword_prefix") == "##":
            return None, "##.+"
        if "▁" in self._ids:
            return rf".*(?:[^\pL\pN\pM]|[{UNSPACED_SCRIPTS}])", rf"(?:[^\PL{UNSPACED_SCRIPTS}]|[\pN\pM]).*"
        return None, None

    def is_plain_text(self, text: str) -> bool:
        """Text that starts with a space is how listings show tokens, and so it may end within a word."""
        return not (text[:1].isspace() or self._is_raw_tokens(text))

    def readings(self, text: str) -> list[list[str]]:
        """To many models, a word after a space is another token than the same word at the start of a line."""
        if self._is_raw_tokens(text):
            return [text.split(" ")]
        spaced, bare = self._encode(" " + text.removeprefix(" ")), self._encode(text)
        # Where the space stays a token of its own, the bare reading finds those places too.
        is_distinct = spaced[1:] != bare and spaced != bare
        return [self._typed_tokens(ids, text) for ids in ([spaced, bare] if is_distinct else [bare]) if ids]

    def unspaced_reading(self, text: str) -> list[str]:
        """Its tokens right after punctuation. SentencePiece puts a space before any text, so it must see them there."""
        for punctuation in '("':
            before, ids = self._encode(punctuation), self._encode(punctuation + text)
            if ids[: len(before)] == before:
                return self._typed_tokens(ids[len(before) :], text)
        return []

    def _is_raw_tokens(self, text: str) -> bool:
        pieces = text.split(" ")
        return (
            all(piece in self._ids for piece in pieces)
            and [self._text_of(self._ids[piece]).strip() for piece in pieces] != pieces
            and _PART_OF_A_CHARACTER not in self.plain_text(pieces, or_raw_tokens=False)
        )

    def _typed_tokens(self, ids: list[int], text: str) -> list[str]:
        """The model's token for unknown text stands for every such word of the corpus, and not for the one typed."""
        unknown = {token for token in self._tokens_of(list(self._unknown)) if token not in text}
        return [UNKNOWN if token in unknown else token for token in self._tokens_of(ids)]

    def plain_text(self, tokens: list[str], or_raw_tokens: bool = True) -> str:
        """Tokens that hold only part of a character have no plain text."""
        if not all(token in self._ids for token in tokens):
            return " ".join(tokens)
        text = self._decode([self._ids[token] for token in tokens])
        return " ".join(tokens) if or_raw_tokens and (_PART_OF_A_CHARACTER in text or not text) else text

    def stop_tokens(self, words: list[str]) -> set[str]:
        """The tokens that are one of the words, and those of punctuation or space, which here is no break."""
        forms = {space + form for word in words for form in (word, word.title(), word.upper()) for space in ("", " ")}
        ids = {found[0] for found in map(self._encode, forms) if len(found) == 1} - self._unknown
        texts = {id: self._text_of(id) for id in self._ids.values()} if words else {}
        ids |= {id for id, text in texts.items() if all(map(_is_separator, text))}
        return set(self._tokens_of(list(ids)))


def _is_separator(character: str) -> bool:
    return character != _PART_OF_A_CHARACTER and unicodedata.category(character)[0] in "CPSZ"


def model_tokens(settings: Settings) -> ModelTokens:
    return _load(kept_path(settings) or str(settings.model))


@functools.lru_cache(maxsize=4)
def _load(source: Path | str) -> ModelTokens:
    return ModelTokens(read_kept(source) if isinstance(source, Path) else read_definition(source))
