import fcntl
import json
import zipfile
from collections import Counter

import auditing_reference as reference
import duckdb
import pytest
from compatibility import sample
from running import write_jsonl
from tokens.tiny_models import write_models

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
    reasons |= {rest[at]: "duplicate" for at in reference.dropped([documents[number] for number in rest], 0.7)}
    rest = [number for number in documents if number not in reasons]
    sentences = [list(map(words_of, kin.records[number]["text"].split("\n"))) for number in rest]
    left = dict(zip(rest, reference.without_repeats(sentences, 9, 3), strict=True))
    reasons |= {at: "repeats" if words else "emptied" for at, words in left.items() if words != documents[at]}
    assert set(reasons.values()) == {"where", "overlap", "duplicate", "repeats", "emptied"}

    options = {"drop_duplicates": True, "similarity": 0.7, "drop_repeats": 3, "length": 9, "where": "third < 2"}
    options["drop_overlap"] = write_jsonl(tmp_path / "test.jsonl", [{"text": " ".join(words)} for words in test_set])
    removed = clean(kin.store, tmp_path / "out", workers=2, **options)

    # A document that stays in the place of others is not emptied, unless those are copies, which go the same way.
    for number in set(removed["kept_doc_id"].drop_nulls()) & {at for at in left if not left[at]}:
        left[number] = documents[number]
        del reasons[number]
    emptied = [documents[at] for at in left if not left[at]]
    reasons |= {at: "emptied" for at in reasons if reasons[at] == "duplicate" and documents[at] in emptied}
    assert removed.select("id", "reason", "tokens").rows() == [
        (str(at), reasons[at], len(documents[at]) - len(left.get(at, []))) for at in sorted(reasons)
    ]
    for row in removed.iter_rows(named=True):
        words, passage = documents[row["doc_id"]], words_of(row["passage"] or "")
        if row["reason"] == "duplicate":
            assert left[int(row["kept_id"])]
            assert row["similarity"] == reference.jaccard(words, documents[row["kept_doc_id"]]) >= 0.7
        elif row["reason"] == "overlap":
            item = test_set[int(row["item_id"].rpartition(":")[2]) - 1]
            assert len(passage) == reference.overlap(item, [words], 9)[1]
            assert tuple(passage) in reference.windows(words, len(passage))
        elif row["reason"] == "repeats":
            assert Counter(passage) + Counter(left[row["doc_id"]]) == Counter(words)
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
    dropped = reference.dropped(kin.documents, 0.8)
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
    for out, message in [
        (raw, "not empty"),
        (raw / "a.jsonl", "Not a directory"),
        (tmp_path / "out", "where the removals"),
    ]:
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
    with pytest.raises(UsageError, match="--prefer applies only with --drop-duplicates"):
        clean(kin.store, tmp_path / "out", drop_repeats=2, prefer="third")


def test_a_condition_on_the_content_chooses_what_stays(kin, tmp_path, set_bounds):
    set_bounds(piece_bytes=20_000)
    clean(kin.store, tmp_path / "out", where=["tf('w3') > 1 AND NOT has('w4')", "text LIKE '%W5%'"])
    pairs = zip(kin.records, kin.documents, strict=True)
    expected = [each for each, words in pairs if words.count("w3") > 1 and "w4" not in words and "W5" in each["text"]]
    assert expected and records_in(*(tmp_path / "out" / name for name in FILES)) == expected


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


def test_a_file_that_reads_back_wrong_is_not_published(kin, tmp_path, monkeypatch, set_bounds):
    set_bounds(piece_bytes=20_000)
    monkeypatch.setattr("termchurn.writers.tracing.Traced.without", lambda traced, is_cut: traced.original[3:])
    with pytest.raises(termchurn.TermchurnError, match=r"first\.jsonl, line \d+, did not read back"):
        clean(kin.store, tmp_path / "out", drop_repeats=3, length=9)
    assert not list(tmp_path.iterdir())


