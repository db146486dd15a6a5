"""Which of the rules of the `words` tokeniser a run's settings turn on."""

from dataclasses import dataclass

from termchurn.settings import Settings

DOTLESS_I = {"tr", "az"}
DICTIONARY_WORDS = {"zh", "ja", "th", "lo", "km", "my"}

# Vowel points, marks for chanting, and the tatweel that stretches a word. Hamza and madda are part of the spelling.
ARABIC_MARKS = (*range(0x610, 0x61B), 0x640, *range(0x64B, 0x653), *range(0x656, 0x660), 0x670, *range(0x6D6, 0x6DD))
HEBREW_MARKS = (*range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2, 0x5C4, 0x5C5, 0x5C7)
OPTIONAL_MARKS = {"ar": ARABIC_MARKS, "fa": ARABIC_MARKS, "ur": ARABIC_MARKS, "he": HEBREW_MARKS}


@dataclass(frozen=True)
class Rules:
    """`repairs` turns on version 2 of the rules, which undoes common faults of typing and exporting."""

    repairs: bool
    joins_lines: bool
    social: bool
    dotless_i: bool
    dictionary_words: bool
    optional_marks: tuple[int, ...]

    @classmethod
    def of(cls, settings: Settings) -> "Rules":
        languages = settings.language
        return cls(
            repairs=settings.token_rules >= 2,
            joins_lines=settings.token_rules >= 2 and settings.breaks != "line",
            social=settings.social,
            # No text can follow two rules for `I`, so the first language decides.
            dotless_i=not DOTLESS_I.isdisjoint(languages[:1]),
            dictionary_words=not DICTIONARY_WORDS.isdisjoint(languages),
            optional_marks=tuple(sorted({mark for code in languages for mark in OPTIONAL_MARKS.get(code, ())})),
        )
