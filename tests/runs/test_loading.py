"""The ranks' files are loaded while they count, and are deleted as they are read."""

import pytest
from counting_check import assert_store_is_right
from running import ADDRESSES, query

import termchurn
from termchurn import runner
from termchurn.pipeline import stages
from termchurn.settings import Settings


@pytest.mark.parametrize("memory", [None, "1GB"])
def test_the_model_stage_can_be_tried_again(corpus, documents, store, set_bounds, monkeypatch, memory):
    set_bounds(output_file_bytes=500, batch_rows=50)
    build, failures = stages.build, [OSError("the disk was away")]

    def fail_once(*arguments):
        build(*arguments)
        if failures:
            raise failures.pop()

    def retrying(stage, run):
        try:
            runner.perform(stage, run)
        except termchurn.TransientError:
            runner.perform(stage, run)

    monkeypatch.setattr(stages, "build", fail_once)
    runner.execute([str(corpus)], Settings.from_keywords(store=store, stoplist="none", memory=memory), perform=retrying)
    assert not failures
    assert_store_is_right(store, documents, {})


def test_phrases_lie_in_the_order_of_their_ranks(store):
    termchurn.run(ADDRESSES, store=store, lean=True, workers=2)
    assert query(store, "SELECT count(*) > 5000, bool_and(rank = rowid + 1) FROM phrases") == [(True, True)]
