"""`--tokenizer hf:`, with tiny models of the project's own."""

import shutil

import numpy as np
import pytest
from tokens.test_token_batches import random_texts
from tokens.test_token_spans import counted, quoted

from termchurn.errors import InputError, UsageError
from termchurn.settings import Settings
from termchurn.tokens import pinned, plain_text, segments, stop_tokens, token_spans, typed_readings


@pytest.fixture(scope="module")
def settings_of(models):
    return {name: Settings(tokenizer=f"hf:{path}") for name, path in models.items()}


@pytest.mark.parametrize(
    ("model", "text", "tokens", "quotes"),
    [
        ("bytes", "the red foxes é\n", "the Ġred Ġfox es Ġ Ã © Ċ", ["the", "red", "fox", "es", " ", "é", "é", "\n"]),
        (
            "pieces",
            "The  RE\u0301D 東foxes,",
            "the red [UNK] fox ##es ,",
            ["The", "RE\u0301D", " 東", "fox", "es", ","],
        ),
        (
            "unigram",
            "ｒed foxes東京\nﬁ",
            "▁red ▁fox es <unk> ␊ f i",
            ["ｒed", "fox", "es", "東京\n", "東京\n", "ﬁ", "ﬁ"],
        ),
    ],
)
def test_tokens_and_their_places(settings_of, model, text, tokens, quotes):
    assert segments(text, settings_of[model]) == [tokens.split()]
    assert quoted(text.encode(), settings_of[model]) == quotes


@pytest.mark.parametrize("model", ["bytes", "pieces", "unigram"])
def test_spans_keep_in_step_with_the_tokens(settings_of, model):
    settings, texts = settings_of[model], random_texts(model, 1000)
    for first, second in zip(texts, texts, strict=True):
        document = first.encode() + b"\xff" + second.encode() + b" the red fox"
        assert len(quotes := quoted(document, settings)) == len(counted(document, settings))
        assert quotes[-2:] == ["red", "fox"]
        starts, ends = token_spans(document, settings)
        assert (np.diff([starts, ends]) >= 0).all() and (starts <= ends).all(), document


def test_text_is_typed_and_shown_plain(settings_of):
    by_bytes, by_pieces = settings_of["bytes"], settings_of["pieces"]
    assert typed_readings("red fox", by_bytes) == [[["Ġred", "Ġfox"]], [["red", "Ġfox"]]]
    assert typed_readings(" red", by_bytes) == typed_readings("Ġred", by_bytes) == [[["Ġred"]]]
    assert typed_readings("é", by_bytes) == [[["Ã", "©"]]]
    assert typed_readings("Red Foxes", by_pieces) == [[["red", "fox", "##es"]]]
    assert typed_readings("red 東", by_pieces) == [[["red", "⟨unknown⟩"]]]
    assert typed_readings("", by_pieces) == [[]]
    assert [plain_text(ngram, by_bytes) for ngram in ("red Ġfox es", "Ã ©", "Ã")] == ["red foxes", "é", "Ã"]
    assert plain_text("red fox ##es", by_pieces) == "red foxes"


def test_a_stoplist_stops_whole_words_and_punctuation(settings_of):
    assert stop_tokens("the foxes 東", settings_of["pieces"]) == {"the", ","}
    assert {"the", "Ġthe", "Ċ", "."} <= (stopped := stop_tokens("the", settings_of["bytes"]))
    assert not {"Ġfox", "Ã"} & stopped
    assert not stop_tokens("", settings_of["bytes"])


def test_the_store_keeps_the_tokenizer_by_its_content(models, tmp_path):
    found = []
    for model in "bytes", "pieces", "unigram":
        shutil.copy(models[model], tmp_path / "tokenizer.json")
        found.append(pinned(Settings(tokenizer=f"hf:{tmp_path}", store=tmp_path / "store")))
    (tmp_path / "tokenizer.json").unlink()
    assert [segments(" foxes", settings) for settings in found[:2]] == [[["Ġfox", "es"]], [["fox", "##es"]]]
    for kept in (tmp_path / "store" / "tokenizers").iterdir():
        kept.write_bytes(kept.read_bytes()[1:])
    with pytest.raises(UsageError, match="missing or damaged"):
        segments("foxes", found[2])


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), ("{}", "model"), ("red fox", "expected")])
def test_a_bad_file_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "bad.json").write_text(content)
    with pytest.raises(InputError, match=f"Cannot load the tokenizer .*bad.json: .*{cause}"):
        pinned(Settings(tokenizer=f"hf:{tmp_path}/bad.json", store=tmp_path))
