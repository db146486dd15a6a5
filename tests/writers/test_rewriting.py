"""Each file has three records. The first loses the footer, the second is dropped, and the third stays as it is."""

import gzip
import json
import zipfile
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from readers.samples import zipped

from termchurn.inputs.gathering import gather
from termchurn.inputs.streams import raw_blocks
from termchurn.readers import cut, parse
from termchurn.readers.field_paths import TEXT_BREAK
from termchurn.settings import Settings
from termchurn.tokens import segments, token_spans
from termchurn.writers import KEEP, Cuts, Judged, rewrite
from termchurn.writers.cuts import Cell, cut_record

FOOTER = ["sent", "from", "café"]


def verdict(text, settings):
    parts = [segments(part.decode(), settings) for part in text.split(TEXT_BREAK)]
    words, (starts, ends) = (
        [word for part in parts for segment in part for word in segment],
        token_spans(text, settings),
    )
    found = [(starts[at], ends[at + 2]) for at in range(len(words)) if words[at : at + 3] == FOOTER]
    return None if "drop" in words else Cuts(text, found) if found else KEEP


def rewritten(path, piece_bytes=30, limit=10**6, **options):
    settings = Settings(**options)
    [file] = gather(path, settings, path.parent / "spool")

    def pieces():
        for piece in cut(file, settings, piece_bytes, limit):
            documents = parse(file, piece, settings, limit)
            texts = [documents.texts[at] for at in range(len(documents.texts))]
            yield Judged(piece, documents, [verdict(text, settings) for text in texts])

    rewrite(file, pieces(), path.parent / "out" / path.name, settings)
    return next(path.parent.glob("out/*"), None)


@pytest.mark.parametrize("piece_bytes", [1, 10_000])
@pytest.mark.parametrize(
    ("name", "options", "content"),
    [
        (
            "a.jsonl",
            {},
            '\ufeff{"n": 1.50, "text" : "\\ud83d\\ude00 Hi\\/\\n«Sent from caf\\u00e9».", '
            '"id": 12345678901234567890123}\r\n«{"text": "drop"}\r\n»\r\n{"text": "Stay", "note": "Sent from café"}',
        ),
        (
            "a.jsonl",
            {"text_field": ["title", "turns[role=bot].content"]},
            '{"turns": [{"role": "me", "content": "sent from café"}, {"role": "bot", "content": [7, "Hi «sent»", '
            '{"type": "text", "text": "«from café» there"}]}], "title": "T"}\n',
        ),
        (
            "a.csv",
            {"encoding": "cp1252"},
            'Report\r\n\r\nid;text;n\r\n"1";"Say ""hi""\r\n""«Sent\r\nfrom café»""";007\r\n'
            '«2;"drop\r\nit";8\r\n»3;"a\r\nb";9',
        ),
        ("a.csv", {"encoding": "utf-16"}, "text\nHi, you «sent from café»\n«drop\n»Stay\n"),
        ("a.csv", {"columns": "id,text,text"}, "1,Hi «sent»,«from café»\n«2,drop,\n»3,,Stay\n«4,,drop»"),
        ("a.tsv", {"quoting": "none"}, 'id\ttext\n1\t"Hi «sent from café»\n«2\t"drop\n»'),
        ("a.csv", {"quoting": "backslash"}, 'id,text\n1,"Say \\"hi\\"\\n«sent\\nfrom café»"\n«2,drop\n»'),
        ("a.csv", {"on_error": "skip"}, "id,text\n«1," + "large " * 50 + "\n»2,Stay\n«3,too,many\n»4,Stay\n"),
        ("a.csv", {}, "id,text\n"),
    ],
)
def test_lines_are_copied_byte_for_byte(tmp_path, name, options, content, piece_bytes):
    """What must go stands between guillemets."""
    encoding, parts = options.get("encoding", "utf-8"), content.replace("»", "«").split("«")
    (tmp_path / name).write_bytes("".join(parts).encode(encoding))
    written = rewritten(tmp_path / name, piece_bytes, limit=250, **options)
    assert (written.name, written.read_bytes()) == (name, "".join(parts[::2]).encode(encoding))


