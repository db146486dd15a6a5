"""Builds the table of character facts that `kernels.characters` describes, from `regex` and `unicodedata`."""

import sys
import unicodedata

import numpy as np
import regex

from termchurn.native import I64
from termchurn.tokens.cleaning import READ_AS, lower_case
from termchurn.tokens.dictionary_words import UNSPACED_LETTERS
from termchurn.tokens.kernels import characters as flags
from termchurn.tokens.rules import Rules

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
    # What NFC may change, move, or combine with the character before, and what starts a reference.
    flags.ROUGH: r"\P{NFC_Quick_Check=Yes}\P{Canonical_Combining_Class=0}&",
    flags.ELIDES: "'",
    flags.ENDS_URL: '<>"',
}

TYPED_FOR_APOSTROPHE = "`´‘′＇"
REPAIR_SETS = {
    flags.ROUGH: r"[\P{NFKC_Quick_Check=Yes}&&[\p{L}\p{Nd}]]ʼ_\x1b",
    flags.MID_LETTER | flags.ELIDES | flags.CASE_IGNORABLE: TYPED_FOR_APOSTROPHE,
    flags.MAY_LACK_SPACE: ".:",
    flags.ENDS_URL: r"[\p{P}\p{S}]--\p{ASCII}",
    flags.ENDS_ASCII_URL: UNSPACED_LETTERS,
}
SOCIAL_SETS = {
    flags.SIGIL: "#@",
    flags.EMOJI: r"[\p{Extended_Pictographic}\p{WB=Regional_Indicator}]--[\p{WB=ALetter}©]",
}


def build_facts(rules: Rules) -> I64:
    codes = np.arange(sys.maxunicode + 1, dtype=np.int64)
    characters = codes.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    facts = np.zeros_like(codes)

    def runs(members: str) -> list[slice]:
        return [slice(*run.span()) for run in regex.finditer(f"[{members}]+", characters, regex.VERSION1)]

    for sets in CHARACTER_SETS, REPAIR_SETS if rules.repairs else {}, SOCIAL_SETS if rules.social else {}:
        for flag, members in sets.items():
            for run in runs(members):
                facts[run] |= flag
    facts[[*READ_AS, *rules.optional_marks]] |= flags.ROUGH
    if rules.repairs:
        facts[list(map(ord, TYPED_FOR_APOSTROPHE))] |= ord("'") << flags.REPLACEMENT_SHIFT
    if rules.joins_lines:
        facts[ord("-")] |= flags.WRAPS
    if rules.dictionary_words:
        # Katakana's rule holds these letters together, up to the gap that the dictionary puts between two words.
        for run in runs(UNSPACED_LETTERS):
            facts[run] = facts[run] & ~flags.ALPHABETIC | flags.KATAKANA
    for code in np.flatnonzero(facts & flags.CASED):
        letter = "ı" if rules.dotless_i and code == ord("I") else lower_case(characters[code])
        if letter != characters[code]:
            facts[code] |= ord(letter) << flags.REPLACEMENT_SHIFT
        if letter == "h" or unicodedata.normalize("NFD", letter)[0] in "aeiouyæœø":
            facts[code] |= flags.VOWEL_OR_H
    return _share_blocks(facts)


def _share_blocks(facts: I64) -> I64:
    numbers: dict[bytes, int] = {}
    blocks = [numbers.setdefault(block.tobytes(), len(numbers)) for block in facts.reshape(flags.BLOCKS, 256)]
    return np.concatenate([flags.BLOCKS + 256 * np.array(blocks), np.frombuffer(b"".join(numbers), np.int64)])
