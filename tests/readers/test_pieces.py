import random
from itertools import pairwise

import pytest

from termchurn.bounds import Bounds
from termchurn.corpus.shards.splits import read_batches
from termchurn.readers import InputFile
from termchurn.readers.pieces import cut_records, line_ends
from termchurn.settings import Settings


@pytest.mark.parametrize("seed", range(30))
def test_skimming_lines_gives_the_pieces_that_scanning_them_all_does(seed):
    rng = random.Random(seed)
    text = b"".join(b"x" * rng.choice([0, 1, 5, 30, 90]) + b"\n" for _ in range(200)) + rng.choice([b"", b"x"])
    blocks = [text[start:end] for start, end in pairwise([0, *sorted(rng.sample(range(len(text)), 150)), len(text)])]
    sizes = rng.choice([1, 40, 300, 10_000]), rng.choice([30, 60, 1000])

    def every_line(block):
        return line_ends(block)

    assert list(cut_records(iter(blocks), line_ends, *sizes)) == list(cut_records(iter(blocks), every_line, *sizes))


def test_a_piece_of_very_short_records_ends_early():
    data = b"x\n" * 1_000_000
    pieces = list(cut_records(iter([data]), line_ends, 8 << 20, 1 << 20))
    assert b"".join(piece.data for piece in pieces) == data
    assert [piece.data.count(b"\n") for piece in pieces] == [262_144] * 3 + [213_568]


def test_a_batch_does_not_join_those_pieces_again(save):
    file = InputFile(str(save("a.jsonl", "x\n" * 1_000_000)), "a.jsonl", "jsonl", 2_000_000)
    assert [len(batch) for batch in read_batches([file], Settings(), Bounds(), 1 << 20)] == [1] * 4
