import pytest
from readers.reading import read, refusal

from termchurn.readers import sections


@pytest.mark.parametrize("reach", [40, sections.REACH])
def test_records_in_plain_text(save, monkeypatch, reach):
    monkeypatch.setattr(sections, "REACH", reach)
    monkeypatch.setattr("termchurn.inputs.streams.BLOCK_BYTES", 7)
    pair = "01/03/24, 09:11 - Ana Reyes: lunch at\nthe pier\n02/03/24, 09:12 - Bö: yes\n"
    path = save("chat.txt", "Messages are encrypted\n" + pair * 200)
    monkeypatch.setattr("termchurn.inputs.decoding.BLOCK_BYTES", 7)
    corpus = read(path, record_pattern=r"^(?P<sent>\S+), \S+ - (?P<who>[^:]+): ")
    assert corpus.texts == ["lunch at the pier", "yes"] * 200
    assert (corpus.lines[:3], corpus.rejected_lines) == ([2, 4, 5], [1])
    assert corpus.fields[1] == {"sent": "02/03/24", "who": "Bö"}
    assert "matches nowhere" in refusal(path, record_pattern="^Subject:")


def test_a_matched_record_may_be_too_large_or_undecodable(save):
    path = save("log.txt", b"@ red\n@ " + b"x" * 99 + b"\n@ caf\xe9\n@ fox\n")
    corpus = read(path, record_pattern="^@ ", limit=50, on_error="skip")
    assert (corpus.texts, corpus.rejected_lines) == (["red", "fox"], [2, 3])
