"""Stores that released versions wrote open whole, and those of later versions are refused."""

import json
import shutil

import duckdb
import pytest
from compatibility import answers, sample
from running import cli

import termchurn
from termchurn.folder import FORMAT_VERSION, MARKER

FORMATS = sorted(int(path.name.split(".")[0].removeprefix("format-")) for path in sample.HERE.glob("format-*.tar.xz"))
# These differ between two builds of the sample.
OF_ONE_BUILD = {"run_id", "started_at", "finished_at", "format_version", "version", "settings", "path", "reason"}
# By df, keyness and diff give a share of the documents in place of these.
REPLACED = {"other_per_million", "per_million", "old_per_million", "new_per_million"}


def recorded(version, way):
    lines = (sample.HERE / f"format-{version}.answers.jsonl").read_text(encoding="utf-8").splitlines()
    return {question: answer for its_way, question, answer in map(json.loads, lines) if its_way == way}


def differences(then, now, where="", ignored=()):
    """Where `now` lacks or alters something that `then` has. It may have more fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name, value in then.items():
            if name not in now and name not in REPLACED:
                yield f"{where} {name} is gone"
            elif name in now and name not in ignored:
                yield from differences(value, now[name], f"{where} {name}", ignored)
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for place, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{where}[{place}]", ignored)
    elif now != (pytest.approx(then, abs=1e-9) if isinstance(then, float) else then):
        yield f"{where} was {then!r}, and is {now!r}"


def test_every_format_has_a_sample():
    assert list(range(1, FORMAT_VERSION + 1)) == FORMATS


@pytest.mark.parametrize("version", FORMATS)
def test_an_old_store_gives_the_answers_that_it_gave(version, tmp_path):
    store = sample.unpack(version, tmp_path)
    assert list(differences(recorded(version, "python"), dict(answers.python_answers(store)))) == []
    assert list(differences(recorded(version, "tables"), dict(answers.table_answers(store)))) == []


@pytest.mark.slow
def test_commands_and_routes_give_the_answers_that_they_gave(tmp_path):
    store = sample.unpack(1, tmp_path)
    assert list(differences(recorded(1, "commands"), dict(answers.command_answers(store)))) == []
    with answers.dashboard_of(store) as url:
        assert list(differences(recorded(1, "http"), dict(answers.http_answers(store, url)))) == []


@pytest.mark.parametrize("version", FORMATS)
def test_the_same_corpus_counted_today_gives_the_same_answers(version, new_store):
    now = dict(answers.python_answers(new_store))
    assert list(differences(recorded(version, "python"), now, ignored=OF_ONE_BUILD)) == []


@pytest.mark.parametrize("version", FORMATS)
def test_a_new_run_joins_its_history(version, tmp_path):
    old_store = sample.unpack(version, tmp_path)
    termchurn.run(termchurn.documents(["osprey"] * 9), store=old_store.path)
    assert old_store.runs()["documents"].to_list() == [9, 18, 11]
    assert old_store.diff()["ngram"][0] == "osprey"
    assert len(termchurn.Store(old_store.path, run=old_store.runs()["run_id"][2]).search("red kite")) == 6


@pytest.mark.parametrize("version", FORMATS)
def test_its_groups_divide_a_trend_and_are_counted_in_a_slice(version, tmp_path):
    store = sample.unpack(version, tmp_path)
    stored = store.sql("SELECT group_name, tf FROM group_ngrams WHERE ngram = 'red kite' ORDER BY ALL").rows()
    assert [row for row in store.trend("red kite", "group_name")["bucket", "tf"].rows() if row[1]] == stored
    kept = store.where("group_name <> 'west'").sql("SELECT group_name, tf FROM group_ngrams WHERE ngram = 'red kite'")
    assert sorted(kept.rows()) == [row for row in stored if row[0] != "west"] != []


@pytest.mark.parametrize("version", FORMATS)
def test_the_database_alone_gives_groups_and_repeats(version, tmp_path):
    store = sample.unpack(version, tmp_path)
    groups, passages = store.fields("group_name"), store.repeats()["text"]
    shutil.rmtree(store.path / "shards")
    alone = termchurn.Store(store.path)
    assert len(groups) == 3 and alone.fields("group_name").equals(groups)
    assert alone.repeats().select("text", "wording").rows() == [(text, None) for text in passages]


def test_a_newer_format_is_refused_and_left_alone(tmp_path):
    store = sample.unpack(FORMATS[-1], tmp_path).path
    with duckdb.connect(store / "current.duckdb") as connection:
        connection.execute("UPDATE run SET format_version = ?", [FORMAT_VERSION + 1])
    assert "Upgrade termchurn" in cli("top", "--store", store, status=2).stderr

    (store / MARKER).write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    before = sorted(store.rglob("*"))
    assert "Upgrade termchurn" in cli("run", "-", "--store", store, input="new text", status=2).stderr
    assert sorted(store.rglob("*")) == before


def test_a_query_is_read_by_the_token_rules_of_its_run(tmp_path, new_store):
    typed = "ﬁnancial late.Support"
    assert sample.unpack(1, tmp_path).entropy(typed)["word"].to_list() == ["ﬁnancial", "late.support"]
    assert new_store.entropy(typed)["word"].to_list() == ["financial", "late", "support"]
    with pytest.raises(termchurn.UsageError, match="no setting 'token_rules'"):
        termchurn.run(["a b"], store=tmp_path / "new", token_rules=1)
