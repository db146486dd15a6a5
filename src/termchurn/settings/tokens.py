"""The settings that turn documents into tokens."""

from dataclasses import dataclass

from termchurn.settings.declaring import choice


@dataclass(frozen=True)
class Tokens:
    tokenizer: str = choice("words", ("words", "whitespace"), "Unicode words, or text that is tokenised already.")
    breaks: str = choice("punctuation", ("punctuation", "line", "sentence", "document"), "What no n-gram may cross.")
    links: str = choice("break", ("break", "keep"), "Make a URL or e-mail address a break, or a token.")
