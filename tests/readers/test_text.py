import bz2
import gzip
import lzma
import random
import tracemalloc

import pyarrow as pa
import pytest
from readers.reading import read, refusal

from termchurn.readers import InputFile, cut
from termchurn.settings import Settings

PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("docs", "texts", "lines"),
    [
        ("file", ["red fox jumps high"], [1]),
        ("line", ["red", "fox", "jumps", "high"], [2, 3, 6, 8]),
        ("paragraph", ["red fox", "jumps", "high"], [2, 6, 8]),
    ],
)
def test_documents_are_the_same_with_any_line_ends(save, any_blocks, end, docs, texts, lines):
    corpus = read(save("a.txt", "\nred\nfox\n\n \t\njumps\n\xa0\nhigh".replace("\n", end)), docs=docs)
    assert (corpus.texts, corpus.lines) == (texts, lines)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1251", "shift_jis"])
def test_characters_survive_a_block_end_at_every_byte(save, any_blocks, encoding):
    path = save("a.txt", ("Привет мир\r\n" * 5).encode(encoding))
    assert read(path, docs="line", encoding=encoding).texts == ["Привет мир"] * 5


def test_byte_order_mark_is_dropped(save):
    assert read(save("a.txt", b"\xef\xbb\xbfcat cat")).texts == ["cat cat"]


@pytest.mark.parametrize(
    ("content", "keywords", "place"),
    [
        (b"good \xff text\nred fox", {}, "line 1"),
        (b"fine\nfine\ncaf\xe9", {}, "line 3"),
        (b"fine\n\xed\xa0\x80", {"docs": "line"}, "line 2"),
        (b"fine\n\x81", {"docs": "line", "encoding": "cp1252"}, "line 2"),
        ("red fox".encode("utf-16-le"), {}, "NUL"),
        (b"red fox\n", {"encoding": "utf-16"}, "line 1"),
        (b"red\n\0fox", {}, "line 2"),
    ],
)
def test_bad_bytes_name_the_file_the_place_and_the_flag(save, content, keywords, place):
    message = refusal(save("bad.txt", content), **keywords)
    assert "bad.txt" in message and place in message and "--encoding" in message


def test_a_late_nul_is_left_to_the_tokeniser(save):
    assert read(save("a.txt", b"a " * 4096 + b"\0b")).texts[0].endswith("a \0b")


def test_skipping_lists_bad_lines_and_binary_files(save, tmp_path):
    save("a.txt", b"red\nb\xffd\nfox\n")
    save("b.txt", b"\x89PNG\0\0")
    corpus = read(tmp_path, docs="line", on_error="skip")
    assert (corpus.texts, corpus.lines, corpus.rejected_lines) == (["red", "fox"], [1, 3], [2, 1])


def test_long_lines_and_junk_runs_arrive_whole(save):
    lines = [" ".join(["word"] * 70_000), "QUJD" * 25_000 + " red fox", "<unk> NULL NaN NA"]
    assert read(save("a.txt", "\n".join(lines)), docs="line").texts == lines


@pytest.mark.parametrize("format", ["text", "jsonl", "json", "csv", "tsv", "parquet", "gigaword"])
@pytest.mark.parametrize("content", [b"", gzip.compress(b"")])
def test_an_empty_file_gives_no_piece(save, format, content):
    path = str(save("empty", content))
    assert list(cut(InputFile(path, path, format, len(content)), Settings(), 100, 100)) == []


def test_a_piece_ends_with_the_line_that_fills_it(save, any_blocks):
    path = str(save("a.txt", "aaa\nbb\nc\ndddddd\ne"))
    pieces = cut(InputFile(path, path, "text", 0), Settings(docs="line"), 5, 100)
    assert [(piece.data, piece.line) for piece in pieces] == [(b"aaa\nbb\n", 1), (b"c\ndddddd\n", 3), (b"e", 5)]


@pytest.mark.parametrize("suffix", PACKERS)
class TestArchives:
    def test_joined_members_are_all_read(self, save, suffix):
        pack = PACKERS[suffix]
        path = save(f"a.txt.{suffix}", pack(b"red\n") + pack(b"") + pack(b"fox " * 200_000))
        assert [len(text) for text in read(path, docs="line").texts] == [3, 799_999]

    def test_a_cut_at_any_byte_is_refused(self, save, suffix):
        first = PACKERS[suffix](b"red\n")
        both = first + PACKERS[suffix](b"fox\n")
        for size in set(range(1, len(both))) - {len(first)}:
            assert f"a.txt.{suffix}" in refusal(save(f"a.txt.{suffix}", both[:size]))

    def test_a_damaged_second_member_is_refused(self, save, suffix):
        member = PACKERS[suffix](b"red\n")
        assert "damaged" in refusal(save(f"a.txt.{suffix}", member + b"junk" + member[4:]))

    def test_skipping_keeps_what_came_before_the_cut(self, save, suffix):
        rng = random.Random(0)
        lines = [rng.randbytes(50).hex() for _ in range(12_000)]
        packed = PACKERS[suffix]("\n".join(lines).encode())
        corpus = read(save(f"a.txt.{suffix}", packed[:-1000]), sizes=(9999, 1 << 23), docs="line", on_error="skip")
        assert len(corpus.texts) > 5000 and corpus.texts == lines[: len(corpus.texts)]
        assert corpus.rejected_lines == [len(corpus.texts) + 1] and "truncated" in corpus.rejects[0][1]


def test_an_inflating_document_is_refused_without_being_held(save):
    path = save("bomb.txt.gz", gzip.compress(b"a " * 500_000) * 300)
    read(save("warm.txt.gz", gzip.compress(b"a")))
    tracemalloc.start()
    message = refusal(path, limit=10_000_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert "10 MB" in message and "--docs" in message and "--memory" in message
    assert peak < 15_000_000


def test_skipping_goes_on_after_a_document_over_the_limit(save, any_blocks):
    path = save("a.txt", "\n".join(["a" * 10, "b" * 11, "c", "d" * 50, "e" * 10, "f" * 11]))
    corpus = read(path, docs="line", limit=10, on_error="skip")
    assert (corpus.lines, corpus.rejected_lines) == ([1, 3, 5], [2, 4, 6])
