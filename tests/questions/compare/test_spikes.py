"""`spikes`, and its threshold."""

import itertools
import math
import random

import numpy as np
import pytest
from running import write_jsonl

import termchurn
from termchurn import UsageError
from termchurn.questions.compare.significance import critical_counts

TESTED = {1: 50_000, 2: 9000, 5: 800, 9: 300, 30: 40, 120: 5, 440: 1}


def chance_of_at_least(count, total, size, span):
    ways = sum(math.comb(size, each) * math.comb(span - size, total - each) for each in range(count, total + 1))
    return ways / math.comb(span, total)


@pytest.mark.parametrize("false_alarms", [0.05, 0.001])
def test_the_threshold_spends_the_false_alarms_and_no_more(false_alarms):
    critical = critical_counts(TESTED, 50, 450, false_alarms)
    chances = {total: chance_of_at_least(least, total, 50, 450) for total, least in critical.items()}
    assert false_alarms / 10 < sum(TESTED[total] * chance for total, chance in chances.items()) <= false_alarms
    assert not {1, 2} & critical.keys()
    # One threshold serves all: no outcome that is left out is less likely than one that is let in.
    assert all(
        chance_of_at_least(least - 1, total, 50, 450) > max(chances.values()) for total, least in critical.items()
    )


def test_quiet_periods_alarm_no_more_often_than_allowed():
    chance = np.random.default_rng(0)
    critical = critical_counts(TESTED, 50, 450, 0.2)
    highest = {total: chance.hypergeometric(50, 400, total, (2000, TESTED[total])).max(1) for total in critical}
    alarms = np.any([highest[total] >= least for total, least in critical.items()], axis=0)
    assert 0.02 < alarms.mean() <= 0.2


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Three full months after an empty one, and a fifth of a month in which two things have begun."""
    chance, folder = random.Random(3), tmp_path_factory.mktemp("spikes")
    words = ["".join(letters) for letters in itertools.product("bkmt", "aeio", "lnrs")]
    records = []
    for month, size in [(1, 100), (3, 500), (4, 500), (5, 500), (6, 100)]:
        for number in range(size):
            parts = [" ".join(chance.choices(words, k=12)), f"2024-{month:02}-01"]
            parts += ["payment gateway timeout"] * (month == 6 and number >= 88)
            parts += ["error 503"] * (month == 6 and number < 9) + ["error 404"] * (number % 50 == 20)
            parts += ["pasted log line"] * (300 * ((month, number) == (6, 50)))
            records.append({"id": f"{month}-{number}", "text": ". ".join(parts), "created": f"2024-{month:02}-01"})
    return termchurn.run(write_jsonl(folder / "a.jsonl", records), store=folder / "store", workers=1)


def test_what_has_begun_is_found_in_an_unfinished_period(store):
    reply = store.ask("spikes", by="created:month")
    assert reply.value.select("ngram", "period", "count", "expected").rows() == [
        ("payment gateway timeout", "2024-06", 12, 0),
        ("error 503", "2024-06", 9, 0),
    ]
    assert reply.value["examples"][0].to_list() == ["6-88", "6-89", "6-90"]
    assert reply.value["example_doc_ids"][0].to_list() == [1688, 1689, 1690]
    assert reply.value["log_likelihood"][0] == pytest.approx(2 * 12 * math.log(1700 / 100))
    assert reply.notes == ["The 100 document(s) of 2024-06, against the 1,600 of 2024-01 to 2024-05."]
    error = store.ask("spikes", by="created:month", fragments=True, false_alarms=0.5).value.filter(ngram="error")
    assert error.select("count", "baseline_count", "expected").rows() == [(11, 32, 2)]


def test_the_latest_period_is_not_after_today(tmp_path):
    records = [{"text": "refund", "created": "2024-05-01"}] * 50 + [{"text": "error", "created": "2024-06-01"}] * 20
    records.append({"text": "typo", "created": "2999-01-01"})
    store = termchurn.run(
        write_jsonl(tmp_path / "a.jsonl", records), store=tmp_path / "store", group_by="created:month"
    )
    periods = {
        "created:month": "2024-06",
        "created": "2024-06-01",
        "group_name": "2024-06",
        "created - 1:month": "2024-05",
    }
    for by, period in periods.items():
        assert store.spikes(by)["ngram", "period"].rows() == [("error", period)]
    assert store.ask("spikes", by="created:year", period="2999").beside["documents"] == 1


def test_it_says_when_the_cut_off_may_hide_a_spike(tmp_path):
    records = [{"text": "error" if day == 9 else "refund", "day": day} for day in range(10) for _ in range(10)]
    store = termchurn.run(write_jsonl(tmp_path / "a.jsonl", records), store=tmp_path / "store", min_count=20)
    reply = store.ask("spikes", by="day")
    assert reply.value.is_empty()
    assert "fewer than 20 times may be missed" in reply.notes[0]


def test_a_date_far_away_does_not_stop_it(tmp_path):
    days = {
        "0001-01-01": "old",
        "2024-01-01": "error",
        "2024-03-01": "refund",
        "2024-03-05": "error",
        "9999-12-31": "new",
    }
    records = [{"text": text, "day": day} for day, text in days.items() for _ in range(10)]
    store = termchurn.run(write_jsonl(tmp_path / "a.jsonl", records), store=tmp_path / "store")
    reply = store.ask("spikes", by="day:day", period="2024-03-05")
    assert reply.value.select("ngram", "count", "baseline_count").rows() == [("error", 10, 0)]
    assert "the 10 of 2024-02-26 to 2024-03-04" in reply.notes[0]


def test_a_quiet_period_has_no_rows(store):
    reply = store.ask("spikes", by="created:month", period="2024-05", baseline=2)
    assert (len(reply.value), reply.beside["baseline_documents"]) == (0, 1000)


@pytest.mark.parametrize(
    "options", [{"period": "2024-01"}, {"period": "2024-02"}, {"period": "2024-03", "baseline": 1}]
)
def test_it_says_when_there_is_nothing_to_compare(store, options):
    reply = store.ask("spikes", by="created:month", **options)
    assert reply.value.is_empty()
    assert "nothing to compare" in reply.notes[0]


def test_an_unknown_period_is_refused(store):
    with pytest.raises(UsageError, match="from 2024-01 to 2024-06"):
        store.ask("spikes", by="created:month", period="2024-6")
