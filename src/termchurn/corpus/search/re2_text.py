"""What can be told of an RE2 expression from its text."""

import re
import unicodedata

_PROPERTY = r"\\[pP](?:\{[^}]*\}|.)"
_CODE = re.compile(r"\\x(?:\{([0-9A-Fa-f]{1,6})\}|([0-9A-Fa-f]{2}))")
_CLASS = r"\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]"
_GROUP_START = r"\(\?(?:P?<\w+>|[-imsU]*[:)])"
_CAPITALS = re.compile(r"\\[pP]\{\^?L[ut]\}|\[:\^?upper:\]")
_SPACE = re.compile(r" (?!-)|\\[snrt]|\\p\{?Z|\[:(?:space|blank):\]")
_PIECE = re.compile(rf"{_PROPERTY}|{_CLASS}|{_GROUP_START}|\{{[0-9,]+\}}|\\.|.", re.DOTALL)


def as_in_tokens(text: str) -> str:
    """The text with the apostrophe and the composed letters that the `words` tokeniser gives."""
    return unicodedata.normalize("NFC", text).replace("’", "'")


def asks_for_capital(expression: str) -> bool:
    """Whether the expression asks for a capital letter. `\\S`, `\\p{Greek}` and `(?P<Name>…)` do not."""
    letters = re.sub(rf"{_PROPERTY}|{_GROUP_START}|\\[A-Za-z\\]", "", _with_codes_read(expression))
    return _CAPITALS.search(expression) is not None or letters != letters.lower()


def for_lower_case(expression: str) -> str | None:
    """An expression for the lower-case tokens whose original text may match this one, or None if any may."""
    if re.search(r"\[\^|\\P|\{\^|:\^|\(\?[a-zU]*-", expression):
        return None
    # RE2 does not pair I with ı, nor İ with i.
    return f"(?i:{expression})|.*[ı{'i' * (not _with_codes_read(expression).isascii())}].*"


def only_text(expression: str) -> str | None:
    """The one text that it matches, if it has no sign but escaped ones."""
    is_plain = re.fullmatch(r"(?:[^\\.^$*+?()\[\]{}|]|\\\W)+", expression)
    return re.sub(r"\\(.)", r"\1", expression) if is_plain else None


def characters_asked_for(expression: str) -> str:
    """The characters that it names, with a space for any white space. A range such as `[ -~]` names none."""
    found = []
    for piece in _PIECE.findall(_with_codes_read(expression)):
        if piece.startswith(("[^", "(?", "\\P")) or (piece[0] == "[" and "\\S" in piece):
            continue
        if _SPACE.search(piece):
            found.append(" ")
        elif "\\p{So}" in piece:
            found.append("☺")
        elif piece[0] == "[":
            found += [character for character in piece if unicodedata.category(character) == "So"]
        elif (len(piece) == 1 and piece not in ".^$*+?()|") or re.fullmatch(r"\\\W", piece):
            found.append(piece[-1])
    return "".join(found)


def _with_codes_read(expression: str) -> str:
    return _CODE.sub(lambda code: re.escape(chr(min(int(code[1] or code[2], 16), 0x10FFFF))), expression)
