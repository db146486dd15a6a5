"""Random documents that share a menu and a footer, in every format. `clean` must take those, and nothing else."""

import csv
import html
import io
import json
import random
from email.message import EmailMessage

import polars as pl
import pytest
from readers import samples

import termchurn
from termchurn.formats import FORMATS

MENU = [
    "Home",
    "News",
    "Sport",
    "Art",
    "Shop",
    "Help",
    "Log in",
    "Map",
    "Jobs",
    "Tea",
    "Books",
    "Cars",
    "Games",
    "Film",
]
FOOTER = ['Our "daily" letter, free for all & sundry, comes at six.', "Tell us if you would rather not have it again."]
# The authors' words hold the menu's, and each of their sentences ends alike.
WORDS = ["Homeowners", "Newsletter", "Sportsman", "Home", "News", "Artful", "a<b", '"so"', "x\\y", "R&D", "-5", "it,"]
EXOTIC = ["café", "İ", "😍", "天气", "https://example.org/Home"]


def blocks_of(rng, name, words):
    """A document's lines, and those of them that are its own."""
    own = [f"{name}n{at} {' '.join(rng.choices(words, k=rng.randint(1, 6)))} {name}m{at} said." for at in range(3)]
    return [own[0], *MENU, own[1], *FOOTER, own[2]][rng.randint(0, 1) :], own


def tagged(blocks, tag="p"):
    return "".join(f"<{tag}>{html.escape(block)}</{tag}>" for block in blocks)


def records(documents):
    return [{"id": str(at), "text": "\n".join(blocks), "note": "Home News"} for at, blocks in enumerate(documents)]


def rows(documents):
    return [["id", "text", "note"], *(list(record.values()) for record in records(documents))]


def delimited(documents, delimiter):
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(rows(documents))
    return out.getvalue()


def framed(documents, write):
    write(pl.DataFrame(records(documents)), out := io.BytesIO())
    return out.getvalue()


def json_lines(documents):
    return "".join(json.dumps(record) + "\n" for record in records(documents))


def mail(blocks):
    message = EmailMessage()
    message["Subject"], message["From"] = "Home", "ann@example.org"
    message.set_content(tagged(blocks), subtype="html")
    return message.as_string()


def cues(blocks, comma):
    times = (f"00:00:{at:02}{comma}000 --> 00:00:{at:02}{comma}900" for at in range(len(blocks)))
    return "".join(f"{at + 1}\n{time}\n{blocks[at]}\n\n" for at, time in enumerate(times))


def conllu(blocks):
    def sentence(block):
        return "".join(f"{at}\t{word}" + "\t_" * 8 + "\n" for at, word in enumerate(block.split(), 1))

    return "# newdoc\n" + "".join(f"# text = {block}\n{sentence(block)}\n" for block in blocks)


def page(blocks):
    content = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n" + tagged(blocks).encode()
    headers = {"Content_Type": "application/http; msgtype=response", "WARC_Target_URI": "https://example.org/"}
    return samples.warc_record("response", content, **headers)


# From all the documents to one file.
TOGETHER = {
    "arrow": lambda documents: framed(documents, pl.DataFrame.write_ipc),
    "conllu": lambda documents: "".join(map(conllu, documents)),
    "csv": lambda documents: delimited(documents, ","),
    "json": lambda documents: json.dumps(records(documents), indent=2),
    "jsonl": json_lines,
    "mbox": lambda documents: "".join(f"From ann Mon Jan  1 09:00:00 2024\n{mail(each)}\n" for each in documents),
    "ods": lambda documents: samples.open_workbook([map(html.escape, row) for row in rows(documents)]),
    "parquet": lambda documents: framed(documents, pl.DataFrame.write_parquet),
    "tar": lambda documents: samples.tarred({f"{at}.html": tagged(each) for at, each in enumerate(documents)}),
    "tsv": lambda documents: delimited(documents, "\t"),
    "warc": lambda documents: b"".join(map(page, documents)),
    "xlsx": lambda documents: samples.workbook({"One": {f"A{at}": row for at, row in enumerate(rows(documents), 1)}}),
    "zip": lambda documents: samples.zipped({"a.jsonl": json_lines(documents)}),
}
# From each document to a file.
APART = {
    "docx": lambda blocks: samples.word_document(lambda document: list(map(document.add_paragraph, blocks))),
    "eml": mail,
    "gigaword": lambda blocks: f'<DOC id="a" type="story">\n<TEXT>\n{tagged(blocks, "P")}\n</TEXT>\n</DOC>\n',
    "html": lambda blocks: f"<html><ul>{tagged(blocks, 'li')}</ul></html>",
    "pdf": lambda blocks: samples.pdf(blocks),
    "sbv": lambda blocks: "".join(f"0:00:01.000,0:00:02.000\n{block}\n\n" for block in blocks),
    "srt": lambda blocks: cues(blocks, ","),
    "text": "\r\n".join,
    "vtt": lambda blocks: "WEBVTT\n\n" + cues(blocks, "."),
    "xml": lambda blocks: f'<doc section="Sport">{tagged(blocks)}</doc>',
}
# These cannot hold every character as it is.
PLAIN = {"pdf", "sbv", "srt", "vtt", "gigaword"}


def test_every_format_has_a_sample():
    # Nothing here writes the binary format of old Excel, which is read and converted as the other workbooks are.
    assert {*TOGETHER, *APART} == FORMATS.keys() - {"_strings", "xls"}


def documents_of(store):
    """By the first word of the author's last line."""
    rows = [store.show(doc_id=doc_id).row(0, named=True) for doc_id in store.sql("FROM documents")["doc_id"]]
    return {row["text"].split()[-2]: row["text"].split() for row in rows}


@pytest.mark.parametrize(("seed", "options"), [(0, {}), (1, {"ignore": "Artful"})])
def test_only_the_menu_and_the_footer_go(tmp_path, seed, options):
    rng, expected, raw = random.Random(seed), {}, tmp_path / "raw"
    raw.mkdir()
    for format, make in (TOGETHER | APART).items():
        words = WORDS[:6] if format in PLAIN else WORDS + EXOTIC
        drawn = [blocks_of(rng, f"{format}{at}", words) for at in range(4)]
        documents = [blocks for blocks, _ in drawn]
        for blocks, own in drawn:
            text = " ".join(line for line in own if line in blocks)
            expected[text.split()[-2]] = text.replace(options.get("ignore", "\0"), "").split()
        suffix = {"text": "txt", "gigaword": "sgml"}.get(format, format)
        for at, content in enumerate([make(documents)] if format in TOGETHER else map(make, documents)):
            (raw / f"{at}.{suffix}").write_bytes(content.encode() if isinstance(content, str) else content)

    before = termchurn.run(raw, store=tmp_path / "before", workers=1, phrases=False, **options)
    removed = before.clean(tmp_path / "out", drop_repeats=len(expected))
    assert removed.select("reason", "tokens").rows() == [("repeats", 35)] * len(expected)
    after = termchurn.run(tmp_path / "out", store=tmp_path / "after", workers=1, phrases=False, **options)
    assert documents_of(after) == expected
    assert after.sql("SELECT DISTINCT note, section FROM fields ORDER BY ALL").rows() == [
        ("Home News", None),
        (None, "Sport"),
        (None, None),
    ]
