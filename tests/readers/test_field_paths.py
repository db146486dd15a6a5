import json

import pytest
from readers.reading import read, refusal

PARTS = [{"type": "text", "text": "red fox"}, {"type": "image_url", "image_url": {"url": "p.png"}}]
CHAT = json.dumps({"messages": [{"role": "user", "content": "a cat"}, {"role": "assistant", "content": PARTS}]})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("messages.content", "a cat|red fox"),
        ("messages.content.text", "a cat|red fox"),
        ("messages[role=assistant].content", "red fox"),
        ("messages[0].content", "a cat"),
    ],
)
def test_strings_mixed_with_parts(save, path, text):
    corpus = read(save("a.jsonl", CHAT), text_field=path)
    assert corpus.texts == [text]
    assert "a cat" not in str(corpus.fields) and corpus.fields[0]["messages.role"] == ["user", "assistant"]


def test_a_choice_may_match_nothing_but_must_name_a_field(save):
    path = save("a.jsonl", CHAT)
    assert read(path, text_field="messages[role=system].content").texts == []
    assert "no field" in refusal(path, text_field="messages[rule=user].content")


def test_a_part_with_its_words_elsewhere_is_not_dropped(save):
    assert "text.value" in refusal(save("a.jsonl", '{"text": [{"type": "line", "value": "red fox"}]}'))
