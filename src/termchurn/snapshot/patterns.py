"""Turns patterns into a query, by the run's own tokeniser and vocabulary."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from termchurn.corpus.search.query import Query, Step
from termchurn.corpus.search.syntax import (
    Alternative,
    Break,
    Choice,
    Element,
    Gap,
    Plain,
    has_signs,
    parse,
    refusal,
    without_brackets,
)
from termchurn.errors import UsageError
from termchurn.snapshot.run import Snapshot, remembered
from termchurn.snapshot.typed_text import encodable, frequencies, typed_segments
from termchurn.tokens import segments, stems, tokenize, typed_readings
from termchurn.tokens.texts import Texts

# Each of these reads the whole vocabulary.
MOST_LOOKUPS = 32

# How byte-level models and SentencePiece spell the space before a word.
_SPACE_IN_MODELS = "[Ġ▁]?"
_ASCII_SIGN = re.compile(r"[!-/:-@[-`{-~]")
# Letters and digits, with the marks and invisible characters that follow them.
_WORD_PART = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}\p{Cf}]*"


def compiled(
    snapshot: Snapshot, patterns: Sequence[str], literal: bool | Sequence[bool] = False, across_breaks: bool = False
) -> Query:
    """`literal` is for all, or for each. A phrase with no word has no hits; `one_pattern` refuses it."""
    run, patterns = snapshot.whole, list(map(encodable, patterns))
    flags = [literal] * len(patterns) if isinstance(literal, bool) else literal
    is_plain = [is_literal or not has_signs(pattern) for pattern, is_literal in zip(patterns, flags, strict=True)]
    phrases = _phrases(run, list(compress(patterns, is_plain)))
    readings = (
        next(phrases) if plain else _readings(run, text) for text, plain in zip(patterns, is_plain, strict=True)
    )
    return Query.of_readings(readings, across_breaks)


def one_pattern(snapshot: Snapshot, pattern: str, literal: bool = False, across_breaks: bool = False) -> Query:
    query = compiled(snapshot, [pattern], literal, across_breaks)
    if not len(query.steps):
        raise UsageError(f"{pattern!r} has no word to look for.")
    return query


def _phrases(run: Snapshot, texts: list[str]) -> Iterator[Sequence[Sequence[Step]]]:
    """Each one's readings. In a long list most texts are their own tokens, which one call shows for all."""
    encoded = [text.encode() for text in texts]
    tokenized = tokenize(Texts.of(encoded), run.tokenization)
    data, spans = tokenized.data.tobytes(), pairwise(tokenized.offsets.tolist())
    is_changed = [
        data[start:end].split() != text.split(b" ") for (start, end), text in zip(spans, encoded, strict=True)
    ]
    # One look-up for all, which `typed_segments` then finds remembered.
    frequencies(run, list({piece for text in compress(texts, is_changed) for piece in text.split(" ")}))
    for text, changed in zip(texts, is_changed, strict=True):
        yield list(map(_with_breaks, _typed(run, text))) if changed or run.tokenization.model else [text.split(" ")]


def _typed(run: Snapshot, text: str) -> list[list[list[str]]]:
    """The ways in which typed text can stand in the corpus, each as segments. The first is as within a line."""
    return typed_readings(text, run.tokenization) if run.tokenization.model else [typed_segments(run, text)]


def _with_breaks(found: list[list[str]]) -> list[Step]:
    return [step for segment in found for step in (Break(), *segment)][1:]


def _readings(run: Snapshot, pattern: str) -> list[list[Step]]:
    elements = parse(pattern)
    if run.tokenization.tokenizer == "words":
        elements = [bare for element in elements for bare in without_brackets(element)]
    choices = [element for element in elements if isinstance(element, Choice)]
    if len(lookups := [choice for choice in choices if _needs_vocabulary(choice)]) > MOST_LOOKUPS:
        at = lookups[MOST_LOOKUPS].alternatives[0].at
        raise refusal(pattern, at, f"it is too costly, with over {MOST_LOOKUPS} wildcards, expressions and stems.")
    first, *others = [_steps(run, pattern, element) for element in elements]
    readings = [start + [step for steps in others for step in steps[0]] for start in first]
    if readings[0] and all(
        isinstance(step, Break) or (isinstance(step, Gap) and not step.least) for step in readings[0]
    ):
        raise refusal(pattern, 0, "it needs a token that must be there.")
    return readings


