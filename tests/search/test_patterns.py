"""The syntax of patterns, and what is refused."""

import random
import shlex

import pytest
from running import cli

import termchurn
from termchurn.corpus.search import hits
from termchurn.corpus.search.syntax import escaped, parse

TEXTS = [
    "Caf&eacute; İSTANBUL ne\u0301e 😀😀 tariffs &amp; Tariff; taxes, taxed",
    "Life, liberty and the U.S. anti-trust 2*3 law {x} a|b",
    "",
    "see (duties) ΟΔΟΣ ΠΡΟΣΩΠΟ ＡＢ１２",
]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return termchurn.run(termchurn.documents(TEXTS), store=tmp_path_factory.mktemp("small"), phrases=False)


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("café", ["Caf&eacute;"]),
        ("CAFÉ *", ["Caf&eacute; İSTANBUL"]),
        ("İst* née", ["İSTANBUL ne\u0301e"]),
        ("Tarif*", ["tariffs", "Tariff"]),
        ("tariff*; tax*,  *", ["Tariff; taxes, taxed"]),
        ("~taxing", ["taxes", "taxed"]),
        ("/taxe[sd]/", ["taxes", "taxed"]),
        ("/TAXE[sd]/", []),
        ("/Tariff?s?/", ["Tariff"]),
        ("/(?i)Tariffs?/", ["tariffs", "Tariff"]),
        (r"/\p{Lu}\p{Ll}+/", ["Caf&eacute;", "Tariff", "Life"]),
        (r"/\S\p{Greek}{3}/", ["ΟΔΟΣ"]),
        ("/İ.*/ *", ["İSTANBUL ne\u0301e"]),
        ('[word="Café|AB12"]', ["Caf&eacute;", "ＡＢ１２"]),
        ('[word="[^a-z]+" & word!=".*Σ.*"]', ["İSTANBUL", "U.S", "2", "3", "ＡＢ１２"]),
        ("[] [word='U.S']", ["the U.S"]),
        ("taxe?", []),
        ("tax?s", ["taxes"]),
        ("?a?e?*", ["taxes", "taxed"]),
        ("l??e", ["Life"]),
        ("duties?", ["duties"]),
        ("(life, liberty|the u.s) *", ["Life, liberty and", "the U.S. anti-trust"]),
        ("(liberty and | and the)", ["liberty and", "and the"]),
        ("(and the|and)", ["and"]),
        ("and (a|the)? u.s", ["and the U.S"]),
        ("liberty (a|the)? and", ["liberty and"]),
        ("and (a|an)?", []),
        ("(/lib.*/ (or|and) th*|~tax,)", ["taxes", "taxed", "liberty and the"]),
        ("life,lib*", ["Life, liberty"]),
        ('see "~duty"', ["see (duties"]),
        ("see (/dut.*/)", ["see (duties"]),
        ("see [duties]", ["see (duties"]),
        ("/life|law/|taxed", ["taxed", "Life", "law"]),
        ("life | liberty", ["Life, liberty"]),
        ("life|death, *", ["Life, liberty"]),
        ("U.S. anti-*", ["U.S. anti-trust"]),
        ("liberty {2} u.s", ["liberty and the U.S"]),
        ("liberty {, 1} u.s", []),
        (r"2\*3", ["2*3"]),
        ("see (dut*) *", ["see (duties) ΟΔΟΣ"]),
        ('"dut*"', ["duties"]),
        ("see (*)", ["see (duties"]),
        ("the (u.*|uk)", ["the U.S"]),
        ("ΠΡΟΣ*", ["ΠΡΟΣΩΠΟ"]),
        ("*Σ", ["ΟΔΟΣ"]),
        ("*ΟΣ*", ["ΟΔΟΣ", "ΠΡΟΣΩΠΟ"]),
        ("ＡＢ１*", ["ＡＢ１２"]),
        ("du\xadt*", ["duties"]),
    ],
)
def test_offsets_hold_where_cleaning_changes_lengths(small, pattern, matches):
    found = small.search(pattern)
    assert found["match"].to_list() == matches
    for doc_id, start, end, match in found.select("doc_id", "start", "end", "match").rows():
        assert small.show(doc_id=doc_id)["text"].item()[start:end] == match


