import gzip

import pyarrow as pa
import pytest
from readers.reading import read, refusal
from readers.samples import warc_record

WET = [warc_record("warcinfo", b"software: x")] + [
    warc_record("conversion", b"red fox", WARC_Target_URI=f"http://a.org/{n}", WARC_Block_Digest="sha1:X")
    for n in "123"
]


def response(status, headers, body, **about):
    content = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    return warc_record("response", content, WARC_Target_URI="http://a.org", **about)


def test_a_crawled_page_with_a_byte_order_mark(save):
    page = b"HTTP/1.1 200 OK\r\n\r\n" + "<p>red fox".encode("utf-16")
    assert read(save("a.warc", warc_record("response", page, WARC_Target_URI="http://a.org"))).texts == ["red fox"]


def test_wet(save):
    corpus = read(save("a.warc.wet.gz", b"".join(map(gzip.compress, WET))))
    assert corpus.texts == ["red fox"] * 3
    assert corpus.fields[2] == {"url": "http://a.org/3", "date": "2024-03-01T09:00:00Z"}


@pytest.mark.parametrize("missing", [6, 12, 30, 100])
def test_a_warc_file_that_is_cut_short(save, missing):
    corpus = read(save("a.wet", b"".join(WET)[:-missing]), on_error="skip")
    assert (corpus.texts, corpus.rejected_lines) == (["red fox"] * 2, [4])


def test_warc(save):
    records = [
        warc_record("request", b"GET / HTTP/1.1\r\n\r\n", WARC_Target_URI="http://a.org"),
        response("200 OK", "Content-Type: text/html; charset=latin-1", b"<script>no</script><p>caf\xe9"),
        response("200 OK", "Content-Type: text/plain\r\nContent-Encoding: gzip", gzip.compress(b"red fox")),
        response("404 Gone", "Content-Type: text/html", b"not found"),
        response("200 OK", "Content-Type: image/png", b"\x89PNG"),
        response("200 OK", "Content-Type: text/plain", b"x" * 999),
    ]
    corpus = read(save("a.warc", b"".join(records)), limit=500, on_error="skip")
    assert (corpus.texts, corpus.lines, corpus.rejected_lines) == (["café", "red fox"], [2, 3], [4, 5, 6])
    assert "WARC-Target-URI" in refusal(save("a.warc", warc_record("response", b"HTTP/1.1 200 OK\r\n\r\n")))


@pytest.mark.parametrize(("name", "codec"), [("br", "brotli"), ("zstd", "zstd"), ("X-Gzip", "gzip")])
@pytest.mark.parametrize("is_chunked", [False, True])
def test_content_encodings(save, name, codec, is_chunked):
    body, headers = pa.compress(b"<p>red fox", codec, asbytes=True), f"Content-Encoding: {name}"
    if is_chunked:
        body, headers = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body), headers + "\r\nTransfer-Encoding: chunked"
    assert read(save("a.warc", response("200 OK", headers, body))).texts == ["red fox"]


def test_each_record_that_is_no_page_has_a_row(save):
    records = [
        response("200 OK", "Server: x", b"red fox", WARC_Record_ID="<urn:1>"),
        warc_record("conversion", b"red fox", WARC_Target_URI="http://a.org", WARC_Refers_To="<urn:1>"),
        warc_record("revisit", b"", WARC_Target_URI="http://a.org"),
        response("200 OK", "Content-Encoding: compress", b"x"),
        response("200 OK", "Content-Encoding: br", b"\xff not brotli"),
        response("200 OK", "Server: x", gzip.compress(b"undeclared")),
        response("200 OK", "Content-Encoding: gzip", gzip.compress(b"red fox " * 9)[:10]),
    ]
    corpus = read(save("a.warc", b"".join(records)))
    assert (corpus.texts, corpus.rejected_lines) == (["red fox"], [2, 3, 4, 5, 6, 7])
