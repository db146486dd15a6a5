"""Word boundaries against the Unicode Consortium's WordBreakTest.txt, which Debian's unicode-data installs."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import regex
from tokens.naive_tokens import is_boundary, naive_segments, word_break_class
from tokens.token_settings import settings_of

from termchurn.settings import Settings
from termchurn.tokens import segments
from termchurn.tokens.facts_cache import load_facts
from termchurn.tokens.kernels.characters import DOCUMENT_END
from termchurn.tokens.kernels.words import word_at
from termchurn.tokens.rules import Rules

CASES = Path("/usr/share/unicode/auxiliary/WordBreakTest.txt")

pytestmark = pytest.mark.skipif(not CASES.exists(), reason=f"{CASES} is absent: install Debian's unicode-data")


@pytest.fixture(scope="module")
def cases():
    """Each case as its pieces between boundaries."""
    found = []
    for line in CASES.read_text(encoding="utf-8").splitlines():
        if case := line.partition("#")[0].strip("÷ \t"):
            found.append(["".join(chr(int(code, 16)) for code in piece.split("×")) for piece in case.split("÷")])
    assert len(found) > 1000
    # Older files use ✁ as their pictograph, which it no longer is in the Unicode data of recent `regex` releases.
    if not regex.match(r"\p{Extended_Pictographic}", "✁"):
        found = [[piece.replace("✁", "✂") for piece in pieces] for pieces in found]
    return found


def test_the_kernels_rules(cases):
    for pieces in cases:
        data = "".join(pieces).encode()
        text, bounds = np.frombuffer(data + bytes([DOCUMENT_END]), np.uint8), [0]
        while bounds[-1] < len(data):
            bounds.append(word_at(text, load_facts(Rules.of(settings_of(token_rules=1))), bounds[-1])[0])
        assert [data[start:end].decode() for start, end in itertools.pairwise(bounds)] == pieces


def test_the_references_rules(cases):
    for pieces in cases:
        text = "".join(pieces)
        classes = [word_break_class(character) for character in text]
        bounds = [at for at in range(1, len(text)) if is_boundary(text, classes, at)]
        assert [*bounds, len(text)] == list(itertools.accumulate(map(len, pieces))), ascii(pieces)


def test_the_compiled_tokeniser(cases):
    for text in map("".join, cases):
        assert segments(text, Settings()) == naive_segments(text), ascii(text)
