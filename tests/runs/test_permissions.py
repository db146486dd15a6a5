"""What is made from a corpus is no more readable than the corpus."""

import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest
from running import write_jsonl

import termchurn
from termchurn.cache import cache_folder
from termchurn.permissions import EVERYONE, OWNER, Audience, audience_of, restrict

RECORDS = [{"n": number, "text": f"the red kite {number}"} for number in range(4)]


@pytest.fixture
def public():
    """A folder that everyone can reach, which pytest's own are not."""
    folder, umask = Path(tempfile.mkdtemp(dir="/tmp")), os.umask(0o022)
    folder.chmod(0o755)
    yield folder
    os.umask(umask)
    shutil.rmtree(folder)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def open_to(bits, folder):
    return [path for path in [folder, *folder.rglob("*")] if mode(path) & bits]


@pytest.mark.parametrize(
    ("folder_mode", "file_mode", "expected"),
    [
        (0o755, 0o644, "everyone"),
        (0o711, 0o644, "everyone"),
        (0o750, 0o644, "group"),
        (0o755, 0o640, "group"),
        (0o700, 0o644, "owner"),
        (0o744, 0o644, "owner"),
        (0o755, 0o604, "owner"),
    ],
)
def test_the_folders_on_the_way_count_and_links_are_followed(public, folder_mode, file_mode, expected):
    (inner := public / "outer" / "inner").mkdir(parents=True)
    (file := inner / "file").touch()
    (public / "link").symlink_to(file)
    (public / "shortcut").symlink_to(inner)
    (public / "open").touch()
    file.chmod(file_mode)
    inner.parent.chmod(folder_mode)
    audience = {"everyone": EVERYONE, "group": Audience(group=file.stat().st_gid), "owner": OWNER}[expected]
    for path in (file, public / "link", public / "shortcut" / "file"):
        assert audience_of([public / "open", path]) == audience


def test_one_group_is_not_taken_for_another(public):
    (file := public / "file").touch(0o640)
    own = Audience(group=file.stat().st_gid)
    restrict(file, own)
    assert mode(file) == 0o640
    assert own & Audience(group=own.group + 1) == OWNER
    restrict(file, Audience(group=own.group + 1))
    assert mode(file) == 0o600


def test_a_store_and_its_exports_follow_the_least_readable_input_and_never_open_again(public):
    store, corpus = public / "store", write_jsonl(public / "a.jsonl", RECORDS)
    found = termchurn.run(corpus, store=store, workers=1)
    assert (mode(store), mode(store / "current.duckdb"), mode(store / "work")) == (0o755, 0o644, 0o700)
    assert mode(found.export("words", public / "words.csv")) == 0o644

    (private := write_jsonl(public / "b.jsonl", RECORDS[:2])).chmod(0o640)
    termchurn.run([corpus, private], store=store, workers=1)
    assert (mode(store), mode(store / "current.duckdb"), open_to(0o007, store)) == (0o750, 0o640, [])

    private.chmod(0o600)
    termchurn.run([corpus, private], store=store, workers=1)
    found.top(where="n < 2")
    assert open_to(0o077, store) == []
    assert mode(found.export("words", public / "words.csv")) == 0o600

    termchurn.run(corpus, store=store, workers=1)
    assert mode(store) == 0o700


def test_a_store_that_starts_with_no_file_is_private(public):
    termchurn.run(termchurn.documents(["one text", "another"]), store=public / "store", workers=1)
    assert open_to(0o077, public / "store") == []


def test_the_cache_is_closed_unless_it_is_everyones_folder(public, monkeypatch):
    monkeypatch.setenv("TERMCHURN_CACHE", str(public))
    assert mode(cache_folder()) == 0o700
    public.chmod(0o1777)
    assert mode(cache_folder()) == 0o1777