@pytest.mark.parametrize(
    ("options", "content"),
    [
        ({}, "İİ &amp; e\u0301 («SENT from cafe&#x301;»!) Bye."),
        ({}, "one,«sent from café»,two"),
        ({"tokenizer": "whitespace"}, "one «sent from café» two"),
        ({"ignore": [r"\[\d+\]$"]}, "Hi [1]\r\n«Sent »[2]\r\n«from café»."),
        ({"markup": "html"}, '<p>Hi</p><p title="a>b">«Sent »<b>«fr»</b>«om»<!-- x --><br>«caf&eacute;».</p>'),
        ({"markup": "html"}, "<script>sent from café</script>&amp;lt; «sent from café»"),
        ({"markup": "html"}, "<table><tr><td>«sent from café»</td></tr>please refund it</table>"),
        ({"markup": "html"}, "<script>if (a<b) c = '\"'</script>a > b <3 <a title='>x'>«sent from café»</a>"),
        ({"markup": "html"}, "<textarea><i>no tag</textarea> Hi «sent from café»"),
    ],
)
def test_a_cut_takes_only_the_passage(tmp_path, options, content):
    parts = content.replace("»", "«").split("«")
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "".join(parts)}))
    assert json.loads(rewritten(tmp_path / "a.jsonl", **options).read_text()) == {"text": "".join(parts[::2])}


@pytest.mark.parametrize(
    ("text", "left"), [("one(sent from café)two", "one()two"), ("5天6", "5 6"), ("it<b>is", "it<>is")]
)
def test_a_cut_joins_no_words(text, left):
    record, data = {"text": Cell.of(text)}, text.encode()
    starts, ends = token_spans(data, Settings())
    assert cut_record(record, Cuts(data, [(starts[1], ends[-2])]), Settings())[0].written == left


@pytest.mark.parametrize(("name", "depth"), [("a.jsonl", 1000), ("a.zip", 600)])
def test_json_may_nest_deeply(tmp_path, name, depth):
    deep = '{"a":[' * (depth // 2) + '"x"' + "]}" * (depth // 2)
    line = f'{{"text":"Hi sent from café","deep":{deep}}}\n'
    (tmp_path / name).write_bytes(zipped({"b.jsonl": line}) if name == "a.zip" else line.encode())
    assert f'"text":"Hi ","deep":{deep}}}' in rewritten(tmp_path / name).read_text()


@pytest.mark.parametrize("suffix", [".gz", ".zst", ".bz2", ".xz"])
def test_compression_follows_the_name(tmp_path, suffix):
    (path := tmp_path / f"a.jsonl{suffix}").write_bytes(gzip.compress(b'{"text":"drop"}\n{"text":"stay"}\n'))
    [file] = gather(written := rewritten(path), Settings(), tmp_path / "spool")
    assert (written.name, b"".join(raw_blocks(file))) == (path.name, b'{"text":"stay"}\n')


@pytest.mark.parametrize("kind", [pa.string(), pa.string_view(), pa.binary(), pa.dictionary(pa.int8(), pa.string())])
def test_parquet_keeps_its_schema(tmp_path, kind):
    def table(*texts, rows):
        others = {"at": pa.array(rows, pa.timestamp("ns", "UTC")), "sum": [Decimal(row) / 4 for row in rows]}
        columns = {"text": pa.array(texts).cast(kind), "more": [{"notes": ["x", text]} for text in texts], **others}
        return pa.table(columns, metadata={"by": "me"})

    source = table("Hi sent from café", "drop", "Stay", None, "drop", "sent from café Bye", rows=[1, 2, 3, 4, 5, 6])
    pq.write_table(source, tmp_path / "a.parquet", row_group_size=4, compression="zstd")
    written = rewritten(tmp_path / "a.parquet", text_field=["text", "more.notes"])
    assert pq.read_schema(written).equals(pq.read_schema(tmp_path / "a.parquet"), check_metadata=True)
    assert pq.read_metadata(written).row_group(0).column(0).compression == "ZSTD"
    assert pl.read_parquet(written).rows() == pl.DataFrame(table("Hi ", "Stay", None, " Bye", rows=[1, 3, 4, 6])).rows()


def test_parquet_text_may_be_nested_bytes_beside_nanoseconds(tmp_path):
    kind = pa.struct({"notes": pa.list_(pa.binary()), "at": pa.timestamp("ns"), "raw": pa.binary()})

    def table(text):
        return pa.table({"more": pa.array([{"notes": [text], "at": 1, "raw": b"\xff"}], kind)})

    pq.write_table(table("Hi sent from café"), tmp_path / "a.parquet")
    assert pq.read_table(rewritten(tmp_path / "a.parquet", text_field="more.notes")).equals(table("Hi "))


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_json_array_becomes_lines(tmp_path):
    records = [{"text": "Hi  sent from café", "n": [1, {"a": None}]}, {"text": "drop"}, {"text": "a\nb"}]
    (tmp_path / "a.json").write_text(json.dumps(records, indent=2))
    written = rewritten(tmp_path / "a.json")
    assert (written.name, lines_of(written)) == ("a.json.jsonl", [records[0] | {"text": "Hi  "}, records[2]])


def test_an_array_whose_first_record_was_skipped_still_becomes_lines(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"text": "large " * 50}, {"text": "Stay"}]))
    assert lines_of(rewritten(tmp_path / "a.json", limit=100, on_error="skip")) == [{"text": "Stay"}]


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl.gz"])
def test_a_file_that_was_skipped_whole_gives_none(tmp_path, name):
    (tmp_path / name).write_text("This is something else.")
    assert rewritten(tmp_path / name, on_error="skip") is None


