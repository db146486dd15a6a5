"""Expressions, against plain Python."""

import random
import re
from collections import Counter

import polars as pl
import pytest
from running import ADDRESSES

import termchurn
from termchurn import UsageError
from termchurn.snapshot import content
from termchurn.snapshot.expressions import in_order, matching

WORDS = ["red", "Reed", "fox", "foxes", "owl", "hen", "😡", "ann@example.org."]
PROSE = {
    "en": "The parcel has not arrived yet, and I would like to know when you are going to send it.",
    "de": "Das Paket ist noch nicht angekommen, und ich möchte wissen, wann Sie es verschicken werden.",
    "fr": "Le colis n'est pas encore arrivé, et je voudrais savoir quand vous allez l'envoyer.\x01",
    "he": "החבילה עדיין לא הגיעה, ואני רוצה לדעת מתי אתם מתכוונים לשלוח אותה.",
    None: "ok 123",
}


def drawn_records():
    draw = random.Random(7)
    return [
        {
            "id": f"d{number}",
            "size": draw.randrange(12),
            "user": {"team": draw.choice("abc")},
            "labels": draw.sample("xyz", draw.randrange(3)),
            "text": " ".join(["hen", *draw.choices(WORDS, k=draw.randrange(12))]),
        }
        for number in range(150)
    ]