def test_an_empty_record_is_no_part_of_the_next(small):
    assert small.search("see")["left"].to_list() == [""]


def test_literal_reads_no_sign(small):
    assert small.search("law {x} a|b", literal=True)["match"].to_list() == ["law {x} a|b"]


def test_a_phrase_that_only_occurs_across_breaks_says_so(small):
    for question in ("search", "count", "collocates"):
        assert "but 1 where breaks" in small.ask(question, "life liberty").notes[0]
    assert not small.ask("count", ["life", "death"]).notes
    assert small.count("taxed life", across_breaks=True)["tf"].item() == 0


@pytest.mark.parametrize(
    ("pattern", "place", "cause"),
    [
        ("a {3,1} b", 3, "smaller number"),
        ("a {0,21} b", 3, "up to 20"),
        ("a {x}", 3, "a gap is written"),
        ("a b{2}", 4, "a gap is written"),
        ("a /bc", 3, "closing slash"),
        ("a b|/(/", 5, "regular expression"),
        (r"/(a)\1/", 1, "regular expression"),
        ("a||b", 3, "each side"),
        ("a ~", 3, "whole word"),
        ("x ~a,b", 3, "one token"),
        ("x (a b|c", 3, "no partner"),
        ("(a|)", 4, "each side"),
        ("wom(a|e)n", 9, "within a word"),
        ("wom[ae]n", 5, "choice of letters"),
        ("a [ADJ]", 4, "word, lemma or pos"),
        ('[tag="NN"]', 2, "word, lemma or pos"),
        ("[lemma]", 7, "must follow"),
        ("[lemma=take]", 8, "between quotes"),
        ('[lemma="take]', 8, "between quotes"),
        ('[pos="ADJ" a', 12, "must close"),
        ('[pos="ADJ" &]', 13, "word, lemma or pos"),
        ('[(pos="ADJ"]', 12, "is missing"),
        ('[pos="JJ"]', 6, "no tag"),
        ('[pos="PUNCT"]', 6, "does not count punctuation"),
        ('[word="("]', 7, "regular expression"),
        ('[word="a"]+', 11, "write {1,20}"),
        ('[word="a"]?', 1, "must be there"),
        ("(a b|c d){0,20} e", 1, "too costly"),
        ("...", 1, "no word"),
        ("{0,3}", 1, "must be there"),
    ],
)
def test_a_bad_pattern_is_pointed_at(small, pattern, place, cause):
    with pytest.raises(termchurn.UsageError, match=f"character {place}: .*{cause}") as refusal:
        small.count(pattern)
    assert str(refusal.value).split("\n")[1:] == [f"  {pattern}", " " * (place + 1) + "^"]


def test_any_text_is_answered_or_refused(small):
    rng, answered = random.Random(0), 0
    pieces = [*"*|/~\\{},.( \n\0é[])?", " ", " ", "a", "tax", "tax"]
    pieces += ['[word="a"]', "{0,2}", "/a+/", "\udcff", "99999999999", "😀"]
    for _ in range(500):
        try:
            small.count("".join(rng.choices(pieces, k=rng.randint(0, 8))))
            answered += 1
        except termchurn.UsageError as refusal:
            assert str(refusal).startswith("Bad pattern at character")
    assert 30 < answered < 450


def test_a_costly_pattern_is_refused(sample, monkeypatch):
    store = sample.stores["indexed"]
    for pattern in ("a* " * 40, "ab " + "{0,20} " * 11 + "ba"):
        with pytest.raises(termchurn.UsageError, match="too costly"):
            store.count(pattern)
    monkeypatch.setattr(hits, "WORK_PER_SHARD", 0)
    monkeypatch.setattr(hits, "WORK_IN_ALL", 0)
    with pytest.raises(termchurn.UsageError, match="too costly"):
        store.count("* {0,20} * {0,20} *")
    assert store.count("* {0,20} rarer")["tf"].item() > 0


