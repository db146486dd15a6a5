"""Decides what `clean --drop-repeats` cuts, from the stretches of tokens that many documents hold.

A stretch often takes in an author's word by chance, such as the `said.` before a footer. So only whole sentences and
lines of it are cut, and parts of them that are long enough to be repeats on their own. A sign or link that few of the
documents have in that place is the author's too.
"""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import regex

from termchurn.corpus.shards.original_text import readable
from termchurn.corpus.shards.vocabulary import Vocabulary
from termchurn.native import I64
from termchurn.questions.audit.signs import Words, batches, is_inside, word_settings
from termchurn.questions.audit.sources import Sources
from termchurn.readers.field_paths import TEXT_BREAK
from termchurn.settings import Settings
from termchurn.tokens import segments, token_spans

# `ranges` are bytes of the document's text, and `is_all` says that they leave no word or sign.
CUTS = pa.schema(
    {"doc_id": pa.int64(), "tokens": pa.int64(), "ranges": pa.list_(pa.list_(pa.int64()))}
    | {"passage": pa.large_string(), "is_all": pa.bool_()}
)
BETWEEN_CUTS = "\n[…]\n"
# The characters in a full line of wrapped text, such as mail. A line that lost a dateline or a margin is narrower.
NARROW_WIDTH, LEAST_WIDTH, MOST_WIDTH = 25, 40, 100

_TERMINAL = r"""[\p{STerm}…][\p{STerm}…\p{Pe}\p{Pf}"']*+(?![\p{Ll}\d])"""
_END = regex.compile(rf"[\n-\r\x85\u2028\u2029]|{_TERMINAL}")
_SENTENCE_END = regex.compile(_TERMINAL)
_LINE_END = regex.compile(rf"\n(?<=^([^\n]{{{NARROW_WIDTH},{MOST_WIDTH}}})\n)(?=[ \t]*+\S)", regex.MULTILINE)
# A sentence plainly goes on past a line end before a small letter, after a word such as `of`, or before an amount.
_GOES_ON = regex.compile(r"[ \t]*+\p{Ll}|(?<= \p{Ll}{1,3} ?\n)|(?<= \p{Ll}+ ?\n)[ \t]*+\d[\d.,]*\d \p{Ll}")
# A line that has no end of its own, and the full lines after it, as far as they finish a sentence.
_OPEN_LINE = regex.compile(
    rf"(?=.*\p{{Ll}}).{{{NARROW_WIDTH},{MOST_WIDTH}}}\n"
    rf"(?:.{{{LEAST_WIDTH},{MOST_WIDTH}}}\n)*.{{0,{MOST_WIDTH}}}\p{{STerm}}"
)
_PARAGRAPH_BYTES = 1000
_PERIOD = regex.compile(rb"\.(?: +|\r?\n[ \t]*)")
_WRAP = regex.compile(rb"[,;]?[ \t]*\r?\n[ \t]*")
_CLINGING_BEFORE = regex.compile(r"(?r)(?<=\s)\p{P}+\Z")
_CLINGING_AFTER = regex.compile(rf"\p{{P}}++(?=\s)|(?=\P{{ASCII}}){_TERMINAL}")
_LONGEST_ABBREVIATION = 8
_BY_SENTENCE = Settings(breaks="sentence")


@dataclass(frozen=True)
class _Batch:
    """Some documents. `is_held` marks the words within a stretch, and `token_spans` are those of the run's tokens."""

    doc_ids: I64
    words: Words
    token_spans: tuple[I64, I64]
    is_held: np.ndarray

    def tokens_in(self, starts: I64, ends: I64) -> I64:
        return self.token_spans[0].searchsorted(ends) - self.token_spans[1].searchsorted(starts, "right")

    def placed_signs(self) -> tuple[I64, I64, I64]:
        """Each sign's number among the words, its document, and a key for it with a held token that is next to it."""
        words, found = self.words, []
        signs, tokens = np.flatnonzero(~words.is_token), np.flatnonzero(words.is_token)
        documents = words.edges.searchsorted(signs, "right") - 1
        for side in (0, 1) if len(tokens) else ():
            beside = tokens.take(tokens.searchsorted(signs) - 1 + side, mode="clip")
            keys = (2 * words.ids[beside].astype(np.int64) + side) << 31 | words.ids[signs]
            is_own = ((beside > signs) == side) & (words.edges.searchsorted(beside, "right") - 1 == documents)
            found.append(np.stack([signs, documents, keys])[:, is_own & self.is_held[beside]])
        numbers, documents, keys = np.concatenate([np.empty((3, 0), np.int64), *found], axis=1)
        return numbers, documents, keys


