"""`schedule --watch` and `--notify`, with a real server, and a receiver on loopback."""

import json
import random
import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from running import TERMCHURN, wait_until, write_jsonl

from flows.orchestrating import RARELY, background
from termchurn.cache import write_checked
from termchurn.errors import UsageError
from termchurn.flows import notifying
from termchurn.flows.ledger import Ledger

SECRET = "s3cr3t-t0ken"


class Handler(SimpleHTTPRequestHandler):
    """Takes webhooks, except at the paths that are `down`, and serves files to those who give the secret."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        name = self.path.split("/")[1]
        if name not in self.server.down:
            self.server.received.setdefault(name, []).append(body)
        self.send_response(500 if name in self.server.down else 200)
        self.end_headers()

    def send_head(self):
        return super().send_head() if self.path.endswith(f"?signature={SECRET}") else self.send_error(403)

    def log_message(self, *words):
        pass


@pytest.fixture
def receiver(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as receiver:
        receiver.down, receiver.received, receiver.address = set(), {}, f"127.0.0.1:{receiver.server_port}"
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        yield receiver
        receiver.shutdown()


def tickets(day, prefix, count, planted=""):
    rng = random.Random(prefix)
    words = [f"word{letter}" for letter in "abcdefgh"]
    texts = [", ".join([*rng.sample(words, 3), planted]) for _ in range(count)]
    return [{"id": f"{prefix}{at}", "created": f"2024-03-{day:02}", "text": text} for at, text in enumerate(texts)]


@pytest.mark.slow
def test_each_spike_is_announced_once_and_no_secret_is_recorded(server, receiver, tmp_path):
    store, folder, log = tmp_path / "store", tmp_path / "tickets", tmp_path / "log"
    folder.mkdir()
    write_jsonl(tmp_path / "old.jsonl", [ticket for day in range(1, 6) for ticket in tickets(day, f"q{day}-", 60)])
    write_jsonl(folder / "a.jsonl", tickets(5, "<b>fire</b>", 30, "printer fire"))
    inputs = [folder, f"http://{receiver.address}/old.jsonl?signature={SECRET}"]
    flags = ["--cron", RARELY, "--store", store, "--workers", 1, "--watch", "created:day"]
    flags += ["--ignore", f"{SECRET}|password \\w+", "--where", f"id <> '{SECRET}'"]
    flags += [f"--notify=json://me:{SECRET}@{receiver.address}/{name}/{SECRET}" for name in ("steady", "flaky")]

    def messages(name):
        return [body["message"] for body in receiver.received.get(name, ())]

    def events():
        return server.post("/events/filter", filter={"event": {"name": ["termchurn.spikes.found"]}, "order": "ASC"})

    with background([*TERMCHURN, "schedule", *inputs, *flags], log, env=server.env):
        deployment = server.deployment_of(store)

        def run_once():
            run = server.trigger(deployment)
            assert server.ending(run)["name"] == "Completed", log.read_text()
            return run

        receiver.down = {"flaky"}
        first = run_once()
        (fire,) = messages("steady")
        assert fire.startswith(
            '2024-03-05: "printer fire" in 30 documents, against 0.0 expected. Examples: <b>fire</b>0'
        )
        assert messages("flaky") == []
        warned = "Could not notify URL 2 of --notify (JSON): HTTP status 500."
        assert wait_until(lambda: [each for each in server.logs(first) if warned in each["message"]])[0]["level"] == 30

        # Nothing has changed, so only the failed delivery is left to do.
        receiver.down = set()
        run_once()
        assert messages("steady") == messages("flaky") == [fire]

        # The rest of that day brings a second spike, and the next day has begun.
        write_jsonl(folder / "b.jsonl", tickets(5, "late", 30, "error 503") + tickets(6, "next", 20))
        write_jsonl(folder / "misdated.jsonl", [{"id": "typo", "created": "9999-12-31", "text": "worda"}])
        last = run_once()
        assert messages("steady") == messages("flaky")
        assert [message.split('"')[1::2] for message in messages("steady")] == [["printer fire"], ["error 503"]]

        # That day is the latest again, and what it has is no news.
        (folder / "b.jsonl").unlink()
        run_once()
        assert len(messages("steady")) == 2

    (table,) = (each for each in server.artifacts(last, "table") if each["key"].startswith("spikes-store-"))
    assert {row["ngram"] for row in json.loads(table["data"])} == {"printer fire", "error 503"}
    wait_until(lambda: events()["total"] >= 2)
    announced = [[(row["ngram"], row["count"]) for row in event["payload"]["spikes"]] for event in events()["events"]]
    assert announced == [[("printer fire", 30)], [("error 503", 30)]]

    assert deployment["parameters"]["inputs"][1] == f"http://{receiver.address}/old.jsonl#2"
    assert {path.read_text() for path in store.glob("runs/*.ignore")} == {json.dumps([flags[9]])}
    for path in [log, server.home / "log", *server.home.glob("prefect.db*"), *store.rglob("*")]:
        assert path.is_dir() or path.suffix == ".ignore" or SECRET.encode() not in path.read_bytes(), path


@pytest.mark.parametrize(
    ("form", "shown"),
    [("text", "<b>x</b> [a](b)"), ("html", "&lt;b&gt;x&lt;/b&gt;"), ("markdown", r"\<b\>x\</b\> \[a\]\(b\)")],
)
def test_corpus_text_stays_text(receiver, monkeypatch, form, shown):
    monkeypatch.setenv("TERMCHURN_NOTIFY", f"json://{receiver.address}/hook?format={form}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (recipient,) = notifying.recipients()
    assert recipient.send("title", ["<b>x</b> [a](b) @everyone a@b.example \x1b[31m"]) is None
    message = receiver.received["hook"][0]["message"]
    assert shown in message
    assert "@everyone" not in message
    assert "a@b" in message
    assert "\x1b" not in message


def test_a_bad_url_is_not_quoted(monkeypatch, caplog):
    monkeypatch.setenv("TERMCHURN_NOTIFY", f"json://127.0.0.1/fine nonsense://{SECRET}")
    with pytest.raises(UsageError, match="URL 2") as caught:
        notifying.recipients()
    assert SECRET not in str(caught.value) + caplog.text


@pytest.mark.parametrize(
    ("period", "ngram", "examples", "is_same"),
    [
        ("2024-03", "error 503", ["9"], True),
        ("2024-03", "gateway error 503", ["2", "9"], True),
        ("2024-03", "error", ["8", "9"], False),
        ("2024-03", "error 5031", ["1"], False),
        ("2024-04", "error 503", ["1"], False),
    ],
)
def test_a_reworded_spike_is_not_news(tmp_path, period, ngram, examples, is_same):
    ledger = Ledger(tmp_path / "ledger")
    known = ledger.entry("created:month", "2024-03", "error 503", ["1", "2"])
    assert known.is_same_as(ledger.entry("created:month", period, ngram, examples)) == is_same


def test_a_ledger_with_words_keeps_its_memory_and_loses_the_words(tmp_path):
    spike = {"watch": "created:day", "period": "2024-03-05", "ngram": "printer fire", "examples": ["ticket-1"]}
    kept = {"latest": {"created:day": "2024-03-05"}, "spikes": [spike | {"sent_to": ["key"], "is_owed": False}]}
    write_checked(path := tmp_path / "ledger", json.dumps(kept).encode())
    Ledger(path).save()
    assert not re.search(b"printer|ticket", path.read_bytes())
    ledger = Ledger(path)
    assert ledger.earlier(ledger.entry(**spike)).sent_to == ["key"]


def test_a_long_message_reaches_discord_in_parts_and_as_text(receiver, monkeypatch):
    monkeypatch.setenv("TERMCHURN_NOTIFY", f"discord://{'1' * 24}/{'t' * 64}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (recipient,) = notifying.recipients()
    recipient.service[0].notify_url = f"http://{receiver.address}/discord"
    recipient.service[0].request_rate_per_sec = 0
    assert recipient.send("title", [f"spike{number} [a](b) {'word ' * 30}" for number in range(25)]) is None
    parts = [body["content"] for body in receiver.received["discord"]]
    assert max(map(len, parts)) <= 2000
    assert re.findall(r"spike(\d+)", " ".join(parts)) == list(map(str, range(25)))
    assert "[a](b)" not in " ".join(parts)


WATCHING = """
import sys
from termchurn.flows import analyze