def test_phrases_from_a_file_are_literal_and_keep_their_order(small, tmp_path):
    (tmp_path / "list.txt").write_bytes("\ufefftaxes\r\n\r\ntariff*\r\nnone such\r\nTaxes\r\ntaxes".encode())
    done = cli("count", "tariff*", "--from", tmp_path / "list.txt", "--store", small.path, "--output", "csv")
    rows = [line.split(",")[:2] for line in done.stdout.splitlines()[1:]]
    assert rows == [
        ["tariff*", "2"],
        ["taxes", "1"],
        ["tariff*", "1"],
        ["none such", "0"],
        ["Taxes", "1"],
        ["taxes", "1"],
    ]


@pytest.mark.parametrize(
    ("pattern", "cause", "documents"),
    [
        ("😀", "the sign 😀. A run with --social", 1),
        ("née 😀", "the sign 😀", 0),
        ("😀*", "the sign 😀", 1),
        ("/😀+/", "the sign 😀", 1),
        ("#tariffs", "the sign #. A run with --social", 0),
        ("2 + 3", "the sign \\+. This", 0),
        ("-3", "the sign -", 0),
        ("ann@example.org", "e-mail addresses. A run with --links keep", 0),
        ("*@example.org", "e-mail addresses", 0),
        ("see https://example.org/a?b=1", "links", 0),
        (r"/\w+@\w+/", "e-mail addresses", 0),
        (r"/liberty\sand/", "no token holds a space", 1),
        ('[word="the U.S"]', "no token holds a space", 1),
        (r'[word="U\.S\."]', "counted as U.S. This", 1),
        ('[word=","]', "punctuation is not counted", 2),
        ("3 %", "the sign %", 0),
        ("x" * 2000, "over 1,024 bytes", 0),
    ],
)
def test_what_is_not_counted_is_refused_with_a_command_that_works(small, pattern, cause, documents):
    with pytest.raises(termchurn.UsageError, match=cause) as refusal:
        small.count(pattern)
    _, question, statement = shlex.split(str(refusal.value).split("\n")[0].partition("their text: ")[2])
    assert (question, small.sql(statement).item()) == ("sql", documents)


def test_a_literal_phrase_says_what_it_lost(small):
    assert small.count(["😀", "née 😀", "", "née"], literal=True)["tf"].to_list() == [None, 1, None, 1]
    assert "Only the words of 'née 😀'" in small.ask("search", "née 😀", literal=True).notes[0]


@pytest.mark.parametrize(
    ("pattern", "offer"),
    [
        ("fox AND wolf", "has('fox') AND has('wolf')"),
        ("liberty AND the", "has('liberty') AND has('the')"),
        ("red fox OR wolf", "'(red fox|wolf)'"),
        ("civil rights|human rights", "'(civil rights|human rights)'"),
        ("fox | wolf", "'(fox|wolf)'"),
        ("tax.*", "'/tax.*/'"),
    ],
)
def test_a_note_offers_what_was_probably_meant(small, pattern, offer):
    for question in ("count", "search", "collocates"):
        [note] = small.ask(question, pattern).notes
        assert offer in note


@pytest.mark.parametrize("question", ["ngram", "extensions", "neighbors"])
def test_a_question_about_plain_words_refuses_a_pattern(small, question):
    for phrase, cause in ("tax*", "is a pattern"), ("née 😀", "does not count"):
        with pytest.raises(termchurn.UsageError, match=cause):
            small.ask(question, phrase)


def test_escaped_text_is_read_as_it_stands(small):
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices('*?|{}()[]\\/~a"', k=rng.randint(1, 6)))
        assert [element.text for element in parse(escaped(text))] == [text]


def test_hits_are_sorted_as_their_language_is(tmp_path):
    texts = ["la zone", "la école", "la ère", "la eau", "la ära"]
    for language, expected in ("fr", "ära eau école ère zone"), ("sv", "eau école ère zone ära"):
        store = termchurn.run(termchurn.documents(texts), store=tmp_path, language=language, phrases=False)
        assert "".join(store.search("la", sort="right")["right"]).strip() == expected