def plan_cuts(sources: Sources, stretches: I64, length: int, min_df: int) -> Iterator[pa.RecordBatch]:
    """Rows of `CUTS`. A row of `stretches` is a doc_id, its first token and the one after its last, in order."""
    vocabulary, sightings = Vocabulary(), [np.empty(0, np.int64)]
    for batch in _batches(sources, stretches, vocabulary):
        sightings.append(np.unique(np.stack(batch.placed_signs()[1:]), axis=1)[1])
    keys, df = np.unique(np.concatenate(sightings), return_counts=True)
    for batch in _batches(sources, stretches, vocabulary):
        is_common, (signs, _, own_keys) = batch.is_held & batch.words.is_token, batch.placed_signs()
        is_common[signs[df[keys.searchsorted(own_keys)] >= min_df]] = True
        yield _rows(batch, _whole_or_long(batch, is_common, length))


def _batches(sources: Sources, stretches: I64, vocabulary: Vocabulary) -> Iterator[_Batch]:
    doc_ids, settings, done = np.unique(stretches[:, 0]), sources.settings, 0
    for texts in batches(sources.texts(doc_ids)):
        own, done = doc_ids[done : done + len(texts)], done + len(texts)
        words = Words.of(texts, word_settings(settings), vocabulary)
        starts, ends = words.starts[words.is_token], words.ends[words.is_token]
        if settings.model:
            starts, ends = token_spans(words.text, settings)
        documents, firsts, stops = stretches[slice(*stretches[:, 0].searchsorted([own[0], own[-1] + 1]))].T
        shifts = starts.searchsorted(words.offsets[own.searchsorted(documents)])
        spans = starts.take(shifts + firsts, mode="clip"), ends.take(shifts + stops - 1, mode="clip")
        is_in_stretch = is_inside(*spans, len(words.text))
        if settings.model:
            # Reading puts a line end on each side of a break between blocks. No cut removes those from the source.
            is_text = np.array([not _is_block_edge(words.text, *span) for span in zip(starts, ends, strict=True)])
            starts, ends = starts[is_text], ends[is_text]
        yield _Batch(own, words, (starts, ends), is_in_stretch[words.starts] & is_in_stretch[words.ends - 1])


def _is_block_edge(text: bytes, start: int, end: int) -> bool:
    return text[start:end].isspace() and TEXT_BREAK in text[max(start - 1, 0) : end + 1]


def _whole_or_long(batch: _Batch, is_common: np.ndarray, length: int) -> np.ndarray:
    """Which words are cut. A piece is the common words of one sentence or line that stand together."""
    words = batch.words
    is_start, tokens = _starts_of_sentences_and_lines(words), np.flatnonzero(words.is_token)
    for word in np.flatnonzero(is_start[1:-1] & (is_common[1:] | is_common[:-1])).tolist():
        is_start[word + 1] = not _follows_a_title(words, word + 1)
    # An author's emoji or link that stands apart before a sentence is no part of it.
    firsts = tokens[np.diff(is_start.cumsum()[tokens], prepend=0) > 0]
    is_start[firsts[~is_common[firsts - 1] & (words.ends[firsts - 1] < words.starts[firsts])]] = True
    edges = np.flatnonzero(is_start | np.diff(is_common, prepend=False, append=False))
    firsts, stops = edges[:-1][is_common[edges[:-1]]], edges[1:][is_common[edges[:-1]]]
    is_long = batch.tokens_in(words.starts[firsts], words.ends[stops - 1]) >= length
    is_chosen = is_long | is_start[firsts] & is_start[stops]
    firsts, stops, is_long = firsts[is_chosen], stops[is_chosen], is_long[is_chosen]

    # Where a cut meets what stays, a line end or a period may be in the middle of the author's sentence.
    while True:
        is_cut = is_inside(firsts, stops, len(is_common))
        is_edge = np.diff(is_cut, prepend=False, append=False)
        is_edge[words.edges] = False
        is_spared = np.zeros_like(is_long)
        for piece in np.flatnonzero(~is_long & (is_edge[firsts] | is_edge[stops])):
            first, stop = firsts[piece], stops[piece]
            is_tail = is_edge[first] and _is_tail(words, first, stop)
            is_spared[piece] = is_tail or (is_edge[stop] and _is_head(words, first, stop))
        if not is_spared.any():
            return is_cut
        firsts, stops, is_long = firsts[~is_spared], stops[~is_spared], is_long[~is_spared]


def _starts_of_sentences_and_lines(words: Words) -> np.ndarray:
    """Whether each word starts a sentence or a line. One more entry stands for the end of the text."""
    places = np.append(np.flatnonzero(np.frombuffer(words.text, np.uint8) & 0xC0 != 0x80), len(words.text))
    text = readable(words.text).replace("\r\n", " \n")
    ends = np.array([found.end() for found in _END.finditer(text)], np.int64)
    ends = places[ends[~np.isin(ends, _wraps(text, places.searchsorted(words.offsets)))]]
    following = words.starts.searchsorted(ends)
    is_start = np.zeros(len(words.starts) + 1, bool)
    is_start[following[np.append(0, words.ends)[following] <= ends]] = True
    is_start[words.edges] = True
    return is_start


