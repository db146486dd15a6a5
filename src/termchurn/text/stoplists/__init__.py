"""Reads the lists that `--stoplist` names."""

from collections.abc import Iterable
from pathlib import Path

from termchurn.errors import InputError

BUILT_IN = {"english": Path(__file__).with_name("english_stop_words.txt")}
NOT_FILES = ("none", "auto")


def read_stoplists(names: Iterable[str]) -> str:
    """Their text, which is still to be tokenised as the corpus is."""
    return "\n".join(_read(name) for name in names if name not in NOT_FILES)


def _read(name: str) -> str:
    try:
        return BUILT_IN.get(name, Path(name).expanduser()).read_text(encoding="utf-8-sig")
    except OSError as problem:
        raise InputError(
            f"Cannot read the stoplist {name}: {problem.strerror}. "
            "Give --stoplist english, none, auto, or a file with one word a line."
        ) from None
    except UnicodeError:
        raise InputError(f"The stoplist {name} is not UTF-8 text. Save it as UTF-8, with one word a line.") from None
