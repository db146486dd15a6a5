"""Builds the table of character facts that `kernels.characters` describes, from `regex` and `unicodedata`."""

import sys
import unicodedata

import numpy as np
import regex

from termchurn.native import I64
from termchurn.text.kernels import characters as flags
from termchurn.text.tokenizer.cleaning import READ_AS, lower_case

CHARACTER_SETS = {
    flags.NEWLINE: r"\p{WB=CR}\p{WB=LF}\p{WB=Newline}",
    flags.ATTACHED: r"\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}",
    flags.ZWJ: r"\p{WB=ZWJ}",
    flags.REGIONAL: r"\p{WB=Regional_Indicator}",
    flags.KATAKANA: r"\p{WB=Katakana}",
    flags.HEBREW: r"\p{WB=Hebrew_Letter}",
    flags.ALPHABETIC: r"\p{WB=ALetter}\p{WB=Hebrew_Letter}",
    flags.NUMERIC: r"\p{WB=Numeric}",
    flags.SINGLE_QUOTE: r"\p{WB=Single_Quote}",
    flags.DOUBLE_QUOTE: r"\p{WB=Double_Quote}",
    flags.MID_LETTER: r"\p{WB=MidLetter}\p{WB=MidNumLet}\p{WB=Single_Quote}",
    flags.MID_NUMBER: r"\p{WB=MidNum}\p{WB=MidNumLet}\p{WB=Single_Quote}",
    flags.UNDERSCORE: r"\p{WB=ExtendNumLet}",
    flags.SEGMENT_SPACE: r"\p{WB=WSegSpace}",
    flags.PICTOGRAPH: r"\p{Extended_Pictographic}",
    # Two half-width voicing marks are classed as letters, but only ever attach to another character.
    flags.LETTER: r"\p{L}--\p{WB=Extend}",
    flags.DIGIT: r"\p{N}",
    flags.CAPITAL: r"\p{Lu}\p{Lt}",
    flags.CASED: r"\p{Cased}",
    flags.CASE_IGNORABLE: r"\p{Case_Ignorable}",
    flags.SPACE: r"\p{White_Space}",
    flags.TAB: r"\t",
    flags.PARAGRAPH_END: r"\u2029",
    flags.PUNCTUATION: r"\p{P}\p{S}",
    flags.SENTENCE_END: r"\p{Sentence_Terminal}…",
    flags.CURRENCY: r"\p{Sc}",
    # What NFC may change, move, or combine with the character before.
    flags.ROUGH: r"\P{NFC_Quick_Check=Yes}\P{Canonical_Combining_Class=0}",
}


def build_facts() -> I64:
    codes = np.arange(sys.maxunicode + 1, dtype=np.int64)
    characters = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    facts = np.zeros_like(codes)
    for flag, members in CHARACTER_SETS.items():
        for run in regex.finditer(f"[{members}]+", characters, regex.VERSION1):
            facts[run.start() : run.end()] |= flag
    facts[list(READ_AS)] |= flags.ROUGH
    for code in np.flatnonzero(facts & flags.CASED):
        letter = lower_case(characters[code])
        if letter != characters[code]:
            facts[code] |= ord(letter) << flags.LOWER_SHIFT
        if letter == "h" or unicodedata.normalize("NFD", letter)[0] in "aeiouyæœø":
            facts[code] |= flags.VOWEL_OR_H
    return _share_blocks(facts)


def _share_blocks(facts: I64) -> I64:
    numbers: dict[bytes, int] = {}
    blocks = [numbers.setdefault(block.tobytes(), len(numbers)) for block in facts.reshape(flags.BLOCKS, 256)]
    return np.concatenate([flags.BLOCKS + 256 * np.array(blocks), np.frombuffer(b"".join(numbers), np.int64)])
