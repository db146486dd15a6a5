import gzip
import io
import os
import subprocess
import sys

import polars as pl
import pytest
from readers.reading import read, refusal

from termchurn.inputs.gathering import documents, gather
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
        "log202401",
    ]:
        save(name, "no")
    save("a.TXT", "red")
    assert read(tmp_path, store=tmp_path / "out").texts == ["red"]
    assert len(caplog.messages) == 1 and "2 files of unknown type" in caplog.text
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


def test_frames_and_strings_ignore_the_flags_for_files():
    flags = {"format": "csv", "encoding": "utf-16", "docs": "line", "text_field": "body"}
    frame = pl.DataFrame({"body": ["red\nföx", None, '"hen"']})
    for inputs in (frame, frame.lazy(), frame["body"], frame["body"].to_list(), iter(frame["body"])):
        corpus = read(inputs, **flags)
        assert (corpus.texts, corpus.lines) == (["red föx", '"hen"'], [1, 3])


@pytest.mark.parametrize(
    ("texts", "warnings"),
    [(["red fox jumps", "the red fox"], 1), (["a b", "c"], 1), (["a rose is a rose is a rose", "and/or", "."], 0)],
)
def test_a_list_of_prose_is_documents(caplog, texts, warnings):
    assert read(texts).texts == texts
    assert len(caplog.messages) == warnings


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
