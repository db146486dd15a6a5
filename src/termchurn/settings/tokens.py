"""The settings that turn documents into tokens."""

from dataclasses import dataclass
from typing import Any, ClassVar

from termchurn.settings import parsing
from termchurn.settings.declaring import choice, setting
from termchurn.settings.languages import language_codes

MODEL_PREFIX = "hf:"


def _tokenizer(value: Any) -> str:
    names_model = isinstance(value, str) and value.startswith(MODEL_PREFIX) and value != MODEL_PREFIX
    if value not in ("words", "whitespace") and not names_model:
        raise ValueError("choose from words, whitespace, hf:FILE or hf:MODEL")
    return str(value)


@dataclass(frozen=True)
class Tokens:
    tokenizer: str = setting(
        "words",
        "words|whitespace|hf:NAME",
        _tokenizer,
        "Unicode words, text that is tokenised already, or the tokens of a Hugging Face model or tokenizer.json.",
    )
    breaks: str = choice("punctuation", ("punctuation", "line", "sentence", "document"), "What no n-gram may cross.")
    links: str = choice("break", ("break", "keep"), "Make a URL or e-mail address a break, or a token.")
    language: tuple[str, ...] = setting(
        (),
        "CODE",
        language_codes,
        "Such as de or zh: chooses the stoplist, the stemmer and word rules. Repeatable.",
    )
    social: bool = setting(False, "", parsing.switch, "Make #tag, @name and each emoji a token.")
    # The version of the token rules. Only the `Recorded` settings of an old run have another.
    token_rules: ClassVar[int] = 2

    @property
    def languages(self) -> tuple[str, ...]:
        """Those of the stop words and the stems."""
        return self.language or ("en",)

    @property
    def model(self) -> str | None:
        """The file or model whose tokens are counted, if any."""
        return self.tokenizer.removeprefix(MODEL_PREFIX) if self.tokenizer.startswith(MODEL_PREFIX) else None
