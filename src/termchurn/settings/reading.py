"""The settings that turn files into documents."""

from dataclasses import dataclass, fields

from termchurn.formats import FORMATS
from termchurn.settings import parsing
from termchurn.settings.declaring import choice, setting

ANNOTATOR_PREFIX = "spacy:"


def _names(value: object) -> tuple[str, ...]:
    return parsing.texts([name.strip() for names in parsing.texts(value) for name in names.split(",")])


def _columns(value: object) -> tuple[str, ...]:
    """These names may be empty or repeated."""
    lists = value if isinstance(value, list | tuple) else [parsing.text(value)]
    return tuple(name.strip() for names in lists for name in str(names).split(","))


def _pattern(value: object) -> str:
    (pattern,) = parsing.patterns(parsing.text(value))
    return pattern


def _annotator(value: object) -> str:
    if not isinstance(value, str) or not value.startswith(ANNOTATOR_PREFIX) or value == ANNOTATOR_PREFIX:
        raise ValueError("give spacy: and a model's name or folder, as in spacy:en_core_web_sm")
    return value


@dataclass(frozen=True)
class Reading:
    format: str | None = choice(
        None,
        tuple(name for name in FORMATS if not name.startswith("_")),
        "Input format. By default, from each file's name.",
    )
    docs: str = choice("file", ("file", "line", "paragraph"), "What a document is in a text file.")
    text_field: tuple[str, ...] = setting(
        ("text",), "FIELD", parsing.some_texts, "Where a record's text is: a name or dotted path. Repeatable."
    )
    records: str | None = setting(
        None, "NAME", parsing.text, "Where the records are: the path of a JSON array, an XML element or a sheet."
    )
    record_pattern: str | None = setting(
        None, "REGEX", _pattern, "What starts each document of a text file. Named groups become fields."
    )
    columns: tuple[str, ...] = setting((), "NAMES", _columns, "The columns of a table with no header, such as id,text.")
    id_field: str = setting("id", "FIELD", parsing.text, "Where a record's id is.")
    fields: tuple[str, ...] = setting(
        (), "NAMES", _names, "The fields to keep with each document, such as year,party, or none. By default, all."
    )
    encoding: str = setting("utf-8", "CODEC", parsing.codec, "Text encoding: any Python codec.")
    quoting: str = choice(
        "double", ("double", "backslash", "none"), "How a quote inside a quoted cell is written, in CSV and TSV."
    )
    markup: str = choice("none", ("none", "html"), "Markup to remove from the text.")
    ignore: tuple[str, ...] = setting(
        (), "REGEX", parsing.patterns, "Turn matches, such as a signature, into breaks. Repeatable."
    )
    ignore_element: tuple[str, ...] = setting(
        (), "NAME", parsing.texts, "Leave out an element of XML, such as teiHeader. Repeatable."
    )
    max_expansion: int = setting(
        100, "N", parsing.whole(1), "Refuse a zip or tar archive that expands past N MB and N times its size."
    )
    on_error: str = choice("fail", ("fail", "skip"), "Stop at a bad record, or list it in `rejects`.")
    annotate: str | None = setting(
        None, "spacy:MODEL", _annotator, "Give each token a lemma and a part of speech. CoNLL-U brings its own."
    )

    @property
    def annotation_model(self) -> str | None:
        return self.annotate and self.annotate.removeprefix(ANNOTATOR_PREFIX)


# The settings with which `tag`, `overlap` and `clean` read the documents that they are given.
TAG_SETTINGS = tuple(each.name for each in fields(Reading) if each.name not in ("fields", "annotate"))
