import base64
import hashlib
import zlib

import pytest
from readers.reading import read, refusal
from readers.samples import pdf


def test_a_pdf_is_its_text_layer(save):
    corpus = read(save("report", pdf(["the trans-", "port budget"], ["page two"])))
    assert corpus.texts == ["the trans- port budget|page two"]
    assert corpus.fields == [{"title": "Budget", "date": "2024-03-01", "pages": 2}]
    assert "no text layer" in refusal(save("scan.pdf", pdf([])))


def test_each_scanned_page_has_a_row(save):
    picture = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    corpus = read(save("a.pdf", pdf(["one"], [], ["three"], ["four"], ["stamp 5"], drawn=picture)))
    assert (corpus.texts, corpus.rejected_lines) == (["one|three|four|stamp 5"], [2, 5])


@pytest.mark.parametrize("has_form", [True, False])
def test_what_was_typed_into_a_form_counts(save, has_form):
    annotations = [
        "/Subtype/Widget/FT/Tx/T(why)/V(red fox)",
        "/Subtype/Widget/FT/Tx/T(secret)/V(hidden)/F 2",
        "/Subtype/Widget/FT/Btn/T(agree)/V/Yes",
        "/Subtype/FreeText/Contents(grey wolf)",
        "/Subtype/Text/Contents(a comment)",
    ]
    corpus = read(save("a.pdf", pdf(["Reason"], annotations=annotations, has_form=has_form)))
    assert (corpus.texts, corpus.rejects) == (
        ["Reason red fox grey wolf"],
        [(1, "the comments on page 1 are not read.")],
    )


def lzw(data):
    codes, word, bits = {bytes([byte]): byte for byte in range(256)}, b"", f"{256:09b}"
    for byte in (data[at : at + 1] for at in range(len(data) + 1)):
        if not byte or word + byte not in codes:
            bits += f"{codes[word]:0{(len(codes) + 2).bit_length()}b}"
            codes[word + byte], word = len(codes) + 2, b""
        word += byte
    return int(bits + "0" * (-len(bits) % 8), 2).to_bytes((len(bits) + 7) // 8)


def run_lengths(data):
    runs = (data[at : at + 128] for at in range(0, len(data), 128))
    return b"".join(b"\x81 " if run == b" " * 128 else bytes([len(run) - 1]) + run for run in runs) + b"\x80"


ENCODERS = {
    "FlateDecode": zlib.compress,
    "Fl": lambda data: zlib.compress(data, wbits=9),
    "LZWDecode": lzw,
    "RunLengthDecode": run_lengths,
    "ASCII85Decode": lambda data: base64.a85encode(data, wrapcol=70) + b"~>",
    "ASCIIHexDecode": lambda data: data.hex(" ").encode() + b">",
}
SHOWN = b"BT /F 12 Tf 72 700 Td (red fox) Tj ET"


def with_stream(content, filters):
    before, _, after = pdf(["fox"]).partition(b"<</Length ")
    stream = f"<</Filter[/{'/'.join(filters.split())}]/Length {len(content)}>>\nstream\n".encode() + content
    return before + stream + after[after.index(b"\nendstream") :]


@pytest.mark.parametrize(
    "filters",
    [
        "Fl",
        "LZWDecode",
        "RunLengthDecode",
        "ASCII85Decode FlateDecode",
        "ASCIIHexDecode LZWDecode",
        "FlateDecode FlateDecode",
        "FlateDecode RunLengthDecode",
    ],
)
def test_expansion_is_limited_whatever_the_filters(save, filters):
    content = b" " * 250_000 + SHOWN
    for name in reversed(filters.split()):
        content = ENCODERS[name](content)
    path = save("a.pdf", with_stream(content, filters))
    assert read(path, max_expansion=3).texts == ["red fox"]
    assert "--max-expansion" in refusal(path, max_expansion=2)


def rc4(key, data):
    state, other, out = list(range(256)), 0, bytearray()
    for at in range(256):
        other = (other + state[at] + key[at % len(key)]) % 256
        state[at], state[other] = state[other], state[at]
    other = 0
    for number, byte in enumerate(data, 1):
        at = number % 256
        other = (other + state[at]) % 256
        state[at], state[other] = state[other], state[at]
        out.append(byte ^ state[(state[at] + state[other]) % 256])
    return bytes(out)


def test_and_in_a_file_that_is_encrypted_with_no_password(save):
    padding = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")
    key = hashlib.md5(padding + b"o" * 32 + b"\xfc\xff\xff\xff" + b"id").digest()[:5]
    content = rc4(hashlib.md5(key + b"\x06\0\0\0\0").digest()[:10], zlib.compress(b" " * 250_000 + SHOWN))
    lock = f"/ID[(id)(id)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U<{rc4(key, padding).hex()}>>>"
    path = save("a.pdf", with_stream(content, "FlateDecode").replace(b"/Info 4 0 R", lock.encode()))
    assert read(path, max_expansion=3).texts == ["red fox"]
    assert "--max-expansion" in refusal(path, max_expansion=2)
