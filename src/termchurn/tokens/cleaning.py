"""Step 1, Clean, for the stretches of text that need it. `kernels.clean` finds them, and lowers the case later."""

import functools
import html.entities
import re
import unicodedata

from termchurn.tokens.rules import Rules

DIRECTION_MARKS = [0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
VARIATION_SELECTORS = [0x180B, 0x180C, 0x180D, 0x180F, *range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)]

MODIFIER_APOSTROPHE = 0x2BC

READ_AS: dict[int, str | None] = {
    ord("’"): "'",
    **dict.fromkeys([0x2010, 0x2011], "-"),
    **dict.fromkeys([0x200B, 0x202F, 0], " "),
    **dict.fromkeys([0xAD, 0xFEFF, 0x2060, *DIRECTION_MARKS, *VARIATION_SELECTORS, ord("®"), ord("™")]),
}

REFERENCE = r"&(?:#[0-9]+|#[xX][0-9a-fA-F]+|[0-9A-Za-z]+);"
# Office's escape for a control character or a space, a terminal's for colour, and a soft hyphen that ends a line.
ESCAPE = r"_x00(?:[01][0-9A-F]|20)_|\x1b[\[(][0-?]{0,62}[@-~]|\xad[\r\n]"

# Unicode calls these compatibility forms, but they are the usual spelling of Armenian, Thai, Lao and Korean letters.
# ℹ is an emoji.
NOT_FOLDED = re.compile("[\u0587\u0e00-\u0eff\u3131-\u318e\uffa0-\uffdcℹ]")

# What `BREAK_BYTE` decodes to. No reference decodes to it, and nothing combines across it.
SEPARATOR = "\udcff"


def lower_case(text: str) -> str:
    return text.replace("İ", "i").lower()


class _Readings(dict[int, str | None]):
    """What each character is read as, for `str.translate`. It is worked out when the character is first met."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(READ_AS | ({MODIFIER_APOSTROPHE: "'"} if rules.repairs else {}))
        self._folds, self._dropped = rules.repairs, dict.fromkeys(rules.optional_marks)

    def __missing__(self, code: int) -> str:
        plain = _plain_form(chr(code)) if self._folds else chr(code)
        self[code] = reading = unicodedata.normalize("NFC", plain).translate(self._dropped)
        return reading


_readings = functools.cache(_Readings)


def _plain_form(character: str) -> str:
    """`ﬁ` is `fi`, and `７` is `7`. `²`, `ª` and `½` mean something else than their plain forms, and stay."""
    is_alphanumeric = character.isalpha() or character.isdecimal()
    is_raised = unicodedata.decomposition(character).startswith(("<super>", "<sub>"))
    plain = unicodedata.normalize("NFKC", character)
    return plain if is_alphanumeric and not (is_raised or " " in plain or NOT_FOLDED.match(character)) else character


def clean_stretches(stretches: bytes, rules: Rules) -> bytes:
    """Clean stretches of UTF-8 that each end in `BREAK_BYTE`."""
    encoded = f"({REFERENCE}|{ESCAPE})" if rules.repairs else f"({REFERENCE})"
    pieces = re.split(encoded, stretches.decode(errors="surrogateescape"))
    pieces[1::2] = map(_decode, pieces[1::2])
    text = unicodedata.normalize("NFC", "".join(pieces).translate(_readings(rules)))
    if not unicodedata.is_normalized("NFC", lower_case(text)):
        text = SEPARATOR.join(map(_compose_in_lower_case, text.split(SEPARATOR)))
    return text.encode(errors="surrogateescape")


@functools.lru_cache(maxsize=4096)
def _decode(encoded: str) -> str:
    match encoded[0]:
        case "_":
            return chr(int(encoded[2:6], 16))
        case "\x1b":
            return ""
        case "\xad":
            return "-" + encoded[1]
    # Given an unknown name such as `&notice;`, html.unescape would decode its `&not`.
    return html.unescape(encoded) if encoded[1] == "#" else html.entities.html5.get(encoded[1:], encoded)


def _compose_in_lower_case(stretch: str) -> str:
    """A few letters, such as `ǰ` and `ΐ`, compose only in lower case. Other stretches keep their capitals."""
    lower = lower_case(stretch)
    composed = unicodedata.normalize("NFC", lower)
    return stretch if composed == lower else composed
