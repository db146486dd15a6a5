"""Language codes, the built-in stoplists, and the warnings about text that does not fit."""

from collections import Counter

import pytest
from running import cli

import termchurn
from termchurn.errors import UsageError
from termchurn.settings import Settings
from termchurn.settings.languages import WITH_STOPLIST
from termchurn.stoplists import built_in_list, read_stoplists
from termchurn.stoplists.fitting import misfit
from termchurn.tokens import segments, stop_tokens
from termchurn.tokens.mojibake import count_decoded_twice
from termchurn.tokens.texts import Texts

SAMPLES = {
    "en": "The price of oil is rising, and that has been hard for the people who live in the north.",
    "de": "Der Preis für das Öl steigt, und das ist für die Menschen, die im Norden leben, nicht leicht.",
    "fr": "Le prix du pétrole monte, et c'est difficile pour les gens qui vivent dans le nord.",
    "pt": "O preço do petróleo sobe, e isso não é fácil para as pessoas que vivem no norte.",
    "ru": "Цена на нефть растёт, и это не так легко для тех, кто живёт на севере.",
    "zh": "石油的价格在上涨，这对住在北方的人来说是很困难的，他们也没有办法。",
}


def warning_for(text, **settings):
    settings = Settings(**settings)
    counts = Counter(token for segment in segments(text, settings) for token in segment)
    return misfit(
        counts, counts.total(), stop_tokens(read_stoplists(settings.stoplist or ["english"]), settings), settings
    )


def test_codes():
    assert Settings(language=["DE", "pt_BR", "german"]).language == ("de", "pt")
    assert Settings(language=["de", "nb", "nn", "sw"]).stoplist == ("language:de", "language:no", "auto")
    assert Settings(language="de", stoplist="english").stoplist == ("english",)
    for code in "jp", "deu", "de,fr":
        with pytest.raises(UsageError, match=r"--language .* ISO 639-1"):
            Settings(language=code)


@pytest.mark.parametrize("code", WITH_STOPLIST)
def test_a_list_is_normalised_as_its_tokens_are(code):
    words = built_in_list(code).split()
    assert len(set(words)) == len(words) > 60
    if code not in ("zh", "ja", "th"):
        assert stop_tokens(built_in_list(code), Settings(language=code)) == set(words)


def test_a_file_goes_before_a_list_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "german").write_text("kranich")
    assert read_stoplists(["german"]) == "kranich"
    assert read_stoplists(["de"]) == read_stoplists(["language:de"]) == built_in_list("de")


@pytest.mark.parametrize("code", SAMPLES)
def test_a_stoplist_that_does_not_fit_gets_a_warning(code):
    warning = warning_for(SAMPLES[code], stoplist="finnish")
    assert f"is Finnish, but the text looks {WITH_STOPLIST[code]}," in warning and f"--language {code}," in warning
    for stoplist in code, "none", "auto":
        assert warning_for(SAMPLES[code], stoplist=stoplist, language=code) is None


def test_warnings_for_two_languages_and_for_an_unknown_one():
    assert "--language de --language en" in warning_for(SAMPLES["de"] + SAMPLES["en"], stoplist="english")
    assert "covers only 0.0%" in warning_for("bei ya mafuta inapanda " * 250)
    assert warning_for("bei ya mafuta inapanda") is None


def test_a_run_uses_the_language_that_it_recognises(tmp_path):
    (tmp_path / "reden.txt").write_text(f"{SAMPLES['de']} Häuser.\n" * 5 + "The haus of the king is in the north of it")
    done = cli("run", tmp_path / "reden.txt", "--docs", "line", "--store", tmp_path / "store", "--no-prefect")
    assert "recognised as German" in done.stderr and "The stoplist is" not in done.stderr
    store = termchurn.Store(tmp_path / "store")
    for documents in store, store.where("line = 6"):
        assert set(documents.sql("FROM stoplist")["word"]) == set(built_in_list("de").split())
    assert store.count("~haus")["tf"].item() == 6
    chosen = termchurn.run(tmp_path / "reden.txt", store=tmp_path / "chosen", docs="line", where="has('~haus')")
    assert chosen.info()["documents"].item() == 6


def test_a_language_with_no_stemmer_refuses_stems(tmp_path):
    text = "Ціна на нафту зростає, і це не так легко для тих, хто живе на півночі, але що вони можуть."
    store = termchurn.run(termchurn.documents([text]), store=tmp_path, stoplist="none", phrases=False)
    with pytest.raises(UsageError, match=r"no stemmer .* \(uk\).* нафт\*"):
        store.count("~нафта")


@pytest.mark.parametrize("codec", ["cp1252", "latin-1"])
def test_text_that_was_decoded_twice(codec):
    texts = ["café très", "don’t", "£5", "Привет", "Ελλάδα", "北京", "Dvořák", "😀"]
    assert count_decoded_twice(Texts.of([text.encode().decode(codec, "ignore").encode() for text in texts])) == 8


def test_text_that_only_looks_so():
    texts = ["„groß“", "«\xa0café\xa0»", "IRMÃ”", "SÃO PAULO", "qu’à\xa0la", "é", "Ã", "©", "", *SAMPLES.values()]
    assert count_decoded_twice(Texts.of([text.encode() for text in texts])) == 0
    assert count_decoded_twice(Texts.of([])) == 0
