"""The settings that turn documents into tokens."""

import re
from dataclasses import dataclass
from typing import Any

from termchurn.settings import parsing
from termchurn.settings.declaring import choice, setting


def _language_codes(value: Any) -> tuple[str, ...]:
    """A region, as in `pt-BR`, is left off."""
    codes = [re.split("[-_]", name.lower())[0] for name in parsing.texts(value)]
    if not all(re.fullmatch("[a-z]{2}", code) for code in codes):
        raise ValueError("give a two-letter code of ISO 639-1, such as de")
    return tuple(dict.fromkeys(codes))


@dataclass(frozen=True)
class Tokens:
    tokenizer: str = choice("words", ("words", "whitespace"), "Unicode words, or text that is tokenised already.")
    breaks: str = choice("punctuation", ("punctuation", "line", "sentence", "document"), "What no n-gram may cross.")
    links: str = choice("break", ("break", "keep"), "Make a URL or e-mail address a break, or a token.")
    language: tuple[str, ...] = setting(
        (), "CODE", _language_codes, "The text's language, such as de: chooses the stemmer. Repeatable."
    )
    social: bool = setting(False, "", parsing.switch, "Make #tag, @name and each emoji a token.")
    token_rules: int = setting(
        2, "N", parsing.whole(1, 2), "Version of the token rules: 1 counts as termchurn 0.1 did.", before=1
    )
