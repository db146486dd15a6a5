"""Lemmas and parts of speech from CoNLL-U, and what a store without them says."""

import numpy as np
import pytest
from running import cli

import termchurn
from termchurn.corpus.shards.annotations import Annotations

# A word is form/lemma/tag, a + joins it to the next, and = starts the words of a range.
DOCUMENTS = {
    "a": [
        "We/we/PRON can't=ca/can/AUX=n't/not/PART take/take/VERB long/long/ADJ+ -/-/PUNCT+ "
        "term/term/NOUN debt/debt/NOUN",
        "Über/über/ADP del=de/de/ADP=el/el/DET (/(/PUNCT+ US/U.S./PROPN+ )/)/PUNCT odd/_/_",
    ],
    "b": ["Zyx/zyxwv/X took/take/VERB us/we/PRON works/work/NOUN", "It/it/PRON works/work/VERB"],
}


def sentence(written):
    rows, number = [], 1
    for token in written.split():
        form, *words = token.removesuffix("+").split("=")
        misc = "SpaceAfter=No" if token.endswith("+") else "_"
        rows += [[f"{number}-{number + len(words) - 1}", form, "_", "_", misc]] * bool(words)
        for word in words or [form]:
            rows.append([str(number), *word.split("/"), misc])
            number += 1
    return "".join("\t".join([*row[:4], *"_____", row[4]]) + "\n" for row in rows) + "\n"


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("treebank") / "small.conllu"
    path.write_text("".join(f"# newdoc id = {name}\n" + "".join(map(sentence, own)) for name, own in DOCUMENTS.items()))
    return path


@pytest.fixture(scope="module")
def annotated(treebank):
    return termchurn.run(treebank, store=treebank.with_name("store"), phrases=False)


def forms(store, pattern, unit="word"):
    return store.count(pattern, forms=True, unit=unit)["form"].to_list()


def test_a_token_has_the_annotation_of_the_word_at_its_first_character(annotated):
    assert forms(annotated, "we {4}") == ["we can't take long-term debt"]
    assert forms(annotated, "we {4}", "lemma") == ["we can take long debt"]
    assert forms(annotated, "we {4}", "pos") == ["PRON AUX VERB ADJ NOUN"]
    assert forms(annotated, "über * | * | *", "lemma") == ["über de | u.s. | _"]
    assert forms(annotated, '[lemma="ÜBER"] [pos="ADP"]') == ["über del"]
    assert forms(annotated, '[lemma="take"]') == ["take", "took"]
    assert annotated.count(['[word="US"]', '[word="us"]', '[lemma="work" & pos!="NOUN"]'])["tf"].to_list() == [1, 1, 1]


def test_every_question_about_patterns_takes_brackets(annotated):
    pattern = '[lemma="take"] [pos="PRON"]'
    assert annotated.search(pattern)["match"].to_list() == ["took us"]
    assert annotated.collocates(pattern, min_count=1, unit="lemma", pos="NOUN")["word"].to_list() == ["work"]
    assert annotated.trend(pattern, by="id")["tf"].to_list() == [0, 1]
    assert annotated.where(f"has('{pattern}')").count("zyx")["tf"].item() == 1


@pytest.mark.parametrize("leaving_out", [{"where": "id = 'a'"}, {"ignore": "Zyx t"}])
def test_nothing_is_kept_of_what_a_run_leaves_out(treebank, tmp_path, leaving_out):
    store = termchurn.run(treebank, store=tmp_path, phrases=False, **leaving_out)
    assert forms(store, "we {4}", "lemma") == ["we can take long debt"]
    assert forms(store, '[lemma="work" & pos="VERB"]') == ["works"] * ("ignore" in leaving_out)
    assert not any(b"zyxwv" in path.read_bytes() for path in (tmp_path / "shards").iterdir())


def test_damaged_annotations_are_refused_and_made_again(treebank, tmp_path):
    termchurn.run(treebank, store=tmp_path, lean=True, phrases=False)
    [path] = (tmp_path / "shards").glob("*.annotations")
    path.write_bytes(path.read_bytes().replace(b"take", b"bake"))
    with pytest.raises(termchurn.UsageError, match="damaged"):
        termchurn.Store(tmp_path).count('[lemma="take"]')
    assert termchurn.run(treebank, store=tmp_path, lean=True, phrases=False).count('[lemma="take"]')["tf"].item() == 2


def test_documents_without_annotations_are_not_passed_over(treebank, tmp_path):
    (tmp_path / "notes.txt").write_text("They took it.")
    store = termchurn.run([treebank, tmp_path / "notes.txt"], store=tmp_path / "store", phrases=False)
    with pytest.raises(termchurn.UsageError, match="with --where"):
        store.count('[lemma="take"]')
    assert store.where("path LIKE '%.conllu'").count('[lemma="take"]')["tf"].item() == 2


def test_a_store_without_them_says_which_run_to_make(sample):
    store = sample.stores["indexed"]
    for question, pattern, options in [
        ("count", '[lemma="ab"]', {}),
        ("search", 'absent [pos="ADJ"]', {}),
        ("count", "absent", {"forms": True, "unit": "lemma"}),
        ("collocates", "ab", {"pos": "ADJ"}),
    ]:
        with pytest.raises(termchurn.UsageError, match="--annotate spacy:"):
            store.ask(question, pattern, **options)
    with pytest.raises(termchurn.UsageError, match="without --lean"):
        sample.stores["lean"].count("/Ab/")


def test_flags_that_cannot_apply_are_refused(annotated):
    with pytest.raises(termchurn.UsageError, match="--unit is for --forms"):
        annotated.count("took", unit="lemma")
    with pytest.raises(termchurn.UsageError, match="--pos cannot be 'JJ'"):
        annotated.collocates("took", pos="JJ")
    with pytest.raises(termchurn.UsageError, match="needs --sample"):
        annotated.search("took", seed=1)


def test_a_shard_may_have_more_variants_than_16_bits_number():
    tokens = np.arange(70_000, dtype=np.uint32)
    found = Annotations.of(tokens, np.sign(tokens), np.sign(tokens).astype(np.uint8), ["", "x"], np.zeros(1, np.uint64))
    assert (found.words[found.variants] == tokens).all()


def test_a_missing_extra_or_model_says_what_to_install(treebank, tmp_path):
    done = cli("run", treebank, "--annotate", "spacy:xx_none", "--store", tmp_path, "--no-prefect", status=2)
    assert "python -m spacy download xx_none" in done.stderr or "pip install 'termchurn[spacy]'" in done.stderr
    with pytest.raises(termchurn.UsageError, match="give spacy:"):
        termchurn.run(treebank, store=tmp_path, annotate="en_core_web_sm")
