"""Whole batches against the naive reference, and what callers may rely on."""

import os
import random
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from tokens.naive_tokens import naive_segments
from tokens.token_settings import settings_of

from termchurn.cache import cache_folder
from termchurn.settings import Settings
from termchurn.tokens import dictionary_words, segments, tokenize, words
from termchurn.tokens.kernels.clean import LONGEST_STRETCH
from termchurn.tokens.texts import Texts

PIECES = [
    *"a b I A U s l d qu Dell Mr ph the extraordinary abcdefgh 1 20 www. http :// x.org @ ++ .- &amp; &lt;".split(),  # noqa: SIM905
    *["&#101;", "&#x301;", "&#13;", "&no;", "&nGt;", "\r\n", "\n\n"],
    *"       \n\r\t\0\x03\x85\xa0\u2029\u3000\u200b",
    *"....,,''--//::&&__;!?#%+$\"<@*’‐€…。‿",
    *"éÉœИяΣοİȺ今のカｶﾞאกั한कि़्५½ǅⒶℹ𐐀😀🇩",
    *"\u0301\u0323\u0307\u1100\u1161\u11a8\u0958\u212a\xad\u200c\u200d\ufe0f®",
    *["-\n", "- \r\n ", "\xad\n", "Then", ".Then", "_x000D_", "_x00", "\x1b[1;31m", "\x1b", "今天", "ภาษาไทย", "#a"],
    *"`´‘ʼﬁＡ７，”(ı\u064e\u0640ش\u05b8\ufb2a❤\U0001f3fd",
]
OPTIONS = [
    *({"breaks": breaks} for breaks in ["punctuation", "line", "sentence", "document"]),
    {"links": "keep"},
    {"token_rules": 1},
    {"token_rules": 1, "links": "keep", "breaks": "line"},
    {"social": True},
    {"social": True, "language": "zh", "links": "keep"},
    *({"language": code} for code in ["zh", "tr", "ar", "he"]),
]


def documents_of(texts):
    return [
        [[token.decode() for token in part.split()] for part in texts[index].split(b"\xff") if part.split()]
        for index in range(len(texts))
    ]


def random_texts(seed, count):
    generator = random.Random(seed)
    for _ in range(count):
        # A few pieces at a time meet each other far more often than all of them would.
        yield "".join(generator.choices(generator.sample(PIECES, generator.randint(2, 14)), k=generator.randint(0, 20)))


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_random_text_matches_the_reference(options, monkeypatch):
    monkeypatch.setattr(words, "STRETCHES_AT_ONCE", 3 if "breaks" in options else 1000)
    monkeypatch.setattr(dictionary_words, "BYTES_AT_ONCE", 50)
    monkeypatch.setattr(words, "STRETCH_BYTES_AT_ONCE", 2 * LONGEST_STRETCH + 100)
    texts = list(random_texts(str(options), 1500))
    found = documents_of(tokenize(Texts.of([text.encode() for text in texts]), settings_of(**options)))
    for text, document in zip(texts, found, strict=True):
        assert document == naive_segments(text, **options), ascii(text)


def test_every_block_of_unicode_matches_the_reference():
    assigned = [chr(code) for code in range(0x110000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")]
    texts = [f"a{character}1 {character}. b" for character in assigned[:0x600] + assigned[0x600::61]]
    found = documents_of(tokenize(Texts.of([text.encode() for text in texts]), Settings()))
    assert found == [naive_segments(text) for text in texts]


def test_decomposed_text_gives_the_same_tokens():
    composed = " ".join(f"x{chr(code)}" for code in range(0x30000) if not unicodedata.is_normalized("NFD", chr(code)))
    assert segments(unicodedata.normalize("NFD", composed), Settings()) == segments(composed, Settings())


@pytest.mark.parametrize("breaks", ["punctuation", "document"])
def test_nothing_crosses_a_break_byte_or_a_documents_end(breaks):
    texts = list(random_texts(1, 2000))
    apart = documents_of(tokenize(Texts.of([text.encode() for text in texts]), Settings(breaks=breaks)))
    joined = tokenize(Texts.of([b"\xff".join(text.encode() for text in texts)]), Settings(breaks=breaks))
    assert documents_of(joined) == [[segment for document in apart for segment in document]]


def test_empty_batches_and_views():
    assert len(tokenize(Texts.of([]), Settings())) == 0
    whole = Texts.of([b"not this", b"", b"A b", b"", b"c", b"nor this"])
    assert documents_of(tokenize(Texts(whole.data, whole.offsets[1:-1]), Settings())) == [[], [["a", "b"]], [], [["c"]]]


def test_tokenised_text_is_returned_itself():
    texts = Texts.of([b"A, b"])
    assert tokenize(texts, Settings(tokenizer="whitespace")) is texts


@pytest.mark.parametrize(
    ("unit", "tokens_per_unit"),
    [
        *[(unit, 0) for unit in ["\u0301\u0323", "&amp;", ".", "_", "Ⓐ", "🇩", "\0", "&", "://", "\U0001d160"]],
        *[(unit, 0) for unit in ["\x1b[;,", "_x000D_", "\x1b[0m", "-\n"]],
        *[(unit, 1) for unit in ["a@", "²", "Ⱥ,", "$1", "今", "ab/", "&#97; ", "ab-\ncd,", "ﷲ "]],
    ],
)
def test_a_megabyte_of_one_thing(unit, tokens_per_unit):
    """Quadratic work would not end, and the texts that grow most must fit their buffers."""
    count = 1_000_000 // len(unit.encode())
    found = tokenize(Texts.of([(unit * count + " red fox").encode()]), Settings())[0].replace(b"\xff", b" ").split()
    assert found[-2:] == [b"red", b"fox"]
    assert len(found) - 2 == count * tokens_per_unit


def test_threads_do_not_share_buffers():
    texts = [f"Word{number} é, " * 20_000 for number in range(8)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: segments(text, Settings()), texts))
    assert found == [[[f"word{number}", "é"]] * 20_000 for number in range(8)]


def test_the_table_of_facts_is_built_once_and_again_if_damaged(tmp_path):
    segments("compiled", Settings())
    for kernels in cache_folder().glob("*.o"):
        (tmp_path / kernels.name).symlink_to(kernels)
    script = (
        "import sys; from termchurn.tokens import segments; from termchurn.settings import Settings;"
        "print(segments('Café 東京 Ελλάδα', Settings()), 'regex' in sys.modules, 'numba' in sys.modules)"
    )
    environment = os.environ | {"TERMCHURN_CACHE": str(tmp_path)}

    def check(is_built):
        printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
        assert printed == f"[['café', '東', '京', 'ελλάδα']] {is_built} False\n"

    check(is_built=True)
    [table] = tmp_path.glob("characters-*")
    whole = table.read_bytes()
    for damaged in bytes(4096) + whole[4096:], whole[: len(whole) // 2]:
        table.write_bytes(damaged)
        check(is_built=True)
    check(is_built=False)
