import pytest
from dashboard.helpdesk import build_helpdesk_store
from dashboard.mess import build_messy_store
from dashboard.serving import dashboard, deliver, publish, tickets

import termchurn


@pytest.fixture(scope="session")
def ticket_store(tmp_path_factory):
    """Two runs, with groups, repeats and a skipped record."""
    folder = tmp_path_factory.mktemp("tickets")
    with deliver(folder, "monday.jsonl", tickets(200, 1)).open("a") as file:
        file.write("<b>no JSON</b>\n")
    publish(folder, group_by="team", repeats=8)
    deliver(folder, "tuesday.jsonl", tickets(60, 2, extra="network outage"))
    return publish(folder, group_by="team", repeats=8)


@pytest.fixture(scope="session")
def client(ticket_store):
    with dashboard(ticket_store.path) as client:
        yield client


@pytest.fixture(scope="session")
def messy_store(tmp_path_factory):
    return build_messy_store(tmp_path_factory.mktemp("messy"))


@pytest.fixture(scope="session")
def messy(messy_store):
    with dashboard(messy_store.path) as client:
        yield client


@pytest.fixture(scope="session")
def helpdesk_store(tmp_path_factory):
    return build_helpdesk_store(tmp_path_factory.mktemp("helpdesk"))


@pytest.fixture(scope="session")
def helpdesk(helpdesk_store):
    with dashboard(helpdesk_store.path) as client:
        yield client


@pytest.fixture(scope="session")
def annotated(tmp_path_factory):
    sentences = ["quick/quick/ADJ fox/fox/NOUN runs/run/VERB", "quicker/quick/ADJ fox/fox/NOUN ran/run/VERB"]
    lines = []
    for sentence in [*sentences, "the/the/DET fox/fox/NOUN run/run/NOUN"]:
        words = ["\t".join([str(at), *word.split("/"), *"______"]) for at, word in enumerate(sentence.split(), 1)]
        lines += ["# newdoc", *words, ""]
    (path := tmp_path_factory.mktemp("annotated") / "foxes.conllu").write_text("\n".join(lines) + "\n")
    with dashboard(termchurn.run(path, store=path.with_name("store"), workers=1).path) as client:
        yield client
