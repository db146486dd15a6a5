"""Finds a model's tokens in their text, since the `tokenizers` library gives no offsets.

Each function returns a row of starts and a row of ends, in bytes. Tokens that share a character each span all of it.
"""

import functools
import unicodedata

import numpy as np

from termchurn.native import I64

# How far ahead, in characters, a token is looked for. What lies between was unknown to the model, or dropped by it.
FARTHEST_SEARCH = 20_000

_NOT_IN_SKELETON = {"Mn", "Cc", "Cf", "Zs", "Zl", "Zp"}


def _character_starts(text: bytes) -> I64:
    """With the text's end as the last. The further bytes of a character are 0x80 to 0xBF."""
    return np.flatnonzero(np.frombuffer(text + b" ", np.uint8) & 0xC0 != 0x80)


def spans_by_length(text: bytes, lengths: I64) -> I64:
    """For tokens that are the text, byte for byte. A token's leading space is left out."""
    ends = lengths.cumsum()
    starts = ends - lengths
    starts += (np.frombuffer(text, np.uint8)[starts] == ord(" ")) & (lengths > 1)
    if text.isascii():
        return np.stack([starts, ends])
    characters = _character_starts(text)
    return characters[np.stack([characters.searchsorted(starts, "right") - 1, characters.searchsorted(ends)])]


@functools.lru_cache(maxsize=1 << 18)
def _skeleton(text: str) -> str:
    """What is left whichever way a model normalises text: no case, accents, compatibility forms or spaces."""
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return "".join(character for character in plain if unicodedata.category(character) not in _NOT_IN_SKELETON)


def spans_by_search(text: bytes, tokens: list[str | None]) -> I64:
    """For tokens of normalised text. One that is unknown (None) or not found spans the gap between its neighbours."""
    skeletons = list(map(_skeleton, text.decode()))
    skeleton, at, starts, ends = "".join(skeletons), 0, [], []
    for token in tokens:
        piece = _skeleton(token) if token and "\ufffd" not in token else ""
        start = skeleton.find(piece, at, at + len(piece) + FARTHEST_SEARCH) if piece else -1
        at = at if start < 0 else start + len(piece)
        starts.append(start)
        ends.append(at)
    # For each character of the skeleton, the one of the text that gave it.
    origins = np.arange(len(skeletons)).repeat(np.fromiter(map(len, skeletons), np.int64, len(skeletons)))
    characters, found = _character_starts(text), np.array(starts, np.int64) >= 0
    spans = np.empty((2, len(tokens)), np.int64)
    spans[0], spans[1] = len(text), 0
    spans[0, found] = characters[origins[np.array(starts, np.int64)[found]]]
    spans[1, found] = characters[origins[np.array(ends, np.int64)[found] - 1] + 1]
    gap_ends, gap_starts = np.minimum.accumulate(spans[0, ::-1])[::-1], np.maximum.accumulate(spans[1])
    spans[:, ~found] = np.minimum(gap_starts, gap_ends)[~found], np.maximum(gap_starts, gap_ends)[~found]
    return spans