def _wraps(text: str, offsets: I64) -> list[int]:
    """The line ends that are only spaces. A document is wrapped if sentences go on past two lines, one full."""
    wraps: list[int] = []
    for start, stop in itertools.pairwise(offsets.tolist()):
        widths = {line.end(): len(line[1]) for line in _LINE_END.finditer(text, start, stop - 1)}
        full = {end for end, width in widths.items() if width >= LEAST_WIDTH}
        going_on = {end for end in widths if _GOES_ON.match(text, end)}
        if len(going_on) > 1 and full & going_on and not text[start:stop].islower():
            wraps += full | going_on
    return wraps


def _follows_a_title(words: Words, word: int) -> bool:
    """Whether the period before the word ends a title, an initial, or an abbreviation that no capital follows."""
    before = words.text_of(word - 1)
    is_open = "." not in before or not words.text_of(word)[0].isupper()
    return words.gap(word) == b". " and is_open and _is_abbreviation(before)


def _is_tail(words: Words, first: int, stop: int) -> bool:
    """Whether the piece only ends the author's sentence, after a wrapped line or an abbreviation."""
    if _PERIOD.fullmatch(words.gap(first)) and _is_abbreviation(words.text_of(first - 1)):
        return True
    goes_on = words.text_of(first)[0].islower() and (words.gap(first) == b". " or _WRAP.fullmatch(words.gap(first)))
    is_ended = _SENTENCE_END.match(readable(words.gap(stop))) and stop < len(words.starts)
    return bool(goes_on and is_ended and words.text_of(stop)[0].isupper())


def _is_head(words: Words, first: int, stop: int) -> bool:
    """Whether the piece only begins the author's sentence, before a wrapped line or with an abbreviation."""
    if _PERIOD.fullmatch(words.gap(stop)):
        return _is_abbreviation(words.text_of(stop - 1))
    is_mid_line = words.gap(first).endswith(b" ") and b"\n" not in words.gap(first)
    goes_on = _WRAP.fullmatch(words.gap(stop)) and words.text_of(stop)[0].islower()
    return bool(words.text_of(first)[0].isupper() and ((is_mid_line and goes_on) or _opens_wrapped_lines(words, stop)))


def _opens_wrapped_lines(words: Words, stop: int) -> bool:
    """Whether the line that ends before this word goes on in the next, though it is narrow or its document short."""
    end = int(words.ends[stop - 1])
    if not _WRAP.match(words.text, end):
        return False
    before = words.text[max(end - 4 * MOST_WIDTH, 0) : end].rpartition(TEXT_BREAK)[2].rpartition(b"\n")[2]
    after = words.text[end : end + _PARAGRAPH_BYTES].partition(TEXT_BREAK)[0]
    text = (before + after).decode(errors="ignore").replace("\r\n", " \n")
    lines = _OPEN_LINE.match(text)
    return bool(lines and any(_GOES_ON.match(text, found.end()) for found in regex.finditer("\n", lines[0])))


@functools.lru_cache(1 << 16)
def _is_abbreviation(word: str) -> bool:
    return len(word) <= _LONGEST_ABBREVIATION and len(segments(f"Before {word}. After", _BY_SENTENCE)) == 1


def _rows(batch: _Batch, is_cut: np.ndarray) -> pa.RecordBatch:
    words, rows = batch.words, []
    edges = np.union1d(np.flatnonzero(np.diff(is_cut)) + 1, words.edges)
    firsts, stops = edges[:-1][is_cut[edges[:-1]]], edges[1:][is_cut[edges[:-1]]]
    documents, tokens = (
        words.edges.searchsorted(firsts, "right") - 1,
        batch.tokens_in(words.starts[firsts], words.ends[stops - 1]),
    )
    for document, numbers in itertools.groupby(range(len(firsts)), documents.tolist().__getitem__):
        own, offset = list(numbers), int(words.offsets[document])
        spans = [_with_punctuation(words, firsts[number], stops[number]) for number in own]
        rows.append(
            {
                "doc_id": batch.doc_ids[document],
                "tokens": sum(tokens[number] for number in own),
                "ranges": [[start - offset, end - offset] for start, end in spans],
                "passage": BETWEEN_CUTS.join(readable(words.text[start:end]) for start, end in spans),
                "is_all": (firsts[own[0]], stops[own[0]]) == (words.edges[document], words.edges[document + 1]),
            }
        )
    return pa.RecordBatch.from_pylist(rows, CUTS)


def _with_punctuation(words: Words, first: int, stop: int) -> tuple[int, int]:
    """The bytes of these words, with the punctuation that clings to them alone."""
    before = _CLINGING_BEFORE.match(" " * int(first == 0) + readable(words.gap(first)))
    after = _CLINGING_AFTER.match(readable(words.gap(stop)) + " " * int(stop == len(words.starts)))
    opening, closing = (len(found[0].encode()) if found else 0 for found in (before, after))
    return int(words.starts[first]) - opening, int(words.ends[stop - 1]) + closing
