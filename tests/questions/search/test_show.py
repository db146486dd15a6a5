import gzip
import json

from running import ADDRESSES


def test_a_document_is_shown_as_it_was_written(demo_store):
    with gzip.open(ADDRESSES) as lines:
        first = json.loads(next(lines))
    assert demo_store.show(first["id"])["text"].item() == first["text"]
