import pytest
from dashboard.mess import build_messy_store
from dashboard.serving import dashboard, deliver, publish, tickets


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
