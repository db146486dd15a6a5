"""No request can take the dashboard's memory, keep a core or end the server."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
import pytest
from dashboard.serving import dashboard
from running import wait_until

ENDLESS = "levenshtein(repeat('a', 900000 + doc_id), repeat('b', 900000)) > 0"
GREEDY = "doc_id = 0 AND len(range(300000000 + doc_id)) > 0"


def busy_sandboxes(client):
    """Those that have used a processor since this was last asked, a moment ago."""
    sandboxes = psutil.Process(client.pid).children()
    with suppress(psutil.NoSuchProcess):
        return [sandbox for sandbox in sandboxes if sandbox.cpu_percent(0.3) > 2]
    return sandboxes


@pytest.mark.parametrize("path", ["/api/count", "/search"])
@pytest.mark.slow
def test_a_route_or_page_is_stopped_at_the_time_limit(ticket_store, path):
    with dashboard(ticket_store.path, "--time-limit", "3") as client:
        wait_until(lambda: client.get(path, params={"q": "card"}).is_success)
        refusal = client.get(path, params={"q": "card", "where": ENDLESS})
        assert (refusal.status_code, "limit of 3 seconds" in refusal.text) == (400, True)
        wait_until(lambda: not busy_sandboxes(client))


@pytest.fixture(scope="module")
def patient(ticket_store):
    with dashboard(ticket_store.path, "--time-limit", "3600", "--memory-limit", "300MB") as client:
        yield client


def test_a_request_is_stopped_at_the_memory_limit(patient):
    refusal = patient.get("/api/count", params={"q": "card", "where": GREEDY})
    assert refusal.status_code == 400
    assert "300 MB of memory" in refusal.text
    assert patient.get("/api/top").is_success


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_the_work_ends_when_its_client_leaves(patient, method):
    patient.get("/api/top").raise_for_status()
    with pytest.raises(httpx.ReadTimeout):
        if method == "GET":
            patient.get("/search", params={"q": "card", "where": ENDLESS}, timeout=2)
        else:
            patient.post("/api/sql", json={"query": f"FROM documents WHERE {ENDLESS}"}, timeout=2)
    wait_until(lambda: not busy_sandboxes(patient))


def test_other_requests_are_answered_meanwhile_and_after_a_crash(patient):
    wait_until(lambda: not busy_sandboxes(patient))
    with ThreadPoolExecutor(1) as threads:
        endless = threads.submit(patient.get, "/api/fields", params={"where": ENDLESS})
        wait_until(lambda: busy_sandboxes(patient))
        assert patient.get("/api/top").is_success
        for sandbox in psutil.Process(patient.pid).children():
            sandbox.send_signal(signal.SIGBUS)
        assert (endless.result().status_code, "crashed" in endless.result().text) == (500, True)
    assert patient.get("/api/top").is_success


def test_many_clients_of_a_new_slice_all_get_their_answer(patient, ticket_store):
    with ThreadPoolExecutor(12) as threads:
        answers = list(threads.map(patient.get, ["/api/top?where=doc_id>=17"] * 12))
    expected = ticket_store.top(where="doc_id >= 17").to_dicts()
    assert [answer.json()["rows"] for answer in answers] == [expected] * 12


def test_no_sandbox_outlives_the_server(ticket_store):
    with dashboard(ticket_store.path) as client:
        client.get("/api/top").raise_for_status()
        sandboxes = psutil.Process(client.pid).children()
    assert sandboxes
    assert not psutil.wait_procs(sandboxes, 60)[1]
