"""Tokens in the case in which they were written."""

from typing import TYPE_CHECKING

from termchurn.settings import Settings
from termchurn.tokens import cleaning
from termchurn.tokens.kernels.constants import BREAK
from termchurn.tokens.rules import Rules

if TYPE_CHECKING:
    import pyarrow as pa


def cleaned(text: str, settings: Settings) -> str:
    """The text after the first step of the `words` tokeniser, with its capitals kept."""
    return cleaning.clean_stretches(text.encode() + BREAK, Rules.of(settings)).removesuffix(BREAK).decode()


def lower_case(text: str, settings: Settings) -> str:
    """The text in lower case, as the `words` tokeniser makes it."""
    return cleaning.lower_case(text.replace("I", "ı") if "I" in text and Rules.of(settings).dotless_i else text)


def written_forms(tokens: "pa.Array", originals: "pa.Array", settings: Settings) -> "pa.Array":
    """Each token with the capitals of the text that gave it: `Don’t` gives `Don't`, and `Caf&eacute;` gives `Café`."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if settings.model:
        return pc.utf8_trim_whitespace(originals)
    differs = pc.not_equal(pc.utf8_lower(originals), tokens)
    pairs = zip(tokens.filter(differs).to_pylist(), originals.filter(differs).to_pylist(), strict=True)
    recased = [_recased(token, cleaned(original, settings)) for token, original in pairs]
    return pc.replace_with_mask(originals, differs, pa.array(recased, originals.type))


def _recased(token: str, original: str) -> str:
    """A token has all the letters of its cleaned text, in order. Only the signs between them may differ."""
    letters = (character for character in original if character.isalpha())
    return "".join(next(letters, character) if character.isalpha() else character for character in token)
