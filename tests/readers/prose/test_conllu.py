from readers.reading import read, refusal


def token(number, form, misc="_"):
    return "\t".join([number, form, "lemma", *"_" * 6, misc]) + "\n"


def sentence(name, *tokens):
    return f"# sent_id = {name}\n# text = other\n" + "".join(token(*pair.split(" ", 1)) for pair in tokens) + "\n"


TREEBANK = (
    "# newdoc id = a\n# genre = blog\n"
    + sentence("a1", "1-2 du", "1 de", "2 le", "3 pain", "3.1 elided")
    + sentence("a2", "1 10 000")
    + "# newdoc id = b\n"
    + sentence("b1", "1 #", "2 vin")
)


def test_a_treebank_is_its_word_forms(save):
    corpus = read(path := save("a.conllu", TREEBANK))
    assert (corpus.texts, corpus.ids, corpus.fields) == (
        ["du pain|10 000", "# vin"],
        ["a", "b"],
        [{"genre": "blog"}, {}],
    )
    assert read(path, docs="line").ids == ["a1", "a2", "b1"]
    assert "CoNLL-U" in refusal(save("a.conllu", "just some words\n"))


def test_tokens_with_no_space_between_them_are_joined(save):
    joined = "SpaceAfter=No"
    rows = [("1", "e", joined), ("2", "-", f"Gloss=x|{joined}"), ("3", "mail"), ("4-5", "don't", joined)]
    rows += [("4", "do"), ("5", "n't"), ("6", "!", joined)]
    assert read(save("a.conllu", "".join(token(*row) for row in rows))).texts == ["e-mail don't!"]
