import gzip
import io
import os
import subprocess
import sys

import polars as pl
import pytest
from readers.reading import read, refusal
from readers.samples import zipped

import termchurn
from termchurn.inputs.gathering import check_flags, documents, gather, survey
from termchurn.settings import Settings


def test_each_file_counts_once_in_any_order(save, tmp_path):
    first, second = save("news/a.txt", "red"), save("news/deep/b.jsonl", '{"text": "fox"}')
    (tmp_path / "news/link.txt").symlink_to(first)
    (tmp_path / "news/hard.txt").hardlink_to(first)
    (tmp_path / "news/deep/loop").symlink_to(tmp_path / "news")
    inputs = [second, tmp_path / "news", f"{tmp_path}/news/*.txt", first]
    for ordered in (inputs, inputs[::-1]):
        assert [file.name for file in gather(ordered, Settings(), tmp_path / "spool")] == [str(first), str(second)]


@pytest.mark.parametrize("name", ["a b.txt", 'it\'s "so".txt', "a[1].txt", "*.txt", "café.txt", "caf\udce9.txt"])
def test_odd_paths(save, tmp_path, name):
    save("a1.txt", "decoy")
    path = str(save(name, "red"))
    assert read([path]).texts == ["red"]
    assert gather(path, Settings(), tmp_path / "spool")[0].name.encode()


def test_a_folder_skips_hidden_files_stores_and_unknown_types(save, tmp_path, caplog):
    for name in [
        ".a.txt",
        ".git/a.txt",
        "old/termchurn-store.json",
        "old/runs/a.txt",
        "out/a.txt",
        "a.png",
        "a.bak",
    ]:
        save(name, "no")
    save("a.TXT", "red")
    assert read(tmp_path, store=tmp_path / "out").texts == ["red"]
    assert "'a.bak', 'a.png': its format is not known" in caplog.text
    assert read(f"{tmp_path}/**/*.[tT]*", store=tmp_path / "out").texts == ["red"]
    assert read(tmp_path, store=tmp_path / "out", format="text").texts == ["red", "no", "no"]
    assert "store" in refusal(tmp_path / "old/runs/a.txt")


def test_a_recursive_glob_is_like_its_folder(save, tmp_path):
    save("news/deep/a.txt", "red")
    save("news/logo.png", b"\0")
    assert read(f"{tmp_path}/news/**").texts == ["red"]


def test_nothing_to_read_is_an_error(save, tmp_path):
    assert "no file" in refusal(tmp_path)
    assert "no file" in refusal([])
    assert "*.csv" in refusal([save("a.txt", "red"), f"{tmp_path}/*.csv"])
    (tmp_path / "gone.txt").symlink_to("nowhere")
    assert "gone.txt" in refusal(tmp_path)


@pytest.mark.parametrize("content", [b"red fox", b'{"text": "red fox"}\n', gzip.compress(b'[{"text": "red fox"}]')])
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read(["-", "-"]).texts == ["red fox"]


def test_the_format_is_told_from_the_decoded_text(save):
    path = save("export.dat", '{"text": "red fox"}\n'.encode("utf-16"))
    assert read(path, encoding="utf-16").texts == ["red fox"]


def test_a_pipe_is_copied_so_that_other_processes_can_read_it():
    reader, writer = os.pipe()
    os.write(writer, b"id,text\n1,red\n")
    os.close(writer)
    assert read(f"/dev/fd/{reader}", format="csv").texts == ["red"]
    os.close(reader)


def test_a_table_with_no_telling_name_is_not_taken_for_prose(save):
    assert "--format" in refusal(save("export.dat", "id,text\n1,red\n"))


def test_frames_and_strings():
    frame = pl.DataFrame({"text": ["red\nföx", None, '"hen"']})
    for inputs in (frame, frame.lazy(), frame["text"], frame["text"].to_list(), iter(frame["text"])):
        corpus = read(inputs, format="csv")
        assert (corpus.texts, corpus.lines) == (["red föx", '"hen"'], [1, 3])


@pytest.mark.parametrize(
    "texts", [["red fox jumps", "the red fox"], ["a b", "c"], ["a rose is a rose is a rose", "and/or", "."]]
)
def test_a_list_of_prose_is_documents(texts):
    assert read(texts).texts == texts


@pytest.mark.parametrize(
    "texts", [["cat", "dog"], ["and/or is fine", "see a.txt"], ["a rose is a rose is a rose", "news"]]
)
def test_a_doubtful_list_must_be_declared(save, tmp_path, monkeypatch, texts):
    monkeypatch.chdir(tmp_path)
    save("news/a.txt", "red")
    assert "termchurn.documents" in refusal(texts)
    assert read(documents(texts)).texts == texts


@pytest.mark.parametrize(
    "paths", [["nwes"], ["nwes/"], ["my news/"], ["my notes.txt"], ["my data/old news"], ["my news"]]
)
def test_a_mistyped_path_is_never_a_document(tmp_path, monkeypatch, paths):
    monkeypatch.chdir(tmp_path)
    assert paths[0] in refusal(paths)


