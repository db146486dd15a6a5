"""A text's language, by Dick Sites's Compact Language Detector 2, whose model is part of pycld2."""

import pycld2
import regex

# Of a longer text the middle is read, since its start and end are often a licence or a menu.
SAMPLE_CHARACTERS = 10_000

# CLD2 refuses a text that has one of these.
_NOT_TEXT = regex.compile(r"[[\p{Cc}\p{Noncharacter_Code_Point}]--\n]", regex.VERSION1)
# Its codes for no language, and those that ISO 639-1 has replaced.
_CODES = {"un": None, "xx": None, "xxx": None, "zzp": None, "iw": "he", "jw": "jv"}


def language_of(text: str) -> str | None:
    """The ISO 639-1 code, or three letters for a language that has none. None if the text is too short to tell."""
    start = max(0, (len(text) - SAMPLE_CHARACTERS) // 2)
    _, _, found = pycld2.detect(_NOT_TEXT.sub(" ", text[start : start + SAMPLE_CHARACTERS]), isPlainText=True)
    code = found[0][1].partition("-")[0]
    return _CODES.get(code, code)
