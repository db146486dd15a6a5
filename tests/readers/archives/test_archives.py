import gzip
import io
import stat
import tarfile
import zipfile

import polars as pl
import pytest
from readers.reading import read, refusal
from readers.samples import pdf, tarred, zipped

from termchurn.inputs import streams

PACKERS = {"a.zip": zipped, "a.tar": tarred, "a.tgz": lambda members: tarred(members, "gz")}


@pytest.fixture(params=PACKERS)
def archive(request, save):
    return lambda members: save(request.param, PACKERS[request.param](members))


def test_members_are_read_in_their_own_formats(archive, tmp_path):
    pl.DataFrame({"text": ["owl"], "id": [7]}).write_parquet(table := io.BytesIO())
    members = {
        "README.md": "about",
        "__MACOSX/news/._a.txt": "\0",
        "logo.png": "\0",
        "news/a.txt": "red",
        "news/afp_eng_199405.gz": gzip.compress(b"<DOC><TEXT>hen</TEXT></DOC>"),
        "news/b.jsonl.gz": gzip.compress(b'\n{"text": "fox", "n": 1}'),
        "year=2024/c.parquet": table.getvalue(),
        "z.zip": zipped({"d.pdf": pdf(["elk"])}),
    }
    corpus = read(path := archive(members))
    assert corpus.texts == ["red", "hen", "fox", "owl", "elk"]
    assert (corpus.ids, corpus.lines) == (
        ["news/a.txt", "news/afp_eng_199405.gz:1", "news/b.jsonl.gz:2", "7", "z.zip/d.pdf"],
        [1, 1, 2, 1, 1],
    )
    assert corpus.fields[2] == {"member": "news/b.jsonl.gz", "file": "b.jsonl.gz", "folder": "news", "n": 1}
    assert corpus.fields[3]["year"] == "2024"
    assert [reason.partition(":")[0] for _, reason in corpus.rejects] == ["README.md", "logo.png"]
    assert list(tmp_path.iterdir()) == [path]


def test_flags_are_about_the_members(archive):
    path = archive({"sport/1": "red\nfox", "tax/2": "owl", "tax/README": "hen"})
    corpus = read(path, format="text", docs="line")
    assert corpus.texts == ["red", "fox", "owl", "hen"]
    assert [fields["folder"] for fields in corpus.fields] == ["sport", "sport", "tax", "tax"]
    assert corpus.ids == ["sport/1:1", "sport/1:2", "tax/2:1", "tax/README:1"]
    assert read(path, format="text", id_field="key").ids == ["sport/1", "tax/2", "tax/README"]
    assert "--format" in refusal(archive({"a.dat": "red"}))


def test_a_bad_member_is_named_and_can_be_skipped(archive):
    path = archive({"a.jsonl": '{"text": "red"}\nbroken', "b.txt": "\0", "c.txt": "fox"})
    assert f"{path}/a.jsonl, line 2" in refusal(path)
    corpus = read(path, on_error="skip")
    assert corpus.texts == ["red", "fox"]
    assert [reason.partition(":")[0] for _, reason in corpus.rejects] == ["a.jsonl", "b.txt"]


@pytest.mark.parametrize("size", [512, 515, 1024, 1100])
def test_a_tar_file_that_is_cut_short(save, size):
    assert "truncated" in refusal(save("a.tar", tarred({"a.txt": "red fox", "b.txt": "owl"})[:size]))


def test_joined_tar_files_and_links(save):
    link = tarfile.TarInfo("link.txt")
    link.type, link.linkname = tarfile.SYMTYPE, str(save("other.dat", "private"))
    assert read(save("a.tar", tarred({"a.txt": "red"}) + link.tobuf() + tarred({"b.txt": "fox"}))).texts == [
        "red",
        "fox",
    ]


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.zip", lambda text: zipped({"a.txt": text})),
        ("a.tgz", lambda text: tarred({"a.txt": text}, "gz")),
        ("a.tgz", lambda text: tarred({f"{n}.png": text[:50_000] for n in range(20)} | {"a.txt": "a"}, "gz")),
        ("a.tar", lambda text: tarred({"a.txt.gz": gzip.compress(text * 3)})),
        ("a.zip", lambda text: zipped({f"{n}.zip": zipped({"a.txt": text[:90_000]}) for n in range(20)})),
    ],
)
def test_an_archive_that_expands_too_far(save, monkeypatch, name, pack):
    monkeypatch.setattr(streams, "LEAST_ARCHIVE_BYTES", 1000)
    path = save(name, pack(b"a " * 500_000))
    assert "--max-expansion" in refusal(path)
    assert read(path, sizes=[1 << 20], max_expansion=10_000).texts


def test_nesting_has_an_end(save):
    content = zipped({"a.txt": "red"})
    for _ in range(3):
        content = zipped({"a.zip": content})
    assert "nested" in refusal(save("a.zip", content))


def test_a_member_that_equals_a_loose_file_counts_once(archive, save, tmp_path):
    archive({"data/a.txt": "red", "data/b.txt": "fox", "data/c.txt": "owl"})
    save("data/a.txt", "red")
    save("data/b.txt", "hen")
    corpus = read(tmp_path)
    assert sorted(corpus.texts) == ["fox", "hen", "owl", "red"]
    assert len(corpus.rejects) == 1 and "data/a.txt: it is a copy" in corpus.rejects[0][1]


@pytest.mark.parametrize("is_nested", [False, True])
def test_the_last_member_of_a_name_counts(save, is_nested):
    content = tarred({"a.txt": "old", "b.txt": "fox", "./a.txt": "new"}, "gz")
    corpus = read(save("a.zip", zipped({"a.tgz": content})) if is_nested else save("a.tgz", content))
    assert (corpus.texts, len(corpus.rejects)) == (["fox", "new"], 1)


def test_a_link_in_a_zip_is_not_its_targets_name(save):
    link = zipfile.ZipInfo("link.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    corpus = read(save("a.zip", zipped({"a.txt": "red", link: "a.txt"})))
    assert (corpus.texts, corpus.rejects) == (["red"], [(1, "link.txt: it is a link or a device.")])


def test_a_name_in_utf8_that_a_zip_does_not_declare(save):
    assert read(save("a.zip", zipped({"cafXX.txt": "red"}).replace(b"XX", "é".encode()))).ids == ["café.txt"]


def test_a_tar_file_beside_its_compressed_copy_counts_once(save, tmp_path):
    (folder := tmp_path / "both").mkdir()
    with tarfile.open(folder / "a.tar", "w") as archive:
        archive.add(save("a.txt", "red fox"), "a.txt")
    (folder / "a.tar.gz").write_bytes(gzip.compress((folder / "a.tar").read_bytes()))
    assert read(folder).texts == ["red fox"]
