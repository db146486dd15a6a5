"""Where each token stands in the text as it was written."""

import re

import pytest
from tokens.test_token_batches import OPTIONS, random_texts
from tokens.token_settings import settings_of

from termchurn.settings import Settings
from termchurn.tokens import counted_spans, stems, token_spans, tokenize, words
from termchurn.tokens.kernels.clean import LONGEST_STRETCH
from termchurn.tokens.texts import Texts


def quoted(document, settings):
    """Decoding fails unless every span is whole characters."""
    return [document[start:end].decode() for start, end in zip(*token_spans(document, settings), strict=True)]


def counted(document, settings):
    tokens = tokenize(Texts.of([document]), settings)[0].replace(b"\xff", b" ").split()
    return [token.decode() for token in tokens if len(token) <= 1024]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("&quot;AT&amp;T&quot;&nbsp;caf&eacute;, &#97;&#32;&#98;", "AT&amp;T caf&eacute; &#97; &#98;"),
        ("Cafe\u0301 İSTANBUL 😀 ‘l’été’ farmers’ 東京", "Cafe\u0301 İSTANBUL l été farmers 東 京"),
        ("ﬁne trans-\n port_x000D_\n\x1b[31mred\x1b[0m late.Then", "ﬁne trans-\n\x20port red late Then"),
        ("\ufeffAcme® co\xadop\u200bx www.x.org ȺȺ", "Acme co\xadop x ȺȺ"),
        (f"a {'x' * 1025} {'Ⱥ' * 400} b", "a b"),
        (" ?", ""),
    ],
)
def test_spans_quote_the_original(text, expected):
    assert quoted(text.encode(), Settings()) == re.findall(r"(?:\n |[^ ])+", expected)


@pytest.mark.parametrize("options", [*OPTIONS, {"tokenizer": "whitespace"}], ids=str)
def test_each_span_holds_its_token(options, monkeypatch):
    monkeypatch.setattr(words, "STRETCHES_AT_ONCE", 3)
    monkeypatch.setattr(words, "STRETCH_BYTES_AT_ONCE", 2 * LONGEST_STRETCH + 100)
    settings, texts = settings_of(**options), random_texts(str(options), 600)
    for parts in zip(texts, texts, texts, strict=True):
        document = b"\xff".join(map(str.encode, parts))
        starts, ends = token_spans(document, settings)
        assert (starts < ends).all() and (ends[:-1] <= starts[1:]).all(), document
        for token, quote in zip(counted(document, settings), quoted(document, settings), strict=True):
            # Without what follows it, a name such as `os.Open(` seems to lack a space.
            assert re.sub("[.:]", "", "".join(counted(quote.encode(), settings))) == re.sub("[.:]", "", token), document


def test_stems_follow_the_first_language_that_has_a_stemmer():
    assert stems(["taxes", "häuser"], Settings()) == ["tax", "häuser"]
    assert stems(["häuser"], Settings(language=["zh", "de-AT", "en"])) == ["haus"]


@pytest.mark.parametrize("settings", [Settings(), Settings(links="keep", social=True), Settings(language="zh")])
def test_a_long_text_has_the_same_spans_in_stretches(settings, monkeypatch):
    monkeypatch.setattr("termchurn.tokens.STRETCH_BYTES", 20)
    text = "in a".join(random_texts("stretches", 300)).encode()
    starts, ends = token_spans(text, settings)
    in_stretches = counted_spans(text, len(starts), settings)
    assert [each.tolist() for each in in_stretches] == [starts.tolist(), ends.tolist()]
