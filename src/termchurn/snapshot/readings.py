"""Turns one pattern into its readings: the series of steps that it stands for, by the run's tokeniser and words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeAlias

import duckdb

from termchurn.corpus.kernels.matching import WORD_END, WORD_START
from termchurn.corpus.search.elements import (
    Break,
    Choice,
    Condition,
    Element,
    Expression,
    Gap,
    Junction,
    Plain,
    Repeat,
    Stem,
    Value,
    Wild,
    refusal,
)
from termchurn.corpus.search.query import Step, WordClass, WordEdge, trimmed
from termchurn.corpus.search.re2_text import as_in_tokens, asks_for_capital
from termchurn.corpus.search.refusals import no_whole_token, uncounted_in_expression, uncounted_in_text
from termchurn.corpus.search.syntax import parse
from termchurn.corpus.search.token_tests import matches
from termchurn.corpus.shards.annotations import POS_TAGS
from termchurn.errors import UsageError
from termchurn.snapshot.hits import HOW_TO_KEEP_TEXT
from termchurn.snapshot.run import Snapshot, remembered
from termchurn.snapshot.typed_text import frequencies, typed_segments
from termchurn.snapshot.word_classes import Words, escaped_for_re2, matching_words, wildcard_expression
from termchurn.tokens import character_spans, has_stemmer, segments, typed_readings
from termchurn.tokens.model_tokens import UNKNOWN, UNSPACED_SCRIPTS, model_tokens
from termchurn.tokens.rules import Rules

# Each of these reads the whole vocabulary.
MOST_LOOKUPS = 32
MOST_READINGS, MOST_STEPS = 1000, 100_000

# In place of a wildcard, one of these lets the tokeniser say where its token starts and ends.
_STAND_INS = "a1"
_IN_SPACED_SCRIPT = rf"(?![{UNSPACED_SCRIPTS}])[\p{{L}}\p{{N}}]"

# A step whose words may still have to be looked up.
Draft: TypeAlias = Step | Words
Reading: TypeAlias = tuple[Draft, ...]


def with_breaks(found: Sequence[Sequence[str]]) -> list[Step]:
    steps: list[Step] = []
    for segment in found:
        steps.append(Break())
        steps += segment
    return steps[1:]


def refuse_uncounted(run: Snapshot, pattern: str, text: str, at: int = 0) -> None:
    """Refuse `text`, which is at `at` in the pattern, if part of it is not counted. Stored tokens always pass."""
    if (found := uncounted_in_text(text, run.recorded)) and not all(frequencies(run, text.split(" "))):
        raise refusal(pattern, at + found.at, found.explained(f"(?i){escaped_for_re2(text)}", run.recorded))


class Readings:
    """The readings of one text. `of_pattern` obeys its signs, and `of_phrase` takes it literally."""

    def __init__(self, run: Snapshot, pattern: str) -> None:
        self._run, self._pattern, self._settings = run, pattern, run.tokenization

    def of_pattern(self) -> list[list[Step]]:
        readings = self._looked_up(self._sequence(parse(self._pattern), is_first=True))
        if all(step == Break() for reading in readings for step in reading):
            raise self._refusal(0, "it has no word to look for. Punctuation is not counted, and only matches a break.")
        if not all(map(trimmed, readings)):
            raise self._refusal(0, "it needs a token that must be there.")
        return readings

    def of_phrase(self) -> list[list[Step]]:
        return self._looked_up(self._typed(self._pattern, is_first=True))

    def _refusal(self, at: int, problem: str) -> UsageError:
        return refusal(self._pattern, at, problem)

    def _looked_up(self, readings: list[Reading]) -> list[list[Step]]:
        wanted = {step for reading in readings for step in reading if isinstance(step, Words)}
        if sum(bool(words.expressions or words.stemmed) for words in wanted) > MOST_LOOKUPS:
            raise self._refusal(0, f"it is too costly, with over {MOST_LOOKUPS} wildcards, expressions and stems.")
        try:
            classes = {words: words.in_vocabulary(self._run) for words in wanted}
        except duckdb.InvalidInputException as problem:
            raise self._bad_expression(0, problem) from None
        return [[classes[step] if isinstance(step, Words) else step for step in reading] for reading in readings]

    def _sequence(self, elements: Sequence[Element], is_first: bool) -> list[Reading]:
        readings: list[Reading] = [()]
        for number, element in enumerate(elements):
            readings = self._product(readings, self._element(element, is_first and not number))
        return readings

    def _product(self, starts: list[Reading], ends: list[Reading]) -> list[Reading]:
        steps = len(ends) * sum(map(len, starts)) + len(starts) * sum(map(len, ends))
        if len(starts) * len(ends) > MOST_READINGS or steps > MOST_STEPS:
            raise self._refusal(
                0,
                f"it is too costly: its choices and repetitions may combine into {MOST_READINGS:,} sequences, with "
                f"{MOST_STEPS:,} elements in all.",
            )
        return list(dict.fromkeys(start + end for start in starts for end in ends))

    def _element(self, element: Element, is_first: bool) -> list[Reading]:
        match element:
            case Plain():
                return self._plain(element, is_first)
            case Wild():
                return [self._wild(element)]
            case Stem():
                return self._stem(element)
            case Expression():
                return [(self._expression(element),)]
            case Value() | Junction():
                return [(self._condition(element),)]
            case Choice():
                return self._choice(element, is_first)
            case Repeat():
                return self._repeat(element)
        return [(element,)]

    def _repeat(self, repeat: Repeat) -> list[Reading]:
        once = self._element(repeat.element, is_first=False)
        by_count: list[list[Reading]] = [[()]]
        while len(by_count) <= repeat.most:
            by_count.append(self._product(by_count[-1], once))
        return [reading for readings in by_count[repeat.least :] for reading in readings]

    def _choice(self, choice: Choice, is_first: bool) -> list[Reading]:
        alternatives = [self._sequence(sequence, is_first) for sequence in choice.sequences]
        before: Reading = ()
        after: Reading = ()
        # Punctuation around `a|b` stands beside whichever word it is.
        if choice.is_bare and alternatives[0][0][:1] == (Break(),):
            before, alternatives[0] = (Break(),), [reading[1:] for reading in alternatives[0]]
        if choice.is_bare and alternatives[-1][0][-1:] == (Break(),):
            after, alternatives[-1] = (Break(),), [reading[:-1] for reading in alternatives[-1]]
        if not all(any(readings) for readings in alternatives):
            raise self._refusal(self._pattern.find("|"), "a | needs a word on each side.")

        # Single words make one class, which is far quicker than a reading for each.
        singles, others = [], []
        for reading in (reading for readings in alternatives for reading in readings):
            match reading:
                case (str(word),):
                    singles.append(Words(listed=(word,)))
                case (Words() as words,):
                    singles.append(words)
                case _:
                    others.append(reading)
        return [before + reading + after for reading in [(Words.union(singles),)] * bool(singles) + others]

    def _plain(self, plain: Plain, is_first: bool) -> list[Reading]:
        refuse_uncounted(self._run, self._pattern, plain.text, plain.at)
        readings = self._typed(plain.text, is_first)
        if all(UNKNOWN in reading for reading in readings):
            raise self._refusal(plain.at, "the store's model has no token for a part of this text, so cannot count it.")
        if self._settings.tokenizer != "words" or (plain.text[:1] + plain.text[-1:]).isalnum():
            return readings

        def segment_count(probe: str) -> int:
            return len(segments(probe, self._settings))

        # Punctuation at either end is a break too, since other elements may stand beyond it.
        [reading] = readings
        if not reading:
            return [(Break(),) * (segment_count(f"x {plain.text} x") > 1)]
        own = segment_count(plain.text)
        before, after = ((Break(),) * (segment_count(probe) > own) for probe in (f"x {plain.text}", f"{plain.text} x"))
        return [before + reading + after]

    def _typed(self, text: str, is_first: bool) -> list[Reading]:
        """To a model, a word after a space, at a line's start and after a quote can each be other tokens."""
        if not self._settings.model:
            return [tuple(with_breaks(typed_segments(self._run, text)))]
        import regex

        found = typed_readings(text, self._settings)
        readings: list[Reading] = [tuple(with_breaks(each)) for each in (found if is_first else found[:1])]
        if not (model := model_tokens(self._settings)).is_plain_text(text):
            return readings
        # The same tokens also start and end longer words.
        start, end = (
            edge if regex.match(_IN_SPACED_SCRIPT, character) else ()
            for edge, character in zip(_word_edges(self._run), (text[:1], text[-1:]), strict=True)
        )
        if unspaced := tuple(model.unspaced_reading(text)):
            # Where the space stays a token of its own, the hit starts after it.
            readings = [each for each in readings if each != unspaced and not (is_first and each[1:] == unspaced)]
            readings.append(unspaced if unspaced[0].startswith(("Ġ", "▁")) else start + unspaced)
        return [reading and reading + end for reading in readings]

    def _wild(self, wild: Wild) -> Reading:
        """The tokeniser says which text is in a wildcard's token. The rest is read as plain text is."""
        if self._settings.tokenizer != "words":
            return (self._glob(wild, 0, len(wild.text)),)

        def misfit(probe: str) -> tuple[int, int]:
            starts, ends = character_spans(probe, self._settings)
            return sum(starts) - sum(ends), len(starts)

        marked = list(enumerate(wild.text))
        probes = ("".join(stand_in if at in wild.places else sign for at, sign in marked) for stand_in in _STAND_INS)
        probe = min(probes, key=misfit)
        if found := uncounted_in_text(probe, self._settings):
            expression = wildcard_expression(wild.text, wild.places, self._settings).replace(".*", r"\S*")
            raise self._refusal(wild.at + found.at, found.explained(f"(?i){expression}", self._run.recorded))

        steps = with_breaks(segments(f"x {probe} x", self._settings))[1:-1]
        spans = iter(zip(*character_spans(probe, self._settings), strict=True))
        # Where words have no spaces between them, the tokeniser parts a stand-in from its word.
        has_dictionary = Rules.of(self._settings).dictionary_words
        reading: list[Draft] = []
        for is_break, tokens in groupby(steps, key=lambda step: step == Break()):
            words: list[tuple[int, int, list[Draft]]] = []
            for token in () if is_break else tokens:
                start, end = next(spans)
                if words and words[-1][1] == start and (has_dictionary or "*" in wild.text[start - 1 : start + 1]):
                    start, _, earlier = words.pop()
                    words.append((start, end, [*earlier, token]))
                else:
                    words.append((start, end, [token]))
            for start, end, own in words:
                reading += [self._glob(wild, start, end)] if any(start <= at < end for at in wild.places) else own
            reading += [Break()] * is_break
        return tuple(reading)

    def _glob(self, wild: Wild, start: int, end: int) -> Words | Gap:
        text, places = wild.text[start:end], [at - start for at in wild.places if start <= at < end]
        if text == "*" * len(places):
            return Gap(1, 1)
        return Words(expressions=(wildcard_expression(text, places, self._settings),))

    def _stem(self, stem: Stem) -> list[Reading]:
        if not has_stemmer(self._settings):
            raise self._refusal(
                stem.at,
                f"there is no stemmer for this store's language ({', '.join(self._settings.languages)}). "
                f"Give the word's start with a wildcard, as in {stem.text[:-1] or stem.text}*.",
            )
        readings = self._plain(Plain(stem.text, stem.at + 1), is_first=True)
        is_one_token = [sum(isinstance(step, str) for step in reading) == 1 for reading in readings]
        if not any(is_one_token):
            raise self._refusal(stem.at, "a ~ needs one token after it.")
        # Where a model has the word in pieces, the word itself is still found.
        return [
            tuple(Words(stemmed=(step,)) if is_whole and isinstance(step, str) else step for step in reading)
            for reading, is_whole in zip(readings, is_one_token, strict=True)
        ]

    def _expression(self, expression: Expression) -> Words | Condition:
        text = self._checked(Value("word", expression.text, at=expression.at))
        is_lower_case = segments("A", self._settings) == segments("a", self._settings)
        if is_lower_case and asks_for_capital(text):
            return self._condition(Value("word", text, at=expression.at))
        return Words(expressions=(f"(?{'i' * is_lower_case}:{text})",))

    def _condition(self, condition: Condition) -> Condition:
        if isinstance(condition, Junction):
            return replace(condition, parts=tuple(map(self._condition, condition.parts)))
        value, at = condition, condition.at
        if value.attribute == "pos":
            self._check_syntax(value.expression, at)
            tags = [tag for tag, is_asked in zip(POS_TAGS, matches(value, POS_TAGS), strict=True) if is_asked]
            if not tags:
                raise self._refusal(
                    at, f"this matches no tag of Universal Dependencies, which are {', '.join(POS_TAGS)}."
                )
            if tags == ["PUNCT"] and not value.is_negated and self._settings.tokenizer == "words":
                raise self._refusal(at, "this store does not count punctuation. A | on its own matches a break.")
            return value
        if value.attribute == "word" and self._run.recorded.lean and self._settings.tokenizer != "whitespace":
            raise self._refusal(at, f"a token's case can only be told from the documents' text. {HOW_TO_KEEP_TEXT}")
        return replace(value, expression=self._checked(value))

    def _checked(self, value: Value) -> str:
        """The expression as it is matched, if tokens can hold what it asks for."""
        expression, at = value.expression, value.at
        self._check_syntax(expression, at)
        text = as_in_tokens(expression) if self._settings.tokenizer == "words" else expression
        found = uncounted_in_expression(text, self._settings)
        # A lemma may have a period that its token lacks.
        if value.attribute == "word" or not any(map(str.isalnum, text)):
            found = found or no_whole_token(text, self._settings)
        if found and not value.is_negated:
            flags = "" if asks_for_capital(text) else "(?i)"
            raise self._refusal(at, found.explained(flags + expression, self._run.recorded))
        return text

    def _check_syntax(self, expression: str, at: int) -> None:
        if re.fullmatch(r"[\w|]+", expression):
            return
        try:
            self._run.cursor().execute("SELECT regexp_full_match('', ?)", [expression])
            self._run.cursor().execute("SELECT regexp_full_match('', ?)", [f"(?i:{expression})"])
        except duckdb.InvalidInputException as problem:
            raise self._bad_expression(at, problem) from None

    def _bad_expression(self, at: int, problem: Exception) -> UsageError:
        cause = str(problem).partition("\n")[0].removeprefix("Invalid Input Error: ")
        return self._refusal(at, f"this is no regular expression that RE2 reads ({cause[:200]}).")


@remembered
def _word_edges(run: Snapshot) -> list[Reading]:
    """The steps, if the model needs any, that stand before and after a typed word."""
    expressions = zip((WORD_START, WORD_END), model_tokens(run.tokenization).word_edges, strict=True)
    return [(WordEdge(kind, WordClass(matching_words(run, each))),) if each else () for kind, each in expressions]
