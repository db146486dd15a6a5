"""Turns text into tokens and breaks. docs/tokens.md states the rules."""

from termchurn.settings import Settings
from termchurn.text.kernels.constants import BREAK_BYTE, LONGEST_TOKEN_BYTES
from termchurn.text.texts import Texts

__all__ = ["segments", "tokenize"]


def tokenize(texts: Texts, settings: Settings) -> Texts:
    """The same documents as tokens between ASCII white space, with `BREAK_BYTE` for a break.

    Oversized tokens pass through. The result is valid until this thread's next call, which may reuse its memory.
    """
    if settings.tokenizer == "whitespace":
        return texts
    from termchurn.text.tokenizer.words import tokenize_words

    return tokenize_words(texts, settings)


def segments(text: str, settings: Settings) -> list[list[str]]:
    """The tokens of one string, by segment. No segment is empty, and an oversized token is a break."""
    tokenized = tokenize(Texts.of([text.encode(errors="replace")]), settings)[0]
    found: list[list[str]] = []
    for segment in tokenized.split(bytes([BREAK_BYTE])):
        found.append([])
        for token in segment.split():
            if len(token) > LONGEST_TOKEN_BYTES:
                found.append([])
            else:
                found[-1].append(token.decode())
    return [tokens for tokens in found if tokens]
