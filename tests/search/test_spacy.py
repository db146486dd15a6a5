"""`run --annotate` with a real model, which `make spacy-test` installs. Without one, these are skipped."""

import gzip
import json
import os
from importlib.util import find_spec

import pytest
from running import ADDRESSES, write_jsonl

import termchurn
from termchurn.corpus.shards.annotations import Annotations
from termchurn.tokens import spacy_model

MODEL = os.environ.get("TERMCHURN_TEST_MODEL", "en_core_web_sm")

pytestmark = pytest.mark.skipif(
    "TERMCHURN_TEST_MODEL" not in os.environ and not (find_spec("spacy") and find_spec(MODEL)),
    reason="needs spaCy and en_core_web_sm: make spacy-test",
)


@pytest.fixture(scope="module")
def texts():
    with gzip.open(ADDRESSES) as file:
        return [json.loads(next(file))["text"][:3000] for _ in range(4)] + [
            "Zoë’s café took the Smiths' long-term work."
        ]


def run(inputs, store, **settings):
    return termchurn.run(inputs, store=store, annotate=f"spacy:{MODEL}", phrases=False, **settings)


def test_tokens_have_what_the_model_says(texts, tmp_path, set_bounds):
    import spacy

    set_bounds(piece_bytes=4000, small_file_bytes=1)
    path = write_jsonl(tmp_path / "texts.jsonl", [{"text": text} for text in texts])
    store, plain = (
        run(path, tmp_path / "store", workers=2),
        termchurn.run(path, store=tmp_path / "plain", phrases=False),
    )
    assert store.top(limit=0).equals(plain.top(limit=0))

    parsed = list(spacy.load(MODEL).pipe(texts))
    places = store.search("*", limit=0, context=0).select("doc_id", "start").rows()
    words = [parsed[doc_id].char_span(start, start + 1, alignment_mode="expand")[0] for doc_id, start in places]
    for unit, names in ("lemma", [word.lemma_.lower() for word in words]), ("pos", [word.pos_ for word in words]):
        listed = store.count("*", forms=True, unit=unit, limit=0).select("form", "tf").rows()
        assert dict(listed) == {name: names.count(name) for name in set(names)}
    verbs = [place for place, word in zip(places, words, strict=True) if word.pos_ == "VERB"]
    assert store.search('[pos="VERB"]', limit=0).select("doc_id", "start").rows() == verbs


def test_a_later_run_annotates_only_new_documents(texts, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "a.txt").write_text("She took the book.")
    run(folder, tmp_path / "store")
    # No model gives this lemma, so it shows where the document's annotations came from.
    [path] = (tmp_path / "store" / "shards").glob("*.annotations")
    kept = Annotations.read(path)
    names = [name.replace("take", "kept") for name in kept.lemma_names.to_pylist()]
    columns = (column[kept.variants] for column in (kept.words, kept.lemmas, kept.tags))
    Annotations.of(*columns, names, kept.digests).write(path, tmp_path / "unfinished")

    (folder / "b.txt").write_text("He took a walk.")
    store = run(folder, tmp_path / "store")
    assert store.count('[pos="PRON"] took', forms=True, unit="lemma")["form"].to_list() == ["he take", "she kept"]


def test_a_long_document_is_annotated_in_stretches(monkeypatch):
    monkeypatch.setattr(spacy_model, "CHARACTERS_AT_ONCE", 100)
    text = "Zoë took the books. " * 30
    [found] = spacy_model.annotated([text.encode()], MODEL)
    assert [text[word.start : word.end] for word in found.words if word.lemma == "take"] == ["took"] * 30


def test_a_model_that_gives_no_lemmas_is_not_taken_for_one_that_does(tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path / "blank")
    store = termchurn.run(
        termchurn.documents(["He took it."]), store=tmp_path / "s", annotate=f"spacy:{tmp_path}/blank"
    )
    with pytest.raises(termchurn.UsageError, match="a spaCy model that gives them"):
        store.count('[lemma="take"]')
    (tmp_path / "blank" / "config.cfg").write_text("broken")
    with pytest.raises(termchurn.UsageError, match="cannot load the model"):
        termchurn.run(termchurn.documents(["He took it."]), store=tmp_path / "s", annotate=f"spacy:{tmp_path}/blank")
