"""A dashboard in a process of its own, and a corpus whose every text would do harm as markup, a link or a formula."""

import random
import re
import subprocess
from contextlib import contextmanager

import httpx
from running import TERMCHURN, write_jsonl

import termchurn

MARKUP = "<img/src=x/onerror=window.harmed=1>"
AWKWARD_WORDS = [
    *("a/b", "c#", "why?", "100%", "%2F", "at&t", "..", "../up", "c++", "'\"q", "&lt;", "%{x}", "{{7*7}}"),
    *(MARKUP, "<b>bold</b>", "</script>", "=1+1"),
]
GROUPS = ["<i>north</i> & co", "=south/../?#"]


def tickets(count, seed, extra=""):
    chance = random.Random(seed)
    fillers = ["printer", "cable", "screen", "driver", "router", "battery", "mouse", "laptop", "modem", "server"]
    for number in range(count):
        topic = "password reset link" if number % 2 else "credit card refund"
        a, b, c, d = chance.sample(fillers, 4)
        awkward = AWKWARD_WORDS[number % len(AWKWARD_WORDS)]
        text = f"the {a} {topic} {b} of the {awkward} {c} is in a {d} {extra}"
        if number % 10 == 0:
            text += " this message and any files with it are meant for you alone"
        yield {"id": f"<u>{seed}-{number}</u>", "team": GROUPS[number % 2], "text": text}


def publish(folder, **settings):
    """Count what is in the folder's inbox."""
    flags = {"tokenizer": "whitespace", "ngrams": (1, 4), "workers": 1, "on_error": "skip"}
    return termchurn.run(folder / "<s>inbox", store=folder / "store", **flags | settings)


def deliver(folder, name, records):
    (folder / "<s>inbox").mkdir(exist_ok=True)
    return write_jsonl(folder / "<s>inbox" / name, records)


@contextmanager
def dashboard(store, *flags, **options):
    """A client of `termchurn dashboard`, which must then stop cleanly and have logged no traceback."""
    command = [*TERMCHURN, "dashboard", "--store", store, "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            first_line = process.stderr.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+", first_line)
            assert address, first_line + process.stderr.read()
            with httpx.Client(base_url=address[0], timeout=60, trust_env=False, follow_redirects=True) as client:
                client.pid = process.pid
                yield client
        finally:
            process.terminate()
        log = process.stderr.read()
    assert "Traceback" not in log, log
    assert process.returncode == 0