analyze(sys.argv[1], store=sys.argv[2], watch="created:day", workers=1, keep=int(sys.argv[3]), ignore=sys.argv[4:])
"""


@pytest.mark.slow
def test_nothing_of_a_removed_document_is_recorded_or_sent(server, receiver, tmp_path):
    store, folder = tmp_path / "store", tmp_path / "tickets"
    folder.mkdir()
    usual = [ticket for day in range(1, 6) for ticket in tickets(day, f"q{day}-", 60)]
    nameless = [ticket | {"id": None} for ticket in tickets(5, "fire", 30, "printer fire")]
    write_jsonl(folder / "a.jsonl", usual + nameless)
    write_jsonl(folder / "b.jsonl", tickets(5, "zeno", 30, "zeno quux"))

    def run_once(keep):
        variables = server.env | {"TERMCHURN_NOTIFY": f"json://{receiver.address}/hook"}
        subprocess.run([sys.executable, "-c", WATCHING, folder, store, str(keep), SECRET], env=variables, check=True)
        run = server.runs(store)[-1]
        return json.dumps([run, server.artifacts(run, "table"), server.logs(run)])

    receiver.down = {"hook"}
    assert "zeno quux" in run_once(keep=2)
    assert b"zeno" not in (store / "alerts.ledger").read_bytes()

    receiver.down = set()
    (folder / "b.jsonl").unlink()
    recorded = run_once(keep=2)
    assert "changes-store" in recorded
    assert "zeno" not in recorded
    assert SECRET not in recorded
    (sent,) = receiver.received["hook"]
    assert '"printer fire"' in sent["message"]
    assert "Examples: a.jsonl:301," in sent["message"]
    assert "zeno" not in sent["message"]

    run_once(keep=1)
    assert "zeno" not in json.dumps([server.artifacts(run, "table") for run in server.runs(store)])
