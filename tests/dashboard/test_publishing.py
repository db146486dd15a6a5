import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from dashboard.serving import dashboard, deliver, publish, tickets

PATHS = ["/", "/terms", "/search?q=card", "/search?q=credit+card", "/search/hits?q=the", "/compare/runs", "/api/top"]


def test_runs_appear_without_a_restart_and_without_an_error(tmp_path):
    with dashboard(tmp_path / "store") as client:
        assert "termchurn run FILES" in client.get("/").raise_for_status().text
        assert client.get("/api/top").status_code == 503
        assert not (tmp_path / "store").exists()

        deliver(tmp_path, "monday.jsonl", tickets(30, 1))
        publish(tmp_path, phrases=False)
        for path, advice in {
            "/": "Top n-grams",
            "/search?q=card": "Neighbours of",
            "/terms/phrases": "--no-phrases",
            "/terms/repeats": "--repeats",
            "/compare": "choose some documents",
            "/compare/runs": "only one run",
        }.items():
            assert advice in client.get(path).raise_for_status().text, path

        published = threading.Event()

        def browse(start):
            statuses = set()
            for path in itertools.islice(itertools.cycle(PATHS), start, None):
                statuses.add(client.get(path).status_code)
                if published.is_set():
                    break
                time.sleep(0.3)
            return statuses

        deliver(tmp_path, "monday.jsonl", tickets(50, 2))
        with ThreadPoolExecutor(20) as pool:
            visitors = [pool.submit(browse, start) for start in range(20)]
            try:
                # The run that they are reading is deleted, with its shards.
                publish(tmp_path, keep=1)
            finally:
                published.set()
        assert [visitor.result() for visitor in visitors] == [{200}] * 20
        assert client.get("/api/info").json()["documents"] == 50
