import random

import pytest

import termchurn
from termchurn.settings import Settings
from termchurn.tokens import segments

FOOTER = (
    "This message is confidential, and meant only for the person named above. If it has reached you by mistake, "
    "please tell the sender at once; then delete every copy that you hold"
)
STORY = " ".join(f"Line{number} tells" for number in range(150))


@pytest.fixture(scope="module")
def mail(own_environment, tmp_path_factory):
    """A footer that some copies alter, a story that is told twice and ends like the footer starts, and a hex dump."""
    rng, texts = random.Random(0), []
    for number in range(30):
        words = FOOTER.split()
        if number % 5 == 4:
            words[rng.randrange(len(words))] = f"altered{number}"
        texts.append(f"Note{number}: {' '.join(words)} bye{number}")
    texts += [f"{STORY} {FOOTER[:59]}"] * 2 + ["dump " + "ff 00 0a " * 400]
    return termchurn.run(termchurn.documents(texts), store=tmp_path_factory.mktemp("mail"), repeats=8, workers=1)


def test_a_passage_appears_once_and_filler_last(mail):
    footer, story, dump = mail.repeats()["wording"]
    assert story.startswith(STORY) and footer in FOOTER and dump.startswith(("ff", "00", "0a"))
    assert mail.repeats(by="df")["wording"][0] in FOOTER
    assert mail.repeats(1, 1).equals(mail.repeats()[1:2])


def test_everything_is_the_table_in_plain_order(mail):
    rows = mail.sql("SELECT text, n, tf, df FROM repeats").rows()
    assert len(rows) > 8
    by_tokens = sorted(rows, key=lambda row: (-row[1] * (row[2] - 1), -row[2], row[0]))
    assert mail.repeats(0, everything=True)[:, :4].rows() == by_tokens
    assert mail.repeats(0, by="df", everything=True)[:, :4].rows() == sorted(by_tokens, key=lambda row: -row[3])


@pytest.mark.parametrize("where", [None, "third = 1"])
def test_the_original_text_is_that_of_the_first_document(kin, where):
    rows = kin.store.repeats(0, everything=True, where=where).select("text", "wording", "id").rows()
    assert len(rows) > 20
    for text, original_text, number in rows:
        assert original_text in kin.records[int(number)]["text"]
        assert " ".join(map(" ".join, segments(original_text, Settings()))) == text
