import json

import duckdb
import pytest
from audit import reference
from compatibility import sample
from running import write_jsonl

import termchurn
from termchurn.errors import UsageError
from termchurn.settings import Settings
from termchurn.tokens import segments

FILES = ["first.jsonl", "later/second.jsonl"]


def clean(store, out=None, **options):
    return store.ask("clean", out, **options).value


def records_in(*paths):
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def words_of(text):
    return [word for segment in segments(text, Settings()) for word in segment]


def test_every_step_equals_plain_python(kin, tmp_path, set_bounds):
    set_bounds(piece_bytes=20_000, block_bytes=4096, arena_bytes=100_000, sort_rows=60)
    test_set, documents = [kin.documents[7], kin.documents[40][:9]], dict(enumerate(kin.documents))
    reasons = {number: "where" for number in documents if number % 3 == 2}
    for words in test_set:
        reasons = dict.fromkeys(reference.overlap(words, kin.documents, 9)[2], "overlap") | reasons
    rest = [number for number in documents if number not in reasons]
    clusters = reference.clusters([documents[number] for number in rest], 0.7)
    kept_for = {rest[at]: str(rest[cluster[0]]) for cluster in clusters for at in cluster[1:]}
    reasons |= dict.fromkeys(kept_for, "duplicate")
    rest = [number for number in documents if number not in reasons]
    left = dict(zip(rest, reference.without_repeats([documents[number] for number in rest], 9, 3), strict=True))
    reasons |= {at: "repeats" if words else "emptied" for at, words in left.items() if words != documents[at]}
    assert set(reasons.values()) == {"where", "overlap", "duplicate", "repeats", "emptied"}

    options = {"drop_duplicates": True, "similarity": 0.7, "drop_repeats": 3, "length": 9, "where": "third < 2"}
    options["drop_overlap"] = write_jsonl(tmp_path / "test.jsonl", [{"text": " ".join(words)} for words in test_set])
    removed = clean(kin.store, tmp_path / "out", workers=2, **options)

    assert removed.select("id", "reason", "tokens", "kept_id").rows() == [
        (str(at), reasons[at], len(documents[at]) - len(left.get(at, [])), kept_for.get(at)) for at in sorted(reasons)
    ]
    assert records_in(tmp_path / "out.removed.jsonl") == removed.to_dicts()
    written = records_in(*(tmp_path / "out" / name for name in FILES))
    assert [(record["id"], words_of(record["text"])) for record in written] == [
        each for each in left.items() if each[1]
    ]
    assert all(record == kin.records[record["id"]] for record in written if record["id"] not in reasons)
    assert clean(kin.store, dry_run=True, **options).equals(removed)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "out.removed.jsonl", "test.jsonl"]


def test_a_lean_store_is_cleaned_into_an_empty_folder(kin, tmp_path, set_bounds):
    set_bounds(piece_bytes=20_000)
    (tmp_path / "out").mkdir()
    clean(kin.lean, tmp_path / "out", drop_duplicates=True)
    dropped = {number for cluster in reference.clusters(kin.documents, 0.8) for number in cluster[1:]}
    written = records_in(*(tmp_path / "out" / name for name in FILES))
    assert written == [record for record in kin.records if record["id"] not in dropped]


@pytest.fixture(scope="module")
def small(own_environment, tmp_path_factory):
    """A run on a slice, of files with a record that has no token and one that is broken."""
    folder = tmp_path_factory.mktemp("small")
    (folder / "raw").mkdir()
    lines = ['{"text": "one two", "n": 1}', '{"text": "!", "n": 1}', "{broken", '{"text": "three four", "n": 2}']
    (folder / "raw" / "a.jsonl").write_text("\n".join(lines))
    (folder / "raw" / "b.json").write_text('[{"text":"five","n":2},7,{"text":"six","n":1},{"text":"ten","n":1}]')
    store = termchurn.run(folder / "raw", store=folder / "store", on_error="skip", where="n = 1", workers=1)
    return folder / "raw", store


