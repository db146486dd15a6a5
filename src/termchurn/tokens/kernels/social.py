"""The tokens of `--social`: hashtags, mentions and emoji, in padded text."""

from termchurn.native import I64, U8, inline
from termchurn.tokens.kernels.characters import (
    ATTACHED,
    DIGIT,
    EMOJI,
    LETTER,
    UNDERSCORE,
    WORD_GAP,
    byte_at,
    character_at,
)
from termchurn.tokens.kernels.words import word_at

AT_SIGN, PERIOD, HYPHEN = b"@.-"
IN_NAME = LETTER | DIGIT | UNDERSCORE


@inline
def social_end(text: U8, facts: I64, start: int) -> int:
    """The end of the emoji, `#tag` or `@name` at `start`. For a sign with no name after it, `start`."""
    first, at = character_at(text, facts, start)
    if first & EMOJI:
        return word_at(text, facts, start)[0]
    end, is_mention = start, byte_at(text, start) == AT_SIGN
    while True:
        character, after = character_at(text, facts, at)
        byte = byte_at(text, at)
        if character & IN_NAME or (at == end and character & ATTACHED):
            end = after
        elif at != end or not (byte == WORD_GAP or (is_mention and byte in (PERIOD, HYPHEN))):
            return end
        at = after
