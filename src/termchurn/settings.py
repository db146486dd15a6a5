"""The settings of a run. The CLI's flags, `termchurn.run`'s keywords and the flow's parameters all come from here."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal, Self, TypeVar

from termchurn import parsing
from termchurn.errors import UsageError

Value = TypeVar("Value")

LONGEST_NGRAM = 64
FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet", "gigaword")

READING, TOKENS, COUNTING, STORE, TUNING = "Reading", "Tokens", "Counting", "Store", "Tuning and clusters"

# What `tag` takes of them. Its tokens are the store's.
TAG_SETTINGS = ("format", "docs", "text_field", "id_field", "encoding", "quoting", "markup", "ignore", "on_error")


def default_store() -> str:
    """The store that a command uses without `--store`."""
    return os.environ.get("TERMCHURN_STORE") or "termchurn-store"


def flag_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def checked(name: str, value: Any, parse: Callable[[Any], Value]) -> Value:
    """The parsed value of a flag, or an error that names the flag."""
    try:
        return parse(value)
    except ValueError as problem:
        raise UsageError(f"{flag_name(name)} cannot be {value!r}: {problem}.") from None


def _setting(default: Any, group: str, metavar: str, parse: Callable[[Any], Any], help: str) -> Any:
    metadata = {"group": group, "metavar": metavar, "parse": parse, "help": help}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


def _choice(default: str | None, group: str, choices: tuple[str, ...], help: str) -> Any:
    return _setting(default, group, "|".join(choices), parsing.one_of(choices), help)


@dataclass(frozen=True)
class Settings:
    """Every setting, checked. Each takes its Python value or its spelling on the command line."""

    format: str | None = _choice(None, READING, FORMATS, "Input format. By default, from each file's name.")
    docs: str = _choice("file", READING, ("file", "line", "paragraph"), "What a document is in a text file.")
    text_field: tuple[str, ...] = _setting(
        ("text",), READING, "FIELD", parsing.some_texts, "Where a record's text is: a name or dotted path. Repeatable."
    )
    id_field: str = _setting("id", READING, "FIELD", parsing.text, "Where a record's id is.")
    encoding: str = _setting("utf-8", READING, "CODEC", parsing.codec, "Text encoding: any Python codec.")
    quoting: str = _choice("double", READING, ("double", "none"), "Whether double quotes enclose cells in CSV and TSV.")
    markup: str = _choice("none", READING, ("none", "html"), "Markup to remove from the text.")
    ignore: tuple[str, ...] = _setting(
        (), READING, "REGEX", parsing.patterns, "Turn matches, such as a signature, into breaks. Repeatable."
    )
    on_error: str = _choice("fail", READING, ("fail", "skip"), "Stop at a bad record, or list it in `rejects`.")
    group_by: str | None = _setting(
        None, READING, "FIELD", parsing.text, "Also count by this field, or by FIELD:year|month|week|day of a date."
    )
    date_format: str | None = _setting(
        None, READING, "FORMAT", parsing.text, "How the dates of --group-by are written, such as %d/%m/%Y."
    )

    tokenizer: str = _choice(
        "words", TOKENS, ("words", "whitespace"), "Unicode words, or text that is tokenised already."
    )
    breaks: str = _choice(
        "punctuation", TOKENS, ("punctuation", "line", "sentence", "document"), "What no n-gram may cross."
    )
    links: str = _choice("break", TOKENS, ("break", "keep"), "Make a URL or e-mail address a break, or a token.")

    ngrams: tuple[int, int] = _setting(
        (1, 5), COUNTING, "M-N", parsing.span(LONGEST_NGRAM), f"N-gram lengths, up to {LONGEST_NGRAM}."
    )
    min_count: int | Literal["auto"] = _setting(
        2, COUNTING, "K|auto", parsing.count_or_auto, "Smallest tf kept; auto is the largest that keeps the rankings."
    )
    top: int = _setting(1000, COUNTING, "K", parsing.whole(1, 500_000), "Rows per length in `top_ngrams`.")
    window: int = _setting(1, COUNTING, "W", parsing.whole(1, 10), "How far away a neighbour may be, up to 10.")
    stoplist: tuple[str, ...] = _setting(
        ("english",), COUNTING, "LIST", parsing.some_texts, "english, none, auto, or a file of words. Repeatable."
    )
    phrases: bool = _setting(True, COUNTING, "", parsing.switch, "Build the `phrases` table.")
    repeats: int | None = _setting(
        None, COUNTING, "L", parsing.whole(2, LONGEST_NGRAM), "Report repeated passages of at least L tokens."
    )

    store: str = _setting(
        default_store, STORE, "DIR", parsing.text, "Where results go: TERMCHURN_STORE, or termchurn-store."
    )
    keep: int = _setting(5, STORE, "N", parsing.whole(1), "How many runs the store keeps.")

    workers: int | None = _setting(
        None, TUNING, "N", parsing.whole(1, 4096), "MPI ranks that compute. By default, the usable cores."
    )
    memory: int | None = _setting(
        None, TUNING, "SIZE", parsing.size, "Memory cap on each host, such as 2GB. By default, half of what is free."
    )
    scratch: str | None = _setting(
        None, TUNING, "DIR", parsing.text, "Where spills go; may be local to each host. By default, in the store."
    )
    sub: int | None = _setting(
        None, TUNING, "S", parsing.whole(1, 65536), "Parts that one word spreads over. By default, chosen for the job."
    )
    parts: int | None = _setting(
        None, TUNING, "P", parsing.whole(1, 65536), "Parts in all. By default, chosen for the job."
    )
    launcher: str | None = _setting(
        None, TUNING, "CMD", parsing.command, "Starts the ranks, such as srun. By default, the bundled mpiexec."
    )

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if value is not None or setting.default is not None:
                object.__setattr__(self, setting.name, checked(setting.name, value, setting.metadata["parse"]))

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        """Like the constructor, but None means the default, and an unknown keyword is a `UsageError`."""
        known = [setting.name for setting in fields(cls)]
        if unknown := sorted(keywords.keys() - known):
            raise UsageError(f"There is no setting {unknown[0]!r}. The settings are: {', '.join(known)}.")
        return cls(**{name: value for name, value in keywords.items() if value is not None})

    def as_dict(self, *groups: str) -> dict[str, Any]:
        """The settings of the given groups, or all of them, ready for JSON."""
        wanted = {setting.name for setting in fields(self) if not groups or setting.metadata["group"] in groups}
        return {name: value for name, value in asdict(self).items() if name in wanted}