def test_it_removes_what_a_killed_one_left_but_not_what_another_is_writing(small, tmp_path):
    for name in ("dead", "alive"):
        (tmp_path / f".out.unfinished-{name}" / "folder").mkdir(parents=True)
    with (tmp_path / ".out.unfinished-alive" / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        clean(small[1], tmp_path / "out")
    assert [path.name for path in tmp_path.glob(".*")] == [".out.unfinished-alive"]


def test_the_copy_is_as_private_as_its_inputs(small, tmp_path):
    (small[0] / "a.jsonl").chmod(0o600)
    clean(small[1], tmp_path / "out")
    assert not [path for path in tmp_path.rglob("*") if path.stat().st_mode & 0o077]


DIFFERENT = [
    ("x = a + b", "x = a - b"),
    ("y = c * d", "y = c / d"),
    ("if p == q", "if p != q"),
    ("Balance is -500", "Balance is 500"),
    ("a dose of .5 mg", "a dose of 5 mg"),
    ("great 😍", "great 🤮"),
    ("fine :)", "fine :("),
    ("m &lt; n", "m &gt; n"),
    ("Read it at https://example.org/a/b/c/d/e/f/g/h/i/1", "Read it at https://example.org/a/b/c/d/e/f/g/h/i/2"),
    ("Write to ann@example.org", "Write to bob@example.org"),
]
SAME = [
    ("Hello, world - again!", "hello  “WORLD” (again)"),
    ("see https://example.org/a", "See https://example.org/a."),
    ("s &lt; t&nbsp;❤️", "s < t ❤"),
    ("it is −5", "It is -5."),
]


@pytest.mark.parametrize("lean", [False, True])
def test_signs_and_links_count_for_removal(tmp_path, lean):
    texts = [text for pair in DIFFERENT + SAME for text in pair]
    source = write_jsonl(tmp_path / "in.jsonl", [{"id": text, "text": text} for text in texts])
    store = termchurn.run(source, store=tmp_path / "store", lean=lean, workers=1)
    removed = clean(store, tmp_path / "out", drop_duplicates=True)
    assert removed.select("kept_id", "id", "similarity").rows() == [(*pair, 1) for pair in SAME]
    rows = store.duplicates(limit=0)
    assert len(rows) == len(texts) and rows.filter(~rows["keep"])["id"].to_list() == removed["id"].to_list()


FOOTER = "Sign up for our newsletter today. You can leave the list at any time you like, at https://example.org/leave."
NOTICE = "this note by Dr. J. Lee has thirteen words and more that stand in one sentence"
# Its words are too few to be a repeat.
WRAPPED = (
    "Telecommunications manufacturers underperformed\nsemiconductor conglomerates notwithstanding\n"
    "extraordinary intergovernmental subsidies,"
)
# No line starts with a small letter.
AMOUNTS = "Telecommunications manufacturers underperformed\n28 companies notwithstanding intergovernmental aid of\n"
# The first line is narrow, or the text is too short to show that it is wrapped.
NARROW_STARTS = [
    "Business loans of the major\nU.S. banks, notwithstanding intergovernmental subsidies\nfor",
    "The Commodity Corporation\n(CCC) underestimated intergovernmental subsidies for\nMrs.",
    "The Bundesbank has revised\nits estimate for",
]
TITLE = "Telecommunications Manufacturers Underperform"
# What must go stands between guillemets.
ARTICLES = [
    *(f"Prices rose, {who} said. «{FOOTER}»" for who in ("the baker", "police", "forecasters", "we")),
    *(f"It is over, {who}\nadded.\n«{FOOTER}»" for who in ("Ann", "Bob", "Eve")),
    *(f"«{FOOTER}» The mayor {did}." for did in ("left", "stayed", "spoke")),
    *(f"«{FOOTER}» Our team\n{did}." for did in ("won", "lost", "drew")),
    *(f"{who} met Mr. Smith. «{FOOTER}»" for who in ("Ann", "Bob", "Eve")),
    *(f"I told {who} «{NOTICE}» {who}" for who in ("Ann", "Bob", "Eve")),
    *(f"{WRAPPED} {who} of the\nReserve Board said.\n«{FOOTER}»" for who in ("Ann", "Bob", "Eve")),
    *(f"{AMOUNTS}Luxembourg's, {who} of the Federal Reserve\nBoard said.\n«{FOOTER}»" for who in ("Ann", "Bob", "Eve")),
    *(f"«{FOOTER}»\nOur team, a subsidiary of\n{who}, knows.\n\n{WRAPPED} {who}." for who in ("Acme", "Bell", "Corn")),
    *(f"«{FOOTER}»\n{start} {who} as well.\n" for start in NARROW_STARTS for who in ("Ann", "Bob", "Eve")),
    *(f"«{FOOTER}\nHome News Sport Weather Travel»\n{who}: {TITLE}\nIt rained." for who in ("Ann", "Bob", "Eve")),
    f"«{FOOTER}» 😍",
    f"https://example.org/mine «{FOOTER}»",
    "«Sign up for our newsletter today.» " + FOOTER.partition(". ")[2].replace("/leave", "/leave?me=7"),
]


@pytest.mark.parametrize("lean", [False, True])
def test_a_cut_takes_no_word_or_sign_of_the_authors(tmp_path, lean):
    parts = [text.replace("»", "«").split("«") for text in ARTICLES]
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": "".join(each)} for each in parts])
    store = termchurn.run(source, store=tmp_path / "store", lean=lean, workers=1)
    test_set = termchurn.documents(["prices rose police"])
    options = {"drop_repeats": 3, "drop_overlap": test_set, "overlap_length": 3, "repeats_length": 13, "length": 50}
    removed = clean(store, tmp_path / "out", **options)
    assert removed["passage"].to_list() == [parts[0][1], "prices rose police", *(each[1] for each in parts[2:])]
    written = [record["text"] for record in records_in(tmp_path / "out" / "in.jsonl")]
    assert written == ["".join(each[::2]) for each in [parts[0], *parts[2:]]]


def test_what_a_run_skipped_is_not_called_unreadable(tmp_path):
    (raw := tmp_path / "raw").mkdir()
    (raw / "a.txt").write_text("red fox")
    (raw / "b.png").write_bytes(b"\x89PNG")
    with zipfile.ZipFile(raw / "c.zip", "w") as archive:
        archive.write(raw / "a.txt", "a.txt")
    removed = clean(termchurn.run(raw, store=tmp_path / "store", workers=1), tmp_path / "out", drop_duplicates=True)
    assert removed["reason"].to_list() == ["skipped"] * 2
    assert records_in(tmp_path / "out.removed.jsonl") == removed.to_dicts()


def test_a_models_tokens_between_blocks_are_not_counted_as_cut(tmp_path):
    write_models(tmp_path)
    texts = [f"<p>{who}</p><ul><li>red fox</li><li>the fox</li><li>the red fox</li></ul>" for who in "abc"]
    options = {"markup": "html", "tokenizer": f"hf:{tmp_path / 'bytes.json'}", "workers": 1}
    source = write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    store = termchurn.run(source, store=tmp_path / "store", **options)
    removed = clean(store, tmp_path / "out", drop_repeats=3, length=5)
    left = termchurn.run(tmp_path / "out", store=tmp_path / "left", **options)
    before, after = (each.sql("SELECT sum(tokens) FROM documents").item() for each in (store, left))
    assert removed["tokens"].sum() == before - after == 21