def _steps(run: Snapshot, pattern: str, element: Element) -> list[list[Step]]:
    """The steps of each of its readings."""
    if not isinstance(element, Plain):
        return [[_words_of(run, pattern, element) if isinstance(element, Choice) else element]]
    text, readings = element.text, _typed(run, element.text)

    def segment_count(probe: str) -> int:
        return len(segments(probe, run.tokenization))

    # Punctuation at either end is a break too, since other elements may stand beyond it.
    if not readings[0]:
        return [[Break()] * (segment_count(f"x {text} x") > 1)]
    before, after = (segment_count(probe) > len(readings[0]) for probe in (f"x {text}", f"{text} x"))
    return [[*[Break()] * before, *_with_breaks(reading), *[Break()] * after] for reading in readings]


def _needs_vocabulary(choice: Choice) -> bool:
    return any(alternative.kind != "word" for alternative in choice.alternatives)


def _words_of(run: Snapshot, pattern: str, choice: Choice) -> pa.Array:
    """The distinct words that match one of the alternatives."""
    words, expressions, stemmed = [], [], []
    for alternative in choice.alternatives:
        if alternative.kind == "word":
            words += _single_tokens(run, pattern, alternative)
        elif alternative.kind == "stem":
            stemmed += _single_tokens(run, pattern, alternative)
        else:
            expressions.append(_expression(run, pattern, alternative))
    found = [pa.array(words + same_stems(run, stemmed), pa.string())]
    if expressions:
        matching = "SELECT word FROM words WHERE regexp_full_match(word, ?, 's')"
        try:
            found += run.cursor().sql(matching, params=["|".join(expressions)]).to_arrow_table()["word"].chunks
        except duckdb.InvalidInputException as problem:
            raise _bad_expression(pattern, choice.alternatives[0], problem) from None
    return pc.unique(pa.chunked_array(found))


def _single_tokens(run: Snapshot, pattern: str, alternative: Alternative) -> list[str]:
    readings = [[token for segment in reading for token in segment] for reading in _typed(run, alternative.texts[0])]
    if not (tokens := [reading[0] for reading in readings if len(reading) == 1]):
        raise refusal(pattern, alternative.at, f"here it needs one token, and this text is {len(readings[0])}.")
    return tokens


def _expression(run: Snapshot, pattern: str, alternative: Alternative) -> str:
    """For RE2, which takes time linear in the token."""
    start = _SPACE_IN_MODELS if run.tokenization.model else ""
    if alternative.kind == "glob":
        return start + ".*".join(_between_stars(run, text) for text in alternative.texts)
    try:
        run.cursor().execute("SELECT regexp_full_match('', ?)", [alternative.texts[0]])
    except duckdb.InvalidInputException as problem:
        raise _bad_expression(pattern, alternative, problem) from None
    # The tokens of `words` have no capitals, so an expression's own can only mean their lower case.
    return f"{start}(?{'i' * (run.tokenization.tokenizer == 'words')}:{alternative.texts[0]})"


def _bad_expression(pattern: str, alternative: Alternative, problem: Exception) -> UsageError:
    cause = str(problem).partition("\n")[0].removeprefix("Invalid Input Error: ")
    return refusal(pattern, alternative.at, f"this is no regular expression that RE2 reads ({cause[:200]}).")


def _between_stars(run: Snapshot, text: str) -> str:
    """The expression for a part of a word, with its letters as tokens spell them."""
    if run.tokenization.tokenizer != "words":
        return _escaped(text)
    import regex

    folded = regex.sub(
        _WORD_PART,
        lambda part: "".join(token for segment in segments(part[0], run.tokenization) for token in segment),
        unicodedata.normalize("NFC", text).replace("’", "'"),
    )
    # A sigma's form depends on whether its word goes on.
    return re.sub("[σς]$", "[σς]", _escaped(folded))


def _escaped(text: str) -> str:
    return _ASCII_SIGN.sub(r"\\\g<0>", text)


def same_stems(run: Snapshot, words: list[str]) -> list[str]:
    if not words:
        return []
    vocabulary = _stemmed_vocabulary(run)
    wanted = pa.array(stems(words, run.tokenization), pa.string())
    return list(vocabulary["word"].filter(pc.is_in(vocabulary["stem"], wanted)).to_pylist())


@remembered
def _stemmed_vocabulary(run: Snapshot) -> pa.Table:
    """Every word is stemmed, since in some languages a stem loses its word's start too."""
    words = run.cursor().sql("SELECT word FROM words").to_arrow_reader(100_000)
    batches = [
        batch.append_column("stem", pa.array(stems(batch["word"].to_pylist(), run.tokenization))) for batch in words
    ]
    return pa.Table.from_batches(batches)
