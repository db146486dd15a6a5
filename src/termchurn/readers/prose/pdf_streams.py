"""How far a PDF's streams expand. PDFium decodes each whole, and has no limit. The filters are those of ISO 32000."""

import base64
import re
import zlib
from collections.abc import Callable
from contextlib import suppress

_STREAM = re.compile(rb"stream(?<!endstream)[ \t]*(?:\r\n?|\n)")
_FILTER = re.compile(rb"/(Fl|LZW|R(?:L|unLength)|A(?:SCII)?85|AHx|ASCIIHex)(?:ate)?(?:Decode)?\b")
_NEVER_DECODED = re.compile(rb"/Subtype\s*/Image|/EmbeddedFile")
_LZW_CLEAR, _LZW_END, _LZW_CODES = 256, 257, 4096


def expands_past(data: bytes, room: int) -> bool:
    at = 0
    while room >= 0 and (stream := _STREAM.search(data, at)):
        about = data[at : stream.start()].rpartition(b" obj")[2]
        end = data.find(b"endstream", stream.end())
        at = end if end >= 0 else len(data)
        if not _NEVER_DECODED.search(about):
            # The filter may be named in another object.
            room -= _largest_form(data[stream.end() : at], _FILTER.findall(about) or [b"Fl"], room)
    return room < 0


def _largest_form(content: bytes, filters: list[bytes], room: int) -> int:
    largest = 0
    with suppress(zlib.error, ValueError):
        for name in filters:
            content = _DECODERS[name](content, room)
            if (largest := max(largest, len(content))) > room:
                break
    return largest


def _flate(content: bytes, room: int) -> bytes:
    """The header and checksum are passed over, since PDFium keeps what it has inflated when a checksum is wrong."""
    return zlib.decompressobj(-zlib.MAX_WBITS).decompress(content[2:], room + 1)


def _lzw(content: bytes, room: int) -> bytes:
    words, previous = [bytes([code % 256]) for code in range(_LZW_END + 1)], b""
    decoded, held, bits = bytearray(), 0, 0
    for byte in content:
        held, bits = held << 8 | byte, bits + 8
        if bits < (width := min(len(words) + 1, _LZW_CODES - 1).bit_length()):
            continue
        code, held = divmod(held, 1 << (bits := bits - width))
        if code == _LZW_END or len(decoded) > room:
            break
        if code == _LZW_CLEAR:
            words, previous = words[: _LZW_END + 1], b""
            continue
        word = words[code] if code < len(words) else previous + previous[:1]
        if previous and len(words) < _LZW_CODES:
            words.append(previous + word[:1])
        decoded += (previous := word)
    return bytes(decoded)


def _run_lengths(content: bytes, room: int) -> bytes:
    decoded, at = bytearray(), 0
    while at < len(content) and (count := content[at]) != 128 and len(decoded) <= room:
        size, times = (count + 1, 1) if count < 128 else (1, 257 - count)
        decoded += content[at + 1 : at + 1 + size] * times
        at += 1 + size
    return bytes(decoded)


def _ascii_85(content: bytes, room: int) -> bytes:
    return base64.a85decode(content.partition(b"~")[0])


def _ascii_hex(content: bytes, room: int) -> bytes:
    digits = b"".join(content.partition(b">")[0].split())
    return base64.b16decode(digits + b"0" * (len(digits) % 2), casefold=True)


_DECODERS: dict[bytes, Callable[[bytes, int], bytes]] = {
    b"Fl": _flate,
    b"LZW": _lzw,
    **dict.fromkeys((b"RL", b"RunLength"), _run_lengths),
    **dict.fromkeys((b"A85", b"ASCII85"), _ascii_85),
    **dict.fromkeys((b"AHx", b"ASCIIHex"), _ascii_hex),
}
