"""Turns patterns into a query, by the run's own tokeniser and vocabulary."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, pairwise

from termchurn.corpus.search.hints import operator_hint
from termchurn.corpus.search.query import Query, Step
from termchurn.corpus.search.refusals import uncounted_in_text
from termchurn.corpus.search.syntax import has_signs
from termchurn.errors import UsageError
from termchurn.snapshot.readings import Readings, refuse_uncounted
from termchurn.snapshot.run import Snapshot
from termchurn.snapshot.typed_text import encodable, frequencies, typed_segments
from termchurn.tokens import tokenize
from termchurn.tokens.kernels.constants import LONGEST_TOKEN_BYTES
from termchurn.tokens.texts import Texts


def compiled(
    snapshot: Snapshot, patterns: Sequence[str], literal: bool | Sequence[bool] = False, across_breaks: bool = False
) -> Query:
    """`literal` is one flag for all, or one for each. A literal phrase with no token becomes an empty pattern."""
    run, patterns = snapshot.whole, list(map(encodable, patterns))
    flags = [literal] * len(patterns) if isinstance(literal, bool) else literal
    is_changed = _are_changed(run, patterns)
    # One look-up for all, which `typed_segments` then finds remembered.
    frequencies(run, list({piece for text in compress(patterns, is_changed) for piece in text.split(" ")}))
    notes: list[str | None] = []

    def readings() -> Iterator[str | Sequence[Sequence[Step]]]:
        for text, is_literal, changed in zip(patterns, flags, is_changed, strict=True):
            if not changed and (is_literal or not has_signs(text)):
                yield text
            elif is_literal:
                notes.append(_loss_note(run, text))
                yield Readings(run, text).of_phrase()
            else:
                notes.append(operator_hint(text))
                yield Readings(run, text).of_pattern()

    query = Query.of_readings(readings(), across_breaks, run.tokenization)
    first, *others = [note for note in notes if note] or [""]
    more = f" {len(others):,} more patterns have such a problem." * bool(others)
    return replace(query, notes=(first + more,) if first else ())


def one_pattern(snapshot: Snapshot, pattern: str, literal: bool = False, across_breaks: bool = False) -> Query:
    query = compiled(snapshot, [pattern], literal, across_breaks)
    if not len(query.steps):
        refuse_uncounted(snapshot.whole, encodable(pattern), encodable(pattern))
        raise UsageError(f"{pattern!r} has no word to look for.")
    return query


def refuse_pattern(snapshot: Snapshot, phrase: str, remedy: str) -> None:
    """Refuse a pattern where plain words are expected, since tokenising it would silently drop its signs."""
    phrase = encodable(phrase)
    refuse_uncounted(snapshot.whole, phrase, phrase)
    tokens = " ".join(token for segment in typed_segments(snapshot, phrase) for token in segment)
    if has_signs(phrase.replace(" | ", " ")) and not has_signs(tokens) and not snapshot.tokenization.model:
        raise UsageError(f"{phrase!r} is a pattern, and this takes plain words. {remedy}")


def _are_changed(run: Snapshot, texts: list[str]) -> list[bool]:
    """Whether tokenising changes each text. In a long list it changes few, and one call checks them all."""
    if run.tokenization.model:
        return [True] * len(texts)
    encoded = [text.encode() for text in texts]
    tokenized = tokenize(Texts.of(encoded), run.tokenization)
    data, spans = tokenized.data.tobytes(), pairwise(tokenized.offsets.tolist())
    return [
        not 0 < len(text) <= LONGEST_TOKEN_BYTES or b" ".join(data[start:end].split()) != text
        for (start, end), text in zip(spans, encoded, strict=True)
    ]


def _loss_note(run: Snapshot, phrase: str) -> str | None:
    if (found := uncounted_in_text(phrase, run.tokenization)) and not all(frequencies(run, phrase.split(" "))):
        return f"Only the words of {phrase[:80]!r} are looked for, since {found.cause}."
    return None