RECORDS = drawn_records()


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Two files, so that there are two shards."""
    folder = tmp_path_factory.mktemp("inputs")
    pl.DataFrame(RECORDS[:70]).write_ndjson(folder / "a.jsonl")
    pl.DataFrame(RECORDS[70:]).write_ndjson(folder / "b.jsonl")
    return folder


@pytest.fixture(scope="module")
def store(inputs, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERMCHURN_BOUNDS", '{"small_file_bytes": 1}')
        return termchurn.run(inputs, store=tmp_path_factory.mktemp("store"))


def hits(pattern):
    return lambda record: len(re.findall(rf"\b{pattern}\b", record["text"], re.IGNORECASE))


NUMBERS = {
    "tf('fox')": hits("fox"),
    "TF('fox*')": hits(r"fox\w*"),
    "tf('re*d fox')": hits(r"re\w*d fox"),
    "tf('owl|hen')": hits("(?:owl|hen)"),
    "length(text) % 5": lambda record: len(record["text"]) % 5,
    "size": lambda record: record["size"],
}
TESTS = {
    "has('red fox')": hits("red fox"),
    "has('absent')": hits("absent"),
    "has('Owl', literal := true, across_breaks := false)": hits("owl"),
    "text LIKE '%😡%'": lambda record: "😡" in record["text"],
    "text.contains('Reed')": lambda record: "Reed" in record["text"],
    r"regexp_matches(text, '\w+@\w+')": lambda record: "@" in record["text"],
    "user.team = 'a'": lambda record: record["user"]["team"] == "a",
    "'x' IN labels": lambda record: "x" in record["labels"],
}


def drawn_condition(draw, depth):
    if not depth:
        if draw.random() < 0.5:
            return draw.choice(list(TESTS.items()))
        (sql, number), least = draw.choice(list(NUMBERS.items())), draw.randrange(1, 4)
        return f"{sql} >= {least}", lambda record: number(record) >= least
    (left, one), (right, other) = (drawn_condition(draw, draw.randrange(depth)) for _ in range(2))
    if draw.random() < 0.5:
        return f"({left} OR {right})", lambda record: one(record) or other(record)
    return f"({left} AND NOT {right})", lambda record: one(record) and not other(record)


def test_conditions_choose_what_python_does(store, monkeypatch):
    monkeypatch.setattr(content, "TEXT_BATCH_BYTES", 500)
    draw = random.Random(1)
    for _ in range(60):
        sql, holds = drawn_condition(draw, 3)
        assert matching(store.snapshot(), sql).tolist() == [at for at, each in enumerate(RECORDS) if holds(each)], sql


@pytest.mark.parametrize("sql", NUMBERS)
def test_an_expression_divides_orders_and_is_shown(store, sql):
    number, part = NUMBERS[sql], store.where("size > 2")
    records = {at: record for at, record in enumerate(RECORDS) if record["size"] > 2}
    sizes = sorted(Counter(map(number, records.values())).items())
    assert part.trend("hen", sql)["bucket", "documents"].rows() == [(str(value), size) for value, size in sizes]
    ordered = sorted(records, key=lambda at: (-number(records[at]), records[at]["user"]["team"]))
    assert in_order(part.snapshot(), f"{sql} DESC, user.team").tolist() == ordered
    rows = part.search("owl", limit=0, sort="right", show=[sql, "labels AS line"])
    assert rows[sql, "line_1"].rows() == [(number(RECORDS[at]), RECORDS[at]["labels"]) for at in rows["doc_id"]] != []


def test_a_trend_by_two_expressions(store):
    expected = Counter()
    for record in RECORDS:
        for label in record["labels"] or ["(none)"]:
            expected[str(bool(hits("red")(record))).lower(), label] += hits("owl")(record)
    rows = store.trend("owl", ["has('red')", "labels"])
    assert rows.columns[:3] == ["pattern", "bucket", "bucket_2"]
    assert {(first, second): tf for first, second, tf in rows["bucket", "bucket_2", "tf"].rows()} == expected
    with pytest.raises(UsageError, match="once or twice"):
        store.trend("owl", ["size", "labels", "id"])


def test_a_window_is_over_the_slice_and_not_the_page(store):
    assert store.search("hen", limit=1, show="count(*) OVER () AS n")["n"].to_list() == [len(RECORDS)]
    assert store.search("absent", show="size").columns[-1] == "size"


def test_a_run_takes_content_conditions(inputs, store, tmp_path):
    condition = "has('fox*') AND NOT has('red fox') AND text LIKE '%😡%' AND coalesce(language, '') <> 'ja'"
    chosen = termchurn.run(inputs, store=tmp_path, where=condition)
    ids = "SELECT id FROM documents ORDER BY doc_id"
    assert chosen.sql(ids).rows() == store.where(condition).sql(ids).rows() != []
    assert not (tmp_path / "slices").exists()
    assert matching(chosen.snapshot(), "has('fox*') AND length(text) > 0").size == len(chosen.sql(ids))


def test_a_run_stems_its_condition_in_the_language_that_it_recognises(tmp_path):
    texts = [PROSE["de"], "Die Häuser sind noch nicht verkauft, und wir wissen nicht, ob sie es werden."] * 40
    assert termchurn.run(termchurn.documents(texts), store=tmp_path, where="has('~haus')").snapshot().documents == 40


def test_a_lean_store_answers_what_needs_no_text(inputs, store, tmp_path):
    lean = termchurn.run(inputs, store=tmp_path, lean=True)
    for condition in ("tf('fox*') > 1", "has('owl') AND id IN (SELECT text FROM (SELECT id AS text FROM documents))"):
        assert matching(lean.snapshot(), condition).tolist() == matching(store.snapshot(), condition).tolist() != []
    for condition in ("text LIKE '%a%'", "language = 'en'"):
        with pytest.raises(UsageError, match="--lean"):
            lean.where(condition).snapshot()


def test_languages_are_detected_once(tmp_path, monkeypatch):
    store = termchurn.run(termchurn.documents(list(PROSE.values())), store=tmp_path)
    assert store.search("parcel|paket|colis|החבילה|ok", show="language")["language"].to_list() == list(PROSE)
    monkeypatch.setattr(content, "detected_languages", None)
    assert matching(termchurn.Store(tmp_path).snapshot(), "language = 'de' OR language IS NULL").tolist() == [1, 4]


def test_a_field_wins_over_text_and_language(tmp_path):
    frame = pl.DataFrame({"body": ["red fox", "owl"], "text": ["a", "b"], "language": ["Rust", "Go"]})
    store = termchurn.run(frame, store=tmp_path, text_field="body")
    assert matching(store.snapshot(), "text = 'b' AND language = 'Go'").tolist() == [1]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("has(id)", "pattern in single quotes"),
        ("has('a', true)", "pattern in single quotes"),
        ("has('a', loud := true)", "pattern in single quotes"),
        ("has('/(/')", "regular expression"),
        ("tf('fox')", "not true or false"),
        ("has('fox') AND txet = 'a'", "no field 'txet'"),
        ("true FROM fields", "more than an expression"),
        ("true; SELECT 1", "more than an expression"),
        ("true, false", "more than one"),
        ("true LIMIT 1", "more than one"),
        ("size" + " + 1" * 900 + " > 0", "too deeply|depth"),
    ],
    ids=lambda value: value[:25],
)
def test_a_wrong_expression_is_explained(store, condition, message):
    with pytest.raises(UsageError, match=message):
        store.where(condition).snapshot()


def test_a_confined_condition_has_the_content_but_no_files(store):
    assert store.where("has('owl') AND text LIKE '%😡%'", confined=True).snapshot().documents == sum(
        "owl" in record["text"] and "😡" in record["text"] for record in RECORDS
    )
    with pytest.raises(UsageError):
        store.where(f"has('owl') AND id NOT IN (SELECT id FROM read_json('{ADDRESSES}'))", confined=True).snapshot()


def test_known_values_of_the_addresses(demo_store):
    sizes = {"tf('tariff*') >= 5": 30, "has('tariff*') AND NOT has('free trade')": 83, "text LIKE '%Panama%'": 43}
    assert {condition: demo_store.where(condition).snapshot().documents for condition in sizes} == sizes
    assert demo_store.trend("tariff*", "year // 50 * 50")["tf"].to_list()[1:] == [77, 175, 207, 10, 6]