def test_a_run_on_a_slice_gives_that_slice(small, tmp_path):
    clean(small[1], tmp_path / "out", drop_overlap=termchurn.documents(["ten"]), length=1)
    assert (tmp_path / "out" / "a.jsonl").read_text() == '{"text": "one two", "n": 1}\n'
    assert (tmp_path / "out" / "b.json.jsonl").read_text() == '{"text":"six","n":1}\n'
    listed = sorted((row["line"], row["reason"]) for row in records_in(tmp_path / "out.removed.jsonl"))
    assert listed == [(1, "overlap"), (1, "unreadable"), (1, "where"), (2, "where"), (3, "unreadable"), (4, "where")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"n": 2', '"n": 3', "has changed"), ("two", "twenty", "has changed"), (None, None, "has gone")],
)
def test_a_changed_source_is_refused(small, tmp_path, old, new, message):
    source = small[0] / "a.jsonl"
    text = source.read_text()
    source.write_text(text.replace(old, new)) if old else source.unlink()
    try:
        with pytest.raises(UsageError, match=rf"a\.jsonl {message}"):
            clean(small[1], tmp_path / "out")
    finally:
        source.write_text(text)
    assert not list(tmp_path.iterdir())


def test_it_writes_over_nothing(small, tmp_path):
    raw, store = small
    (tmp_path / "out.removed.jsonl").write_text("mine")
    for out, message in [(raw, "not empty"), (raw / "a.jsonl", "Not a directory"), (tmp_path / "out", "in the way")]:
        with pytest.raises(UsageError, match=message):
            clean(store, out)
    assert (tmp_path / "out.removed.jsonl").read_text() == "mine"


def test_a_failure_leaves_nothing(small, tmp_path, monkeypatch):
    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("termchurn.writers.write_json_records", fill_the_disk)
    with pytest.raises(termchurn.TermchurnError, match="No space left"):
        clean(small[1], tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_it_asks_what_should_go_and_where_to(kin, tmp_path):
    with pytest.raises(UsageError, match="--drop-duplicates"):
        clean(kin.store, tmp_path / "out")
    with pytest.raises(UsageError, match="--out"):
        clean(kin.store, drop_duplicates=True)


def test_a_store_of_format_1_is_audited_and_cleaned(tmp_path):
    store, raw = sample.unpack(1, tmp_path), tmp_path / "raw"
    raw.mkdir()
    records = [{"id": id, "bank": bank, "text": text} for id, (bank, text) in enumerate(sample.FIRST + sample.SECOND)]
    for name, own in (("first", records[:11]), ("second", records[11:])):
        (raw / f"{name}.jsonl").write_text("\n".join([*map(json.dumps, own), "{broken\n"]))
    for database in store.path.rglob("*.duckdb"):
        with duckdb.connect(database) as connection:
            connection.execute("UPDATE source_files SET path = ? || '/' || parse_filename(path)", [str(raw)])

    assert store.overlap(termchurn.documents([sample.FOOTER]), length=5)["documents"].item() == 6
    assert store.repeats()["wording"].is_null().all()
    clean(store, tmp_path / "out", drop_duplicates=True, drop_repeats=6, length=8)
    assert records_in(tmp_path / "out" / "first.jsonl")[0]["text"] == "The red kite flies over field 0. "
    assert records_in(tmp_path / "out" / "second.jsonl") == [records[11], records[17]]

    (raw / "second.jsonl").write_text((raw / "second.jsonl").read_text().replace("river", "creek"))
    with pytest.raises(UsageError, match="has changed"):
        clean(store, tmp_path / "again", drop_duplicates=True)
    assert not list(tmp_path.glob("*again*"))


def test_twins_on_one_line_are_told_apart_by_a_runs_own_condition(tmp_path):
    twins = [{"id": name, "party": name, "text": "red fox"} for name in "AB"]
    (tmp_path / "in.json").write_text(json.dumps(twins))
    store = termchurn.run(tmp_path / "in.json", store=tmp_path / "store", where="party = 'B'")
    assert store.ask("clean", tmp_path / "out").notes[0] == "Left out: 1 outside the run's --where."
    assert records_in(tmp_path / "out" / "in.json.jsonl") == twins[1:]
