"""Every format accounts for each part of its input: it is counted once, or is a row of `rejects`, or stops the run."""

import io
import random
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pytest
from readers.reading import read
from readers.samples import old_workbook, open_workbook, pdf, tarred, warc_record, word_document, workbook, zipped

from termchurn.errors import InputError
from termchurn.formats import FORMATS

PUBLIC_FORMATS = [name for name in FORMATS if not name.startswith("_")]


class Sample(NamedTuple):
    """A file whose parts say `red` and `fox`. Each part that says `unread` must be one of so many rows of `rejects`."""

    content: str | bytes
    rows: int = 0


def table(write):
    write(pl.DataFrame({"text": ["red", "fox"]}), out := io.BytesIO())
    return out.getvalue()


def page(kind, body):
    return warc_record(
        "response", f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\n\r\n{body}".encode(), WARC_Target_URI="http://a.org"
    )


def commented(document):
    document.add_comment(document.add_paragraph("red").runs, "unread")
    document.add_table(1, 1).cell(0, 0).text = "fox"


MESSAGE = """Content-Type: multipart/mixed; boundary=x

--x
Content-Type: multipart/alternative; boundary=y

--y

red
--y
Content-Type: text/html

<p>red
--y--
--x
Content-Type: message/rfc822

To: bo@b.org

fox
--x
Content-Disposition: attachment

unread
--x--
"""
MEMBERS = {"a.txt": "red", "b.sgml": "<DOC><TEXT>fox</TEXT></DOC>", "c.png": "unread"}
SAMPLES = {
    "arrow": lambda: Sample(table(pl.DataFrame.write_ipc_stream)),
    "conllu": lambda: Sample("".join("1\t" + word + "\t_" * 8 + "\n\n" for word in ("red", "fox"))),
    "csv": lambda: Sample("id,text\n1,red\n2,fox\n"),
    "docx": lambda: Sample(word_document(commented), rows=1),
    "eml": lambda: Sample(MESSAGE, rows=1),
    "gigaword": lambda: Sample("<DOC><HEADLINE>red</HEADLINE></DOC>\n<DOC><TEXT>fox</TEXT></DOC>\n"),
    "html": lambda: Sample("<title>red</title><table><tr><td>fox</table>"),
    "json": lambda: Sample('[{"text": "red"}, {"text": "fox"}]'),
    "jsonl": lambda: Sample('{"text": "red"}\n{"text": "fox"}\n'),
    "mbox": lambda: Sample(f"From a\n{MESSAGE}\nFrom b\nX-Mozilla-Status: 0008\n\nunread\n", rows=2),
    "ods": lambda: Sample(open_workbook([["text"], ["red"], ["fox"]])),
    "parquet": lambda: Sample(table(pl.DataFrame.write_parquet)),
    "pdf": lambda: Sample(pdf(["red"], [], ["fox"]), rows=1),
    "sbv": lambda: Sample("0:00:01.000,0:00:02.000\nred\n\n0:00:03.000,0:00:04.000\nfox\n"),
    "srt": lambda: Sample("1\n00:00:01,000 --> 00:00:02,000\nred\n\n2\n00:00:03,000 --> 00:00:04,000\nfox\n"),
    "tar": lambda: Sample(tarred(MEMBERS)[:4096], rows=1),
    "text": lambda: Sample("red\n\nfox\n"),
    "tsv": lambda: Sample("id\ttext\n1\tred\n2\tfox\n"),
    "vtt": lambda: Sample("WEBVTT\n\n00:01.000 --> 00:02.000\nred\n\n00:03.000 --> 00:04.000\nred\nfox\n"),
    "warc": lambda: Sample(page("text/html", "red") + page("image/png", "unread") + page("text/plain", "fox"), rows=1),
    "xls": lambda: Sample(old_workbook(["text", "red", "fox"])),
    "xlsx": lambda: Sample(
        workbook({"A": {"A1": ["text"], "A2": ["red"], "A3": ["fox"]}, "B": {"A1": ["unread"]}}), rows=1
    ),
    "xml": lambda: Sample(
        '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "red">]><a b="c"><p>&e;</p><![CDATA[fox]]></a>'
    ),
    "zip": lambda: Sample(zipped(MEMBERS), rows=1),
}


def words_of(corpus):
    return Counter(re.findall(r"\w+", " ".join(corpus.texts)))


@pytest.mark.parametrize("format", PUBLIC_FORMATS)
def test_each_part_is_accounted_for(save, format):
    assert format in SAMPLES, "Add a sample of the new format."
    sample = SAMPLES[format]()
    path = save(f"a.{next(iter(FORMATS[format].extensions), 'sgml')}", sample.content)
    whole = path.read_bytes()

    corpus = read(path)
    assert (words_of(corpus), len(corpus.rejects)) == ({"red": 1, "fox": 1}, sample.rows)

    over_the_limit = read(path, limit=2, on_error="skip")
    assert not over_the_limit.texts and "over the limit" in str(over_the_limit.rejects)

    # Damage never gives a traceback, and whatever stops a run is a row when it is skipped.
    chance = random.Random(1)
    for at in [0, *(chance.randrange(len(whole)) for _ in range(20))]:
        path.write_bytes(whole[:at] + chance.choice([b"", chance.randbytes(2) + whole[at + 2 :]]))
        skipped = read(path, sizes=[1 << 20], on_error="skip")
        try:
            assert read(path, sizes=[1 << 20]) == skipped
        except InputError:
            assert skipped.rejects


def test_the_manual_lists_each_format():
    manual = (Path(__file__).parents[2] / "docs/formats.md").read_text()
    for name in PUBLIC_FORMATS:
        assert f"`{name}`" in manual
        assert all(f"`.{extension}`" in manual for extension in FORMATS[name].extensions)
