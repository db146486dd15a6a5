"""Writes the sample store of one format again, and its answers. The Python that runs it decides the format.

PYTHONPATH=tests python tests/compatibility/record.py

A released format is written only by its release, which for format 2 is 742a07a.
"""

import json
import shutil
import tarfile
from pathlib import Path

from compatibility import answers, sample

# The store holds its inputs' paths, so these are the same wherever it is written.
FOLDER = Path("/tmp/termchurn-sample")


def record_store(store):
    version = store.info()["format_version"].item()
    # Before any question, which may leave a cache in the store.
    with tarfile.open(sample.archive_of(version), "w:xz") as archive:
        archive.add(store.path, "store")
    given = {"python": dict(answers.python_answers(store)), "tables": dict(answers.table_answers(store))}
    # Commands and routes read a store as Python does, so one format is enough to pin them.
    if version == 1:
        with answers.dashboard_of(store) as url:
            given |= {"commands": dict(answers.command_answers(store)), "http": dict(answers.http_answers(store, url))}
    with (sample.HERE / f"format-{version}.answers.jsonl").open("w", encoding="utf-8") as file:
        for way, pairs in given.items():
            file.writelines(json.dumps([way, *pair], ensure_ascii=False) + "\n" for pair in pairs.items())


if __name__ == "__main__":
    FOLDER.mkdir()
    try:
        record_store(sample.build(FOLDER))
    finally:
        shutil.rmtree(FOLDER)