def test_a_truncated_archive_gives_what_could_be_read(tmp_path):
    content = b"".join(b'{"text": "%d"}\n' % number for number in range(60_000))
    (path := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(content)[:-5000])
    written = gzip.decompress(rewritten(path, piece_bytes=10**6, on_error="skip").read_bytes())
    assert written.endswith(b"}\n") and content.startswith(written)


def test_text_becomes_lines_that_keep_what_was_ignored(tmp_path):
    (path := tmp_path / "a.txt").write_text("Hi [1] sent from café\n\ndrop\nStay\n")
    written = rewritten(path, docs="line", ignore=[r"\[1\]"])
    assert written.name == "a.txt.jsonl"
    assert lines_of(written) == [{"id": f"{path}:1", "text": "Hi [1] "}, {"id": f"{path}:4", "text": "Stay"}]


def test_an_archive_keeps_long_fields_and_each_text_field(tmp_path):
    record = {"id": "x", "title": "T", "body": "Hi sent from café", "long": "a" * 5000}
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("in/b.jsonl", json.dumps(record))
    [written] = lines_of(rewritten(tmp_path / "a.zip", text_field=["title", "body"], lean=True))
    assert written == record | {"body": "Hi ", "member": "in/b.jsonl", "file": "b.jsonl", "folder": "in"}


NESTED = {
    "id": 1,
    "text": "Hi",
    "spans": [[0, 2]],
    "turns": [{"a": "u", "b": None}, {"a": None, "b": "x"}],
    "note": None,
}


def test_a_members_values_stay_as_they_were(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("b.jsonl", json.dumps(NESTED))
    assert lines_of(rewritten(tmp_path / "a.zip")) == [NESTED | {"member": "b.jsonl", "file": "b.jsonl"}]


def test_an_arrow_files_values_stay_and_the_text_in_them_is_cut(tmp_path):
    def turns(answer):
        return [{"role": "me", "says": "sent from café"}, {"role": "bot", "says": answer}]

    record = NESTED | {"raw": b"\xff", "sum": Decimal("12345678901234567890.12"), "turns": turns("Bye sent from café")}
    pl.DataFrame([record]).write_ipc(tmp_path / "a.arrow")
    written = lines_of(rewritten(tmp_path / "a.arrow", text_field=["text", "turns[role=bot].says"]))
    assert written == [NESTED | {"raw": "/w==", "sum": "12345678901234567890.12", "turns": turns("Bye ")}]


def test_each_text_field_keeps_its_own_parts_and_their_breaks(tmp_path):
    (path := tmp_path / "a.eml").write_text("Subject: Tea\nContent-Type: text/html\n\n<p>red<p>fox sent from café")
    [written] = lines_of(rewritten(path, text_field=["subject", "text"]))
    assert (written["subject"], written["text"]) == ("Tea", "red\n\nfox ")


@pytest.mark.parametrize("name", ["a.xml", "a.html"])
def test_a_field_that_repeats_the_text_is_cut_with_it(tmp_path, name):
    (path := tmp_path / name).write_text("<html><title>Hi sent from café</title><p>red fox</p></html>")
    [written] = lines_of(rewritten(path))
    assert (written["title"], written["text"].split()) == ("Hi", ["Hi", "red", "fox"])
