"""Records a new format's sample store and answers. Run it with the release's Python, once: it replaces no file.

PYTHONPATH=tests python tests/compatibility/record.py
"""

import json
import tarfile
import tempfile
from pathlib import Path

from compatibility import answers, sample


def record_store(store, url):
    version = store.info()["format_version"].item()
    # Before any question, which may leave a cache in the store.
    with tarfile.open(sample.archive_of(version), "x:xz") as archive:
        archive.add(store.path, "store")
    given = {"python": dict(answers.python_answers(store)), "tables": dict(answers.table_answers(store))}
    # Commands and routes read a store as Python does, so one format is enough to pin them.
    if version == 1:
        given |= {"commands": dict(answers.command_answers(store)), "http": dict(answers.http_answers(store, url))}
    with (sample.HERE / f"format-{version}.answers.jsonl").open("x", encoding="utf-8") as file:
        for way, pairs in given.items():
            file.writelines(json.dumps([way, *pair], ensure_ascii=False) + "\n" for pair in pairs.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        store = sample.build(Path(folder))
        with answers.dashboard_of(store) as url:
            record_store(store, url)
