"""The syntax of patterns, and what is refused."""

import random

import pytest
from running import cli

import termchurn
from termchurn.corpus.search import hits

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
        ("/TAXE[sd]/", ["taxes", "taxed"]),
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
        ("x a|b(c", 5, "one token"),
        ("{0,3}", 1, "must be there"),
    ],
)
def test_a_bad_pattern_is_pointed_at(small, pattern, place, cause):
    with pytest.raises(termchurn.UsageError, match=f"character {place}: .*{cause}") as refusal:
        small.count(pattern)
    assert str(refusal.value).split("\n")[1:] == [f"  {pattern}", " " * (place + 1) + "^"]


def test_any_text_is_answered_or_refused(small):
    rng, answered = random.Random(0), 0
    pieces = [*"*|/~\\{},.( \n\0é[", " ", " ", "a", "tax", "{0,2}", "/a+/", "\udcff", "99999999999", "😀"]
    for _ in range(500):
        try:
            small.count("".join(rng.choices(pieces, k=rng.randint(0, 8))))
            answered += 1
        except termchurn.UsageError as refusal:
            assert str(refusal).startswith("Bad pattern at character")
    assert 100 < answered < 450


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
