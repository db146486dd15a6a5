"""CoNLL-U treebanks: the word forms, with a break after each sentence. A contraction counts as it was written."""

import re
from collections.abc import Iterator
from typing import Any

import conllu
from conllu.exceptions import ParseException

from termchurn.inputs.decoding import decoded, open_text
from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.packing import pack, read_packed
from termchurn.readers.sections import split_at
from termchurn.settings import Settings

_BLANK_LINES = r"\n(?:[ \t]*\n)+"
_COMMENTS = r"(?:#.*\n)*?"
# For each value of --docs, where a document ends.
_ENDS = {
    "file": re.compile(rf"{_BLANK_LINES}(?={_COMMENTS}# *newdoc\b)"),
    "paragraph": re.compile(rf"{_BLANK_LINES}(?={_COMMENTS}# *new(?:doc|par)\b)"),
    "line": re.compile(_BLANK_LINES),
}
_OF_SENTENCE = ("sent_id", "text", "newpar", "newdoc", "global.", "translit")


def cut(file: InputFile, settings: Settings, piece_bytes: int, limit: int) -> Iterator[Piece]:
    _, blocks = open_text(file, settings.encoding)
    remedy = "Use --docs line, which makes each sentence a document"
    sections = split_at(blocks, _ENDS[settings.docs], limit, remedy, lambda match: [match.end()])
    return pack(((section.line, section.content()) for section in sections), piece_bytes, limit)


def parse(file: InputFile, piece: Piece[None], settings: Settings, rejects: Rejects) -> Documents:
    def record(data: bytes, line: int) -> dict[str, Any] | None:
        sentences = filter(str.strip, _ENDS["line"].split(decoded(data, line, settings.encoding)))
        about: dict[str, Any] = {}
        texts: list[str] = []
        for sentence in map(_parsed, sentences):
            about = about or dict(sentence.metadata)
            texts.append("".join(map(_with_space, _written_tokens(sentence))).rstrip())
        name = about.get({"file": "newdoc id", "paragraph": "newpar id", "line": "sent_id"}[settings.docs])
        fields = {key: value for key, value in about.items() if not key.startswith(_OF_SENTENCE)}
        return fields | {"id": name, "text": texts} if texts else None

    return read_packed(piece, settings, rejects, record)


def _parsed(sentence: str) -> conllu.TokenList:
    try:
        return conllu.parse_token_and_metadata(sentence)
    except ParseException as problem:
        raise Fault(f"this document is not valid CoNLL-U ({str(problem)[:200]}). Mend it, or check --format.") from None


def _written_tokens(sentence: conllu.TokenList) -> Iterator[conllu.Token]:
    """A range such as 1-2 stands for its words, and a node such as 8.1 was never written."""
    covered = 0
    for token in sentence:
        number = token["id"]
        if isinstance(number, tuple) and number[1] == "-":
            covered = number[2]
            yield token
        elif isinstance(number, int) and number > covered:
            yield token


def _with_space(token: conllu.Token) -> str:
    is_joined = (token.get("misc") or {}).get("SpaceAfter") == "No"
    return token["form"] if is_joined else token["form"] + " "
