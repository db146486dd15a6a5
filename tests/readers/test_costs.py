"""Small files that are shaped to be costly are read, or refused, under a cap on memory and processor time."""

import json
import subprocess
import sys
import zlib
from pathlib import Path

import pyarrow as pa
import pytest
from readers.samples import pdf, warc_record

CPU_SECONDS = 10
MEMORY_BYTES = 300_000_000

# Each file is read in a fork of one process, so that the imports are paid for once and the caps hold for each alone.
CAPPED = f"""
import json, os, resource, sys
import lxml.etree, psutil
from readers.reading import read
from termchurn.readers import filters, reader
for format in ("eml", "gigaword", "html", "mbox", "pdf", "vtt", "warc", "xml"):
    reader(format)
for path in sys.argv[1:]:
    if not os.fork():
        resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS},) * 2)
        resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + {MEMORY_BYTES},) * 2)
        corpus = read(path, sizes=[1 << 20], limit=10_000_000, on_error="skip")
        with open(path + ".outcome", "w") as out:
            json.dump(["fox" in str(corpus.texts), str(corpus.rejects[:1])], out)
        os._exit(0)
    os.wait()
"""


def numbered(template, count):
    return "".join(template.format(number) for number in range(count))


def mail(header):
    return f"{header}\n\nfox"


def brotli_page():
    headers = b"HTTP/1.1 200 OK\r\nContent-Encoding: br\r\n\r\n"
    body = pa.Codec("brotli", 1).compress(b" " * 50_000_000, asbytes=True)
    return warc_record("response", headers + body, WARC_Target_URI="http://a.org")


def swelling_pdf():
    content = zlib.compress(b"BT /F 1 Tf " + b"(fox) Tj " * 5_000_000 + b"ET")
    before, _, after = pdf(["fox"]).partition(b"<</Length ")
    stream = b"<</Filter/FlateDecode/Length %d>>\nstream\n%b\n" % (len(content), content)
    return before + stream + after[after.index(b"endstream") :]


EMPTY_CHILD, ENTITY, ATTRIBUTE = '<b c{}="d"/>', '<!ENTITY e{} "fox">', 'c{}="d" '
READ = {
    "colours.html": lambda: numbered("<p><font color=#{:06}>fox", 30_000),
    "options.html": lambda: "<select>" + "<option>fox" * 50_000,
    "attributes.html": lambda: f"<p {numbered('a{}=1 ', 50_000)}>fox",
    "styles.html": lambda: f"<p style='{'display:none;' * 50_000}display:block'>fox",
    "attributes.xml": lambda: f"<a><text>fox</text>{numbered(EMPTY_CHILD, 30_000)}</a>",
    "entities.xml": lambda: f"<!DOCTYPE a [{numbered(ENTITY, 10_000)}]>" + "<a>&e1;</a>" * 10_000,
    "comments.xml": lambda: "<a>fox</a>" + "<!-- <? <!DOCTYPE [" * 30_000,
    "brackets.xml": lambda: "<a>fox & " + "<b c=' <" * 30_000 + "</a>",
    "nested.xml": lambda: "<a><text>fox</text>" + "<p>" * 9_000 + "<b/>" * 30_000 + "</p>" * 9_000 + "</a>",
    "feed.xml": lambda: (
        "<rss><item><title>fox</title>" + "<description>" * 9_000 + "</description>" * 9_000 + "</item></rss>"
    ),
    "subject.eml": lambda: mail("Subject:" + " =?utf-8?q?caf=C3=A9?=\n" * 10_000 + " x"),
    "unclosed.eml": lambda: mail("Subject: " + "=?a?q?x" * 50_000),
    "recipients.eml": lambda: mail("To: team:" + numbered(" a{}@example.org,\n", 20_000) + " ;"),
    "comments.eml": lambda: mail("To: " + "(" * 100_000),
    "parts.eml": lambda: "Content-Type: multipart/mixed; boundary=x\n\n" + "--x\n\nfox\n" * 9_000 + "--x--",
    "armor.eml": lambda: mail("To: a@b.org") + "\nbegin 644 a\n" * 30_000 + "\n-----BEGIN PGP MESSAGE-----" * 30_000,
    "times.mbox": lambda: "From a\nTo: a@b.org\n\nfox\nFrom " + "1:00 " * 100_000 + "\nno header",
    "tags.vtt": lambda: "WEBVTT\n\n00:01.000 --> 00:02.000\nfox " + "<v " * 50_000 + "<i>" * 50_000 + "{\\" * 50_000,
    "tags.srt": lambda: (
        "1\n00:00:01,000 --> 00:00:02,000\nfox " + "<font " * 50_000 + "<i>" * 50_000 + "\n\nx" * 50_000
    ),
    "spaces.vtt": lambda: "WEBVTT\n\n00:01.000 --> 00:02.000\nfox<v" + " " * 200_000 + "x\n1" + " " * 200_000 + "x",
    "attributes.sgml": lambda: "<DOC " + "a" * 200_000 + "><TEXT>fox " + "<a " * 50_000 + "</TEXT></DOC>",
}
REFUSED = {
    "deep.html": lambda: "<div>" * 50_000 + "</b>" * 50_000,
    "deep.xml": lambda: "<a>" + "<b>" * 50_000 + "</c>" * 50_000 + "</a>",
    "parameters.eml": lambda: mail('Content-Type: text/plain; a="' + ";" * 200_000),
    "deep.eml": lambda: numbered("Content-Type: multipart/mixed; boundary={0}\n\n--{0}\n", 500) + "\n" * 200_000,
    "empty-parts.eml": lambda: "Content-Type: multipart/mixed; boundary=x\n\n" + "--x\n\n" * 500_000,
    "names.xml": lambda: f"<a><{'b' * 100_000} {numbered(ATTRIBUTE, 20_000)}/></a>",
    "swelling.pdf": swelling_pdf,
    "fields.pdf": lambda: pdf(
        ["fox"], annotations=[f"/Subtype/Widget/FT/Tx/T({n})" for n in range(20_000)], has_form=True
    ),
    "swelling.warc": brotli_page,
}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = tmp_path_factory.mktemp("costly")
    for name, make in (READ | REFUSED).items():
        content = make()
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    subprocess.run([sys.executable, "-c", CAPPED, *folder.iterdir()], cwd=Path(__file__).parents[1], check=True)

    def outcome(name):
        assert (folder / f"{name}.outcome").exists(), "The reader failed, or passed a cap."
        return json.loads((folder / f"{name}.outcome").read_text())

    return outcome


@pytest.mark.parametrize("name", READ)
def test_the_file_is_read_within_the_caps(outcome, name):
    is_counted, _ = outcome(name)
    assert is_counted


@pytest.mark.parametrize("name", REFUSED)
def test_the_file_is_refused_within_the_caps(outcome, name):
    is_counted, rejects = outcome(name)
    assert not is_counted and "over the limit" in rejects
