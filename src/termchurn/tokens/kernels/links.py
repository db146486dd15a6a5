"""Step 2, Links: finds the `://`, `www.` or `@` of a URL or an e-mail address in padded text, and then its two ends.

A scan back or forth stops at the next `/` or `@`, or finds a link and passes it, so time is linear.
"""

from termchurn.native import I64, U8, inline
from termchurn.native.machine import trailing_zeros
from termchurn.tokens.kernels.characters import (
    ALPHABETIC,
    ALPHANUMERIC,
    ATTACHED,
    DIGIT,
    ENDS_ASCII_URL,
    ENDS_URL,
    LETTER,
    PADDING,
    SPACE,
    UNDERSCORE,
    byte_at,
    bytes_equal,
    character_at,
    is_ascii_alphanumeric,
    is_ascii_letter,
    previous_start,
)

AT_SIGN, COLON, SLASH, PERIOD, HYPHEN, W, CAPITAL_W, BAR, LESS_THAN = b"@:/.-wW|<"
INSIDE_SCHEME = tuple(b"+-")
INSIDE_MAILBOX = tuple(b".+-%'")

# Not Chinese, Japanese or Thai letters: no space sets an address off from those.
IN_DOMAIN = ALPHANUMERIC | ATTACHED
IN_MAILBOX = IN_DOMAIN | UNDERSCORE


@inline
def _scheme_start(text: U8, floor: int, colon: int) -> int:
    start = at = colon
    while at > floor:
        at -= 1
        byte = byte_at(text, at)
        if is_ascii_letter(byte):
            start = at
        elif not is_ascii_alphanumeric(byte) and not (
            byte in INSIDE_SCHEME and is_ascii_alphanumeric(byte_at(text, at + 1))
        ):
            break
    return start


@inline
def _is_www(text: U8, facts: I64, start: int) -> bool:
    """Whether the `w.` at `start + 2` is part of a host's name, unlike those of `awww.` and `the WWW. It`."""
    return (
        byte_at(text, start) in (W, CAPITAL_W)
        and byte_at(text, start + 1) in (W, CAPITAL_W)
        and not is_ascii_alphanumeric(byte_at(text, start - 1))
        and character_at(text, facts, start + 4)[0] & (LETTER | DIGIT) != 0
    )


@inline
def _url_end(text: U8, facts: I64, start: int, at: int) -> int:
    """A `|` may be part of a URL, but not in Slack's `<url|label>` or in a table's `|url|cell|`."""
    ends_at_bar = byte_at(text, start - 1) in (LESS_THAN, BAR)
    while not (ends_at_bar and byte_at(text, at) == BAR):
        character, end = character_at(text, facts, at)
        if character & (SPACE | ENDS_URL) or (
            character & ENDS_ASCII_URL and is_ascii_alphanumeric(byte_at(text, at - 1))
        ):
            break
        at = end
    return at


@inline
def _mailbox_start(text: U8, facts: I64, floor: int, at_sign: int) -> int:
    start = at = at_sign
    while at > floor:
        end, at = at, previous_start(text, at)
        if character_at(text, facts, at)[0] & IN_MAILBOX:
            start = at
        elif end != start or byte_at(text, at) not in INSIDE_MAILBOX:
            break
    return start


@inline
def _domain_end(text: U8, facts: I64, start: int) -> int:
    """The end of two or more labels, of which the last begins with a letter. Without them, `start`."""
    end = at = label = start
    may_end_here = False
    while True:
        character, after = character_at(text, facts, at)
        if character & IN_DOMAIN:
            if at == label:
                may_end_here = label > start and character & ALPHABETIC != 0
            if may_end_here:
                end = after
        elif at == label:
            return end
        elif byte_at(text, at) == PERIOD:
            label = after
        elif byte_at(text, at) != HYPHEN:
            return end
        at = after


@inline
def _link_around(text: U8, facts: I64, floor: int, at: int) -> tuple[int, int]:
    """The start and end of the link that has its `@`, `:/` or `w.` at `at`. Without one, the start is `at`."""
    sign, start = byte_at(text, at), at
    if sign == AT_SIGN:
        start, end = _mailbox_start(text, facts, floor, at), _domain_end(text, facts, at + 1)
        return start if end > at + 1 else at, end
    if sign == COLON and byte_at(text, at + 2) == SLASH:
        start = _scheme_start(text, floor, at)
    elif sign != COLON and at - 2 >= floor and _is_www(text, facts, at - 2):
        start = at - 2
    return start, _url_end(text, facts, start, at) if start < at else at


@inline
def next_link(text: U8, facts: I64, floor: int) -> tuple[int, int]:
    """The start and end of the first link from `floor` on. Without one, both are where the closing padding starts."""
    limit = len(text) - PADDING
    for block in range(floor, limit, 64):
        # Bit i says whether `@`, `:/`, `w.` or `W.` starts at byte i.
        signs = (
            bytes_equal(text, block, AT_SIGN)
            | bytes_equal(text, block, COLON) & bytes_equal(text, block + 1, SLASH)
            | (bytes_equal(text, block, W) | bytes_equal(text, block, CAPITAL_W)) & bytes_equal(text, block + 1, PERIOD)
        )
        while signs:
            at = block + trailing_zeros(signs)
            start, end = _link_around(text, facts, floor, at)
            if start < at:
                return start, end
            signs &= signs - 1  # clears the lowest bit that is set
    return limit, limit
