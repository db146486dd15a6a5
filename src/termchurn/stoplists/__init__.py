"""Reads the lists that `--stoplist` names. Those in lists/ hold function words, and are model-written."""

from collections.abc import Iterable
from pathlib import Path

from termchurn.errors import InputError
from termchurn.settings.languages import WITH_STOPLIST

BUILT_IN = {"english": "en"} | {f"language:{code}": code for code in WITH_STOPLIST}
NOT_FILES = ("none", "auto")

# These name a built-in list only where no file has the name.
_SHORT_NAMES = {short: code for code, name in WITH_STOPLIST.items() for short in (code, name.lower())}


def built_in_list(code: str) -> str:
    return (Path(__file__).with_name("lists") / f"{code}.txt").read_text(encoding="utf-8")


def language_of(name: str) -> str | None:
    """The code of the built-in list that a value of `--stoplist` names, if it names one."""
    return BUILT_IN.get(name) or (_SHORT_NAMES[name] if name in _SHORT_NAMES and not Path(name).is_file() else None)


def names_file(name: str) -> bool:
    return name not in NOT_FILES and not language_of(name)


def read_stoplists(names: Iterable[str]) -> str:
    """Their text, which is still to be tokenised as the corpus is."""
    return "\n".join(_read(name) for name in names if name not in NOT_FILES)


def _read(name: str) -> str:
    if code := language_of(name):
        return built_in_list(code)
    try:
        return Path(name).expanduser().read_text(encoding="utf-8-sig")
    except OSError as problem:
        raise InputError(
            f"Cannot read the stoplist {name}: {problem.strerror}. "
            "Give --stoplist english, none, auto, or a file with one word a line. "
            f"There are lists for these languages too: {' '.join(WITH_STOPLIST)}."
        ) from None
    except UnicodeError:
        raise InputError(f"The stoplist {name} is not UTF-8 text. Save it as UTF-8, with one word a line.") from None
