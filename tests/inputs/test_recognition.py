import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from readers.reading import read, refusal


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_byte_order_mark_outranks_the_flag(save, tmp_path, encoding):
    for name, codec in enumerate(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"]):
        save(f"{name}.tsv", "\ufeffid\ttext\r\n1\tcafé\r\n".encode(codec))
    save("plain.tsv", "text\ncafé\n".encode(encoding))
    assert read(tmp_path, encoding=encoding).texts == ["café"] * 5


@pytest.mark.parametrize("suffix", ["", "/*", "/**"])
def test_a_data_set_is_its_rows(save, tmp_path, caplog, suffix):
    for name in "README.md", "dataset_infos.json", "_SUCCESS", "_log/0.json":
        save(name, '{"about": "no"}')
    for name in "data/a.parquet", "data/b.parquet", "_temporary/0/a.parquet":
        pq.write_table(pa.table({"text": [name]}), save(name, ""))
    save("_posts/a.md", "post")
    assert read(f"{tmp_path}{suffix}").texts == ["post", "data/a.parquet", "data/b.parquet"]
    assert "Left out 'README.md'" in caplog.text
    assert len(read([tmp_path, tmp_path / "README.md"]).texts) == 4
    assert read(tmp_path / "_temporary").texts == ["_temporary/0/a.parquet"]


def test_a_readme_among_prose_is_prose(save, tmp_path):
    save("README.md", "red"), save("notes.md", "fox")
    assert read(tmp_path).texts == ["red", "fox"]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.rtf", rb"{\rtf1\ansi red fox}", "RTF"),
        ("a.txt", rb"{\rtf1\ansi red fox}", "RTF"),
        ("a.jpg", b"\xff\xd8\xff\xe0 JFIF", "an image"),
        ("a.txt", b"%PDF-1.4\n%\xe2\xe3", "--format pdf"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1", "before 2007"),
    ],
)
def test_a_known_format_is_never_prose(save, name, content, kind, encoding):
    message = refusal(save(name, content), encoding=encoding)
    assert kind in message and "--encoding" not in message


@pytest.mark.parametrize("text", ["this and/or that, in a sentence of prose", "https://a.org has a page on the fox"])
def test_prose_with_a_slash_is_documents(text):
    assert read([text]).texts == [text]
