"""The text and the fields of a store."""

import datetime
import shutil

import pytest
from running import cli, write_jsonl

import termchurn

DATE, TIME = datetime.date, datetime.datetime

# A field's values as they are written, and as `fields` has them.
COLUMNS = {
    "integer": (["12", -3, None], [12, -3, None]),
    "padded": (["007", "12", ""], ["007", "12", None]),
    "huge": (["1", "123456789012345678901234", None], ["1", "123456789012345678901234", None]),
    "real": ([1, "2.50", 1e-7], [1.0, 2.5, 1e-7]),
    "boolean": ([True, "FALSE", None], [True, False, None]),
    "mixed": ([1, "one", True], ["1", "one", "true"]),
    "date": (["2024-03-01", "2024/3/2", "26-FEB-1987"], [DATE(2024, 3, 1), DATE(2024, 3, 2), DATE(1987, 2, 26)]),
    "time": (
        ["2024-03-01T23:30:00-05:00", "2024-03-02", "Tue, 5 Mar 2024 09:11:00 +0100"],
        [TIME(2024, 3, 2, 4, 30), TIME(2024, 3, 2), TIME(2024, 3, 5, 8, 11)],
    ),
    "named zone": (
        ["Tue, 05 Mar 2024 10:00:00 EST", "2024-03-06 9:30 CEST", None],
        [TIME(2024, 3, 5, 15), TIME(2024, 3, 6, 7, 30), None],
    ),
    "day first": (["01/03/2024", "15/03/2024", None], [DATE(2024, 3, 1), DATE(2024, 3, 15), None]),
    "month first": (["01/03/2024", "3/15/2024 9:05 PM", None], [TIME(2024, 1, 3), TIME(2024, 3, 15, 21, 5), None]),
    "ambiguous": (["01/03/2024", "02/03/2024", None], ["01/03/2024", "02/03/2024", None]),
    "impossible": (["2024-02-30", "2024-02-01", None], ["2024-02-30", "2024-02-01", None]),
    "list": ([["a", "", "b"], "c", None], [["a", "b"], ["c"], None]),
    "numbers": ([[1, 2], [], [3]], [[1, 2], [], [3]]),
    'it\'s "odd"/~': (["x", "y", "z"], ["x", "y", "z"]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept") / "in" / "region=North%20Sea"
    folder.mkdir(parents=True)
    records = [{name: values[row] for name, (values, _) in COLUMNS.items()} for row in range(3)]
    records[0] |= {"id": "a", "title": "Hi", "text": "<p>Red <b>Fox</b>!</p> SECRET-1", "by": {"name": "Ana"}}
    records[1] |= {"id": "b", "title": "", "text": "red hen", "line": "blue", "essay": "x" * 2000}
    records[2] |= {"id": "b", "title": "", "text": "grey fox"}
    write_jsonl(folder / "a.jsonl", records)
    return folder.parent


@pytest.fixture(scope="module")
def summary(folder):
    reading = "--text-field", "title", "--text-field", "text", "--markup", "html", "--ignore", r"SECRET-\d"
    return cli("run", folder, *reading, "--store", folder.with_name("store"), "--no-prefect").stderr


@pytest.fixture(scope="module")
def kept(folder, summary):
    return termchurn.Store(folder.with_name("store"))


@pytest.mark.parametrize("name", COLUMNS)
def test_a_field_takes_its_type_from_the_whole_column(kept, name):
    assert repr(kept.sql("FROM fields")[name].to_list()) == repr(COLUMNS[name][1])


def test_nested_names_and_the_path_give_fields_which_the_summary_names(kept, summary):
    row = kept.show("a").row(0, named=True)
    assert [row[name] for name in ("by.name", "region", "file")] == ["Ana", "North Sea", "a.jsonl"]
    assert "by.name" in summary
    assert "left out of the field(s) 'essay'" in summary
    assert not {"essay", "title"} & row.keys()


def test_the_text_is_what_was_counted(kept):
    assert kept.show("a")["text"].item().split() == ["Hi", "Red", "Fox!"]
    assert kept.show("b").select("doc_id", "line", "line_1").rows() == [(1, 2, "blue"), (2, 3, None)]
    with pytest.raises(termchurn.UsageError, match="No document"):
        kept.show("c")


def test_sql_joins_hits_and_texts_to_the_fields(kept):
    joined = (
        "SELECT integer, form, position, text[2:] FROM hits(?) JOIN fields USING (doc_id) JOIN texts USING (doc_id)"
    )
    assert kept.sql(joined, ["red h*"]).rows() == [(-3, "red hen", 0, "red hen")]
    assert kept.sql("SELECT count(*) FROM hits('absent')").item() == 0
    done = cli("sql", "FROM hits('a {9,1}')", "--store", kept.path, status=2)
    assert "Bad pattern at character 3" in done.stderr


def test_fields_can_be_chosen_and_a_date_format_settles_a_column(folder, tmp_path, caplog):
    store = termchurn.run(folder, store=tmp_path, fields="ambiguous,region,typo", date_format="%m/%d/%Y")
    assert store.sql("FROM fields").row(0, named=True) == {
        "doc_id": 0,
        "region": "North Sea",
        "ambiguous": DATE(2024, 1, 3),
    }
    assert "'typo'" in caplog.text


def test_a_lean_store_keeps_only_tokens_and_says_how_to_get_the_rest(sample):
    lean = sample.stores["lean"]
    assert {path.suffix for path in lean.path.glob("shards/*.*")} == {".shard"}
    assert "without --lean" in lean.ask("search", "ab").notes[0]
    for question in (lambda: lean.show("d1"), lambda: lean.sql("FROM fields"), lambda: lean.sql("FROM texts")):
        with pytest.raises(termchurn.UsageError, match="without --lean"):
            question()


@pytest.mark.parametrize("suffix", ["text", "index"])
def test_a_damaged_file_is_never_read(kept, tmp_path, suffix):
    [path] = shutil.copytree(kept.path, tmp_path / "store").glob(f"shards/*.{suffix}")
    path.write_bytes(bytes(8) + path.read_bytes()[8:])
    with pytest.raises(termchurn.UsageError, match="missing or damaged"):
        termchurn.Store(tmp_path / "store").search("fox")
