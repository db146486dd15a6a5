"""Finds what a pattern asks for and a run's tokens never hold, so that it is not taken for another pattern."""

import re
import shlex
import unicodedata
from dataclasses import dataclass

from termchurn.corpus.search.open_shard import BREAK_SIGN
from termchurn.corpus.search.re2_text import characters_asked_for, only_text
from termchurn.settings import Settings
from termchurn.tokens import character_spans, segments
from termchurn.tokens.case import cleaned
from termchurn.tokens.kernels.constants import LONGEST_TOKEN_BYTES

# Most phrases have none of these, and need no closer look.
_DOUBTFUL = re.compile(rf"""[^\w\s',.;:!?"()-]|(?<!\S)-|(?i:www\.)|\S{{{LONGEST_TOKEN_BYTES // 4}}}""")
_LINK = re.compile(r"\S*[^\W_]\S*")
_SIGN_OF_NEXT_TOKEN = re.compile(r"(?<![^\s(\[\"'])(?:[#@].|-[0-9])\Z")
# Where a token can hold a sign, it does so in one of these.
_SURROUNDINGS = "a{0}a 1{0}1 {0}a {0}1 a{0} 1{0} a{0}{0} {0}"


@dataclass(frozen=True)
class Uncounted:
    """Text that the store does not count. `cause` is a clause that says why, and `flag` makes a run count it."""

    at: int
    cause: str
    flag: str = ""

    def explained(self, expression: str, settings: Settings) -> str:
        """The cause, and a command that looks for an RE2 expression in the documents' text instead."""
        quoted = expression.replace("'", "''")
        statement = f"SELECT count(*) FROM texts WHERE regexp_matches(text, '{quoted}')"
        # Within double quotes, a shell still reads these.
        argument = shlex.quote(statement) if re.search(r'["$`!]|\\\\', statement) else f'"{statement}"'
        return (
            f"{self.cause}."
            + f" A run with {self.flag} counts it." * bool(self.flag)
            + (" After a run without --lean, this" if settings.lean else " This")
            + f" counts the documents that have it in their text: termchurn sql {argument}"
        )


def may_lose_text(text: str) -> bool:
    return _DOUBTFUL.search(text) is not None


def uncounted_in_text(text: str, settings: Settings) -> Uncounted | None:
    """The first symbol, link or oversized word between the text's tokens. Punctuation is fine: it is a break."""
    if settings.tokenizer != "words" or not may_lose_text(text):
        return None
    starts, ends = character_spans(text, settings)
    for start, end in zip([0, *ends], [*starts, len(text)], strict=True):
        between = cleaned(text[start:end], settings)
        if link := _LINK.search(between):
            if len(link[0].encode()) > LONGEST_TOKEN_BYTES and not re.search("[@/]", link[0]):
                return Uncounted(start + link.start(), f"no word of over {LONGEST_TOKEN_BYTES:,} bytes is counted")
            return _link(start + link.start())
        for at, character in enumerate(between):
            if character != BREAK_SIGN and _is_symbol(character):
                return _sign(start + at, character)
        if end < len(text) and (sign := _SIGN_OF_NEXT_TOKEN.search(text, max(start, end - 1), end + 1)):
            return _sign(sign.start(), sign[0][0])
    return None


def uncounted_in_expression(expression: str, settings: Settings) -> Uncounted | None:
    asked = characters_asked_for(expression)
    if " " in asked and not settings.model:
        return Uncounted(0, "an expression matches one token, and no token holds a space. Write one for each word")
    if settings.tokenizer != "words" or settings.links == "keep":
        return None
    if "://" in asked or re.search(r"[^|(^]@", expression) or asked.startswith("www."):
        return _link(0)
    for character in dict.fromkeys(asked):
        if unicodedata.category(character)[0] not in "LMN":
            tokens = [token for segment in segments(_SURROUNDINGS.format(character), settings) for token in segment]
            if character not in "".join(tokens):
                return _sign(0, character)
    return None


def no_whole_token(expression: str, settings: Settings) -> Uncounted | None:
    """Detects an expression such as `U\\.S\\.` or `,`, which matches only one text, and that is never a token."""
    if settings.tokenizer != "words" or not (text := only_text(expression)) or text.isalnum():
        return None
    starts, ends = character_spans(text, settings)
    if (starts, ends) == ([0], [len(text)]):
        return None
    tokens = " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    found = f"this text is counted as {tokens}" if tokens else "punctuation is not counted. A | on its own matches it"
    return Uncounted(0, f"an expression must match one whole token, and {found}")


def _is_symbol(character: str) -> bool:
    return unicodedata.category(character) in ("So", "Sm", "Sc") or character in "%‰^"


def _link(at: int) -> Uncounted:
    return Uncounted(at, "this store does not count links or e-mail addresses", "--links keep")


def _sign(at: int, character: str) -> Uncounted:
    with_social = segments(f"{character}a", Settings(social=True))
    return Uncounted(at, f"this store does not count the sign {character}", "--social" * (with_social != [["a"]]))