def test_a_generator_of_paths_is_paths(save, tmp_path):
    save("a.txt", "red")
    assert read(tmp_path.glob("*.txt")).texts == ["red"]


@pytest.mark.parametrize("inputs", [{"text": ["a b"]}, b"a b", 7, iter([{"text": "a"}]), ["a b", 7]])
def test_other_objects_are_refused(inputs):
    assert "Pass" in refusal(inputs)


def test_imports_stay_light(save):
    script = """
import sys, pathlib
from termchurn.inputs.gathering import gather, Settings
files = gather(sys.argv[1:], Settings(), pathlib.Path("spool"))
print("numpy" in sys.modules, "pyarrow" in sys.modules)
from termchurn.readers import cut, parse
print(len([parse(file, piece, Settings(), 99) for file in files for piece in cut(file, Settings(), 99, 99)]))
print("pyarrow.compute" in sys.modules, "polars" in sys.modules)
"""
    paths = [save("a.txt", "é"), save("b.jsonl", '{"text": "é"}')]
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "False", "2", "False", "False"]


def test_a_folder_reads_what_is_text_and_lists_the_rest(save, tmp_path):
    for name in "b.log", "b.log.1", "c.rst", "d.markdown", "NOTES":
        save(f"in/{name}", "red")
    save("in/part-00000", '{"text": "fox"}')
    for name in "program", "logo.png", "a.csv.1", ".draft.txt", ".git/a.txt", ".DS_Store", "LICENSE":
        save(f"in/{name}", "\0")
    save("in/export", "id,text\n1,owl\n")
    assert sorted(read(tmp_path / "in").texts) == ["fox", *["red"] * 5]
    left_out = survey(tmp_path / "in", Settings(), tmp_path / "spool").left_out
    assert list(map(os.path.basename, left_out)) == [
        ".draft.txt",
        ".git",
        "LICENSE",
        "a.csv.1",
        "export",
        "logo.png",
        "program",
    ]


@pytest.mark.parametrize("where", [None, "line > 0"])
def test_a_file_that_is_left_out_is_a_reject(save, tmp_path, where):
    save("in/a.txt", "red fox")
    for count, name in enumerate(["a.png", "b.png"], 1):
        path = save(f"in/{name}", "\0")
        store = termchurn.run(tmp_path / "in", store=tmp_path / "store", workers=1, where=where)
        assert store.sql("SELECT max(path), count(*) FROM rejects").row(0) == (str(path), count)
        assert store.sql("SELECT count(*) FROM sources").item() == 1


def test_a_saved_data_set_counts_its_rows_once(save, tmp_path):
    for name in "data-00000-of-00001.arrow", "cache-5f2a9c.arrow":
        pl.DataFrame({"text": ["red"]}).write_ipc_stream(save(f"train/{name}", ""))
    save("train/state.json", "{}")
    assert read(tmp_path).texts == ["red"]


@pytest.mark.parametrize(
    ("log", "kind"), [("_delta_log/0.json", "Delta"), ("metadata/v1.metadata.json", "Iceberg"), (".hoodie/a", "Hudi")]
)
def test_a_table_with_a_log_is_refused(save, tmp_path, log, kind):
    pl.DataFrame({"text": ["deleted"]}).write_parquet(save("table/part-0.parquet", ""))
    save(f"table/{log}", "{}")
    assert kind in refusal(tmp_path)
    if kind != "Iceberg":
        assert kind in refusal(f"{tmp_path}/table/*.parquet")


def test_a_compressed_copy_counts_once(save, tmp_path):
    for name, plain in ("a.txt", "red"), ("b.txt", "fox"):
        save(name, plain)
        save(f"{name}.gz", gzip.compress(b"red"))
    assert read(tmp_path).texts == ["red", "fox", "red"]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("a.html", {"record_pattern": "^x"}),
        ("a.txt", {"text_field": "body"}),
        ("a.txt", {"record_pattern": "^x", "docs": "line"}),
        ("a.jsonl", {"docs": "line"}),
        ("a.jsonl", {"columns": "id,text"}),
        ("a.csv", {"records": "rows"}),
        ("a.parquet", {"encoding": "cp1252"}),
        ("a.xlsx", {"quoting": "none"}),
        ("a.html", {"ignore_element": "nav"}),
    ],
)
def test_a_flag_that_applies_to_no_input_is_refused(save, tmp_path, name, flags):
    settings, flag = Settings(**flags), [*flags][-1].replace("_", "-")
    for path in save(name, "x"), save("a.zip", zipped({name: "x"})):
        with pytest.raises(termchurn.InputError, match=f"--{flag} applies to none"):
            check_flags(gather(path, settings, tmp_path / "spool"), settings)


def test_a_flag_needs_only_one_input_that_takes_it(save, tmp_path):
    save("a.txt", "x")
    save("a.zip", zipped({"a.csv": "body"}))
    settings = Settings(docs="line", text_field="body")
    files = gather(tmp_path, settings, tmp_path / "spool")
    check_flags(files, settings)
    with pytest.raises(termchurn.InputError, match="--docs"):
        check_flags(files[1:], settings)
