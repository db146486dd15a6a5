"""CoNLL-U treebanks: the text as it was written, with a break after each sentence, and its lemmas and tags."""

import re
from collections.abc import Iterator
from dataclasses import replace

import conllu
from conllu.exceptions import ParseException

from termchurn.inputs.decoding import decoded, open_text
from termchurn.inputs.faults import Fault, Rejects
from termchurn.inputs.files import Documents, InputFile, Piece
from termchurn.readers.contract import Record
from termchurn.readers.field_paths import TEXT_BREAK
from termchurn.readers.packing import pack, read_packed
from termchurn.readers.sections import split_at
from termchurn.settings import Settings
from termchurn.tokens.annotated_text import AnnotatedText, Word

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
    annotated: dict[int, AnnotatedText] = {}

    def record(data: bytes, line: int) -> Record:
        sentences = list(map(_parsed, filter(str.strip, _ENDS["line"].split(decoded(data, line, settings.encoding)))))
        about = next((dict(sentence.metadata) for sentence in sentences if sentence.metadata), {})
        texts: list[str] = []
        words: list[Word] = []
        start = 0
        for sentence in sentences:
            texts.append(_text_of(sentence, start, words))
            start += len(texts[-1]) + len(TEXT_BREAK)
        annotated[line] = AnnotatedText(TEXT_BREAK.join(text.encode() for text in texts), words)
        name = about.get({"file": "newdoc id", "paragraph": "newpar id", "line": "sent_id"}[settings.docs])
        fields = {key: value for key, value in about.items() if not key.startswith(_OF_SENTENCE)}
        return fields | {"id": name, "text": texts}

    documents = read_packed(piece, settings, rejects, record)
    return replace(documents, annotated=[annotated[line] for line in documents.lines.tolist()])


def _parsed(sentence: str) -> conllu.TokenList:
    try:
        return conllu.parse_token_and_metadata(sentence)
    except ParseException as problem:
        raise Fault(f"this document is not valid CoNLL-U ({str(problem)[:200]}). Fix it, or check --format.") from None


def _text_of(sentence: conllu.TokenList, start: int, words: list[Word]) -> str:
    """The sentence's text. Its words are appended to `words`, with offsets that count from `start`."""
    pieces = []
    for token, parts in _written_tokens(sentence):
        form, at = token["form"], start
        # `can't` is `ca` and `n't`. But `del` is not `de` and `el` as written, so its first word stands for it.
        is_divided = "".join(part["form"] for part in parts) == form
        for part in parts if is_divided else parts[:1]:
            end = at + len(part["form"] if is_divided else form)
            words.append(Word(at, end, _column(part, "lemma"), _column(part, "upos")))
            at = end
        is_joined = (token.get("misc") or {}).get("SpaceAfter") == "No"
        pieces.append(form if is_joined else form + " ")
        start += len(pieces[-1])
    return "".join(pieces).rstrip()


def _column(word: conllu.Token, name: str) -> str:
    return "" if word.get(name) in (None, "_") else word[name]


def _written_tokens(sentence: conllu.TokenList) -> list[tuple[conllu.Token, list[conllu.Token]]]:
    """Each written token with its words. A range such as 1-2 has several. An empty node such as 8.1 is skipped."""
    tokens: list[tuple[conllu.Token, list[conllu.Token]]] = []
    covered = 0
    for token in sentence:
        number = token["id"]
        if isinstance(number, tuple) and number[1] == "-":
            covered = number[2]
            tokens.append((token, []))
        elif isinstance(number, int) and number > covered:
            tokens.append((token, [token]))
        elif isinstance(number, int) and tokens:
            tokens[-1][1].append(token)
    return tokens
