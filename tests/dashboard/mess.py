"""A corpus as people really have them: punctuation, several scripts, copies, shared ids, and fields with gaps."""

import random
from datetime import datetime, timedelta

from running import write_jsonl

import termchurn

FOOTER = "This message, and any files with it, are private: if you got it by mistake, please tell us, and delete it."
ARABIC = "IBM قالت الشركة إن أسعار النفط ارتفعت في السوق هذا الأسبوع"
OWNERS = ["O'Brien & <b>Sons</b>", "a/b?c=d#e", "Zoë", None]
SENTENCES = [
    "We hold to life, liberty, and a working {}.",
    "The {} is slow; the café's {} isn't (see AT&T, C++, 5*3 | {{x}} and ~/notes).",
    "My {} fails. <img src=x onerror=alert(1)> Please send a new {}!",
    "İstanbul 東京 😀 needs a {} and\n\n  another {}.",
]
THINGS = ["printer", "cable", "screen", "driver", "router", "battery", "mouse", "laptop", "modem", "server"]
# Too long for an address.
CONTRACT = ", ".join(f"clause{number} binds" for number in range(400))


def _reports(first, count, extra=""):
    chance = random.Random(first)
    for number in range(first, first + count):
        sentences = [sentence.format(*chance.sample(THINGS, 2)) for sentence in chance.sample(SENTENCES, 2)]
        own = " ".join(chance.choices(THINGS, k=12))
        yield {
            "id": f"<u>{number}</u> & co",
            "text": " ".join([*sentences, own, extra, FOOTER * (number % 9 == 0)]),
            "opened at": str(datetime(2024, 1, 1, 9) + timedelta(hours=12 * number)),
            "owner": OWNERS[number % 4],
            "labels": chance.sample(["bug", "it's odd", "x, y"], number % 3),
            "user": {"stars": number % 5, "paid": number % 2 == 0},
        }


def build_messy_store(folder):
    """Between its two runs one file goes, and one comes, whose last week has a spike."""
    inbox = folder / "my inbox"
    inbox.mkdir()
    kept = list(_reports(0, 154))
    odd = [ARABIC, ARABIC + " أيضا", f"First. {CONTRACT}", f"{CONTRACT}. Second, changed."]
    write_jsonl(inbox / "kept.jsonl", [*kept, *({"id": "twin", "text": text} for text in odd)])
    gone = write_jsonl(inbox / "gone.jsonl", _reports(20, 30, "The old fax is jammed."))
    termchurn.run(inbox, store=folder / "store", workers=1, repeats=12)
    gone.unlink()
    write_jsonl(inbox / "new.jsonl", _reports(154, 14, "Error 503 at checkout."))
    return termchurn.run(inbox, store=folder / "store", workers=1, repeats=12)
