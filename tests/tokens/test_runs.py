"""Languages, models and versions of the rules, from a run to its answers."""

import codecs
import gzip
import json
import shutil

import pytest
from running import ADDRESSES, cli
from tokens.test_languages import SAMPLES

import termchurn


def stop_words(store):
    return set(store.sql("FROM stoplist")["word"])


def test_a_run_warns_of_the_wrong_stoplist_and_of_garbled_text(tmp_path, caplog):
    texts = [SAMPLES["de"], SAMPLES["de"] + " Die Häuser am Haus.", "cafÃ© trÃ¨s"]
    assert "für" not in stop_words(termchurn.run(texts, store=tmp_path, workers=1, stoplist="english"))
    assert "--language de" in caplog.text and "1 document(s) seem to have been decoded twice" in caplog.text
    caplog.clear()
    store = termchurn.run(texts[:2], store=tmp_path, workers=1, language="de")
    assert "für" in stop_words(store) and "stoplist" not in caplog.text and "twice" not in caplog.text
    assert store.search("~haus")["match"].to_list() == ["Häuser", "Haus"]


def test_dictionary_words_are_quoted_as_written(tmp_path):
    store = termchurn.run(
        termchurn.documents(["我们喜欢北京的天气。", "北京的天气很好"]), store=tmp_path, workers=1, language="zh"
    )
    assert store.search("北京的天气").select("left", "match", "start").rows() == [
        ("我们喜欢", "北京的天气", 4),
        ("", "北京的天气", 0),
    ]
    assert "的" in stop_words(store) and store.ngram("北京")["tf"].item() == 2


@pytest.mark.parametrize("cipher", [str, lambda text: codecs.encode(text, "rot13")], ids=["english", "unknown"])
def test_the_automatic_stoplist_spares_topic_words(tmp_path, cipher):
    with gzip.open(ADDRESSES, "rt", encoding="utf-8") as lines:
        words = " ".join(json.loads(line)["text"] for line in list(lines)[60:90]).split()
    texts = [cipher(" ".join(words[at : at + 200])) for at in range(0, len(words), 200)]
    store = termchurn.run(texts, store=tmp_path, workers=1, stoplist="auto", ngrams=1, lean=True, phrases=False)
    stopped = stop_words(store)
    generic = set(store.sql("SELECT word FROM words ORDER BY entropy DESC LIMIT 160")["word"])
    assert stopped >= set(map(cipher, ["the", "of", "and", "to", "in", "by", "with"]))
    assert generic - stopped >= set(map(cipher, ["acres", "duties", "foreign", "constitutional"]))


def test_a_models_store_answers_in_plain_text_without_the_file(models, tmp_path):
    model, texts = tmp_path / "tokenizer.json", ["red foxes and the red foxes", "the red foxes, the red fox"]
    for kind in "pieces", "bytes":
        shutil.copy(models[kind], model)
        termchurn.run(texts, store=tmp_path / "first", workers=1, tokenizer=f"hf:{model}").close()
    model.unlink()
    store = termchurn.Store((tmp_path / "first").rename(tmp_path / "moved"))
    assert store.sql("SELECT tf FROM ngrams WHERE ngram = 'Ġred Ġfox es'").item() == 2
    assert store.count(["red foxes"])["tf"].item() == 3
    assert store.search("red foxes")["match"].to_list() == ["red foxes"] * 3
    assert store.ngram("red foxes").select("ngram", "tf").rows() == [(" red foxes", 2)]
    for question in (["top"], ["refine", "red foxes"]):
        listed = cli(*question, "--store", store.path).stdout
        assert "red foxes" in listed and "Ġ" not in listed


def test_a_word_is_found_after_punctuation_where_a_model_has_other_tokens_for_it(models, tmp_path):
    definition = json.loads(models["unigram"].read_text())
    definition["model"]["vocab"] += [[sign, -1.0] for sign in '("']
    (tmp_path / "tokenizer.json").write_text(json.dumps(definition))
    texts = ['red fox, the red fox\nred fox (red fox "red fox hundred fox', "the x (x xx"]
    store = termchurn.run(texts, store=tmp_path / "store", tokenizer=f"hf:{tmp_path}", phrases=False)
    assert store.count(["red", "red fox", "* red", "red|the", "x"])["tf"].to_list() == [5, 5, 4, 7, 2]
    with pytest.raises(termchurn.UsageError, match="has no token for"):
        store.count("red 東")


@pytest.mark.parametrize("model", ["bytes", "pieces", "unigram"])
def test_a_typed_word_is_not_found_within_a_longer_one(models, model, tmp_path):
    texts = ["red fox, the red\nred (red) “red”", "the reds, bored and tired foxes", "redder"]
    store = termchurn.run(termchurn.documents(texts), store=tmp_path, tokenizer=f"hf:{models[model]}", phrases=False)
    patterns = ["red", "the red", "red {0,1} fox", "(fox|reds)", "foxes"]
    assert store.count(patterns)["tf"].to_list() == [5, 1, 1, 2, 1]
    assert store.count(patterns, where="NOT has('red')")["tf"].to_list() == [0, 0, 0, 1, 1]
