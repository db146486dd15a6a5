"""Step 3, Words: the default word boundaries of Unicode Standard Annex #29, whose rule numbers the comments give.

It departs from them in one place, for a missing space.
"""

from termchurn.native import I64, U8, inline
from termchurn.tokens.kernels.characters import (
    ALPHABETIC,
    ALPHANUMERIC,
    ATTACHED,
    CAPITAL,
    CASED,
    DOUBLE_QUOTE,
    HEBREW,
    KATAKANA,
    MAY_LACK_SPACE,
    MID_LETTER,
    MID_NUMBER,
    NEWLINE,
    NUMERIC,
    PICTOGRAPH,
    REGIONAL,
    SEGMENT_SPACE,
    SINGLE_QUOTE,
    SPACE,
    UNDERSCORE,
    ZWJ,
    byte_at,
    character_at,
)

CR, LF, CAPITAL_I, PARENTHESIS = b"\r\nI("

# What no token starts with, though a word of the annex may.
NEVER_FIRST = SPACE | UNDERSCORE | ATTACHED


@inline
def line_end_after(text: U8, start: int, end: int) -> int:
    """The end of the line end whose first character is `text[start:end]` (WB3)."""
    return end + 1 if byte_at(text, start) == CR and byte_at(text, end) == LF else end


@inline
def base_at(text: U8, facts: I64, at: int) -> tuple[int, int]:
    """Like `character_at`, for the first character from `at` on that is not attached to another (WB4)."""
    while True:
        character, at = character_at(text, facts, at)
        if not character & ATTACHED:
            return character, at


@inline
def _stay_together(left: int, right: int) -> bool:
    """WB5, WB8 to WB10 and WB13 to WB13b."""
    if left & ALPHANUMERIC:
        return right & (ALPHANUMERIC | UNDERSCORE) != 0
    if left & KATAKANA:
        return right & (KATAKANA | UNDERSCORE) != 0
    return left & UNDERSCORE != 0 and right & (ALPHANUMERIC | KATAKANA | UNDERSCORE) != 0


@inline
def _bridged_by(middle: int) -> int:
    """The classes that stay together across this character (WB6, WB7, WB7b, WB7c, WB11 and WB12)."""
    return (
        (ALPHABETIC if middle & MID_LETTER else 0)
        | (NUMERIC if middle & MID_NUMBER else 0)
        | (HEBREW if middle & DOUBLE_QUOTE else 0)
    )


@inline
def _is_small(character: int) -> bool:
    return character & (CASED | CAPITAL) == CASED


@inline
def _starts_sentence(text: U8, facts: I64, start: int) -> bool:
    """Whether `I`, or a word like `Support`, starts here. `WriteLine`, `Sha256` and `Open(` are names from code."""
    character, at = character_at(text, facts, start)
    if not character & CAPITAL:
        return False
    is_word = byte_at(text, start) == CAPITAL_I
    while True:
        character, after = character_at(text, facts, at)
        if not (character & ATTACHED or _is_small(character)):
            return is_word and not character & (ALPHANUMERIC | UNDERSCORE) and byte_at(text, at) != PARENTHESIS
        is_word, at = is_word or not character & ATTACHED, after


@inline
def word_at(text: U8, facts: I64, start: int) -> tuple[int, int, int, int]:
    """Read padded text from the boundary `start` to the next one.

    Returns that boundary, the word's end without trailing underscores, the facts of the last base character before
    that end, and the flags that any of the base characters has.
    """
    base, end = character_at(text, facts, start)
    if base & NEWLINE:  # WB3a
        end = line_end_after(text, start, end)
        return end, end, base, base
    trimmed_end, last, held, adjacent = end, base, base, base
    lone_regional, bridges = base & REGIONAL, 0
    while True:
        character, after = character_at(text, facts, end)
        if character & ATTACHED:  # WB4
            pass
        elif (
            _stay_together(base, character)
            or (adjacent & ZWJ and character & PICTOGRAPH)  # WB3c
            or adjacent & character & SEGMENT_SPACE  # WB3d
            or lone_regional & character  # WB15 and WB16
        ):
            base, lone_regional = character, 0
        elif base & _bridged_by(character):
            # Only a word's first period or colon can lack a space: `java.util.List` is one name.
            if character & ~bridges & MAY_LACK_SPACE and _is_small(base) and _starts_sentence(text, facts, after):
                break
            bridges |= character
            beyond, past = base_at(text, facts, after)
            if base & beyond & _bridged_by(character):
                base, character, after = beyond, beyond, past
            elif base & HEBREW and character & SINGLE_QUOTE:  # WB7a
                base = character
            else:
                break
        else:
            break
        end, adjacent, held = after, character, held | base
        if not base & UNDERSCORE:
            trimmed_end, last = end, base
    return end, trimmed_end, last, held
