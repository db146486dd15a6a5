import random

import pytest
from running import write_jsonl

import termchurn

PLANTED = "payment gateway timeout"
FOOTER = "please do not reply to this message because nobody here ever reads the mailbox"
WORDS = [f"{first}{second}" for first in ("ba", "ke", "mi", "so", "tu", "ra") for second in ("lo", "n", "ttle", "sh")]


def ticket(chance, month, number):
    words = chance.choices([*WORDS, "the", "of", "and"], k=chance.randint(5, 25))
    day = chance.randint(1, 28)
    name = ["jan", "feb", "mar"][month - 1]
    sentences = [" ".join(words), f"seen on 2024-{month:02}-{day:02}", f"due {day} {name} {chance.randint(100, 999)}"]
    if month == 3 and number < 40:
        sentences[0] = " ".join([*words[:3], PLANTED, *words[3:]])
    if month == 3 and number == 40:
        sentences += ["kernel panic at address zero"] * 2000
    if month == 2 and number < 30:
        sentences.append(FOOTER)
    return {"id": f"{month}-{number}", "text": ". ".join(sentences), "created": f"2024-{month:02}-{day:02}"}


@pytest.fixture(scope="session")
def tickets():
    chance = random.Random(0)
    return [ticket(chance, month, number) for month in (1, 2, 3) for number in range(3300)]


@pytest.fixture(scope="session")
def ticket_store(tickets, tmp_path_factory):
    """With several shards."""
    folder = tmp_path_factory.mktemp("tickets")
    write_jsonl(folder / "a.jsonl", tickets)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TERMCHURN_BOUNDS", '{"piece_bytes": 200000}')
        return termchurn.run(folder / "a.jsonl", store=folder / "store", group_by="created:month")
