"""Time the dashboard's pages: alone, with many clients, and while a slice is counted or a run is published.

    python benchmarks/dashboard.py STORE
    python benchmarks/dashboard.py STORE --publish corpus.txt --tokenizer whitespace --docs line --top 999

It starts its own dashboard, on a free port of 127.0.0.1. What follows --publish goes to `termchurn run`, which then
adds a run to STORE. Something must differ from the last run, as --top does here, or nothing is published.
The slice is the first tenth of the documents, and a few more at random, so that no earlier count of it is found.
Times are those of whole HTTP answers, without a browser's drawing. The exit status is 1 if any request failed.
"""

import argparse
import itertools
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

import httpx
import psutil
from measure import TERMCHURN

LONGEST_RUN_SECONDS = 600


@contextmanager
def dashboard(store: str) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    command = [*TERMCHURN, "dashboard", "--store", store, "--port", "0", "--token", ""]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(1) as echo:
        try:
            assert server.stderr
            first_line = server.stderr.readline()
            if not (address := re.search(r"http://127\.0\.0\.1:\d+", first_line)):
                sys.exit(first_line + server.stderr.read())
            echo.submit(sys.stderr.writelines, server.stderr)
            with httpx.Client(base_url=address[0], timeout=60, trust_env=False) as client:
                yield client, psutil.Process(server.pid)
        finally:
            server.terminate()


def pages(client: httpx.Client) -> dict[str, str]:
    """Addresses about the store's commonest word, a rarer one, and its commonest pair."""

    def rows(route: str, **parameters: Any) -> list[dict[str, Any]]:
        return client.get(f"/api/{route}", params=parameters).json().get("rows", [])

    def page(path: str, **parameters: Any) -> str:
        return f"{path}?{urlencode(parameters, doseq=True)}"

    words = [row["word"] for row in rows("word-map") if row["word"].isalpha()]
    common, rare = words[0], words[len(words) // 2]
    phrase = rows("top", length=2, by="tf", stop=True)[0]["ngram"]
    text = " ".join(f"{row['left']} {row['match']} {row['right']}" for row in rows("search", q=rare, limit=10))
    [hit] = rows("search", q=rare, limit=1)
    sql = page("/sql", query="SELECT n, count(*) FROM ngrams GROUP BY n")
    return {
        "overview": "/",
        "terms": "/terms",
        "terms, pairs by ridf": page("/terms", length=2, by="ridf"),
        "terms, no fragments": page("/terms", whole=True),
        "terms, page 20": page("/terms", page=20),
        "terms with a common word": page("/terms", contains=common),
        "terms with a rare word": page("/terms", contains=rare),
        "phrases": "/terms/phrases",
        "words by entropy": "/terms/words",
        "common word": page("/search", q=common),
        "rare word": page("/search", q=rare),
        "two words": page("/search", q=rare, beside=common),
        "phrase": page("/search", q=phrase),
        "pattern": page("/search", q=f"{rare[:3]}* {{0,2}} {common}"),
        "completions": page("/completions", q=common[:2]),
        "collocates": page("/search/collocates", q=rare),
        "ranked documents": page("/search/documents", q=rare),
        "document": page("/document", doc=hit["doc_id"], q=rare),
        "trends": page("/trends", q=[rare, phrase]),
        "map": "/map",
        "compare groups": "/compare",
        "compare runs": "/compare/runs",
        "refine": page("/try", q=f"{phrase} {rare} unheard-of"),
        "tag": page("/try", text=text),
        "sql": sql,
        "concordance, common word": page("/search/hits", q=common),
        "concordance, rare word": page("/search/hits", q=rare),
        "concordance, phrase": page("/search/hits", q=phrase, page=20),
        "concordance, sorted": page("/search/hits", q=phrase, sort="right"),
    }


def timed(client: httpx.Client, path: str) -> tuple[float, bool]:
    """Milliseconds, and whether it succeeded."""
    start = time.perf_counter()
    try:
        client.get(path).raise_for_status()
    except httpx.HTTPError as problem:
        print(f"{path}: {problem!r}", file=sys.stderr)
        return 1000 * (time.perf_counter() - start), False
    return 1000 * (time.perf_counter() - start), True


def cpu_seconds(server: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in [server, *server.children()])


def alone(client: httpx.Client, server: psutil.Process, paths: dict[str, str], repeats: int) -> int:
    print(f"{'One client, in ms':28}{'first':>8}{'median':>8}{'slowest':>8}{'CPU':>8}")
    failures, medians = 0, []
    for name, path in paths.items():
        first = timed(client, path)
        while "data-waiting" in client.get(path).text:
            time.sleep(1)
        before = cpu_seconds(server)
        times, successes = zip(*(timed(client, path) for _ in range(repeats)), strict=True)
        cpu = 1000 * (cpu_seconds(server) - before) / repeats
        print(f"{name:28}{first[0]:8.0f}{statistics.median(times):8.0f}{max(times):8.0f}{cpu:8.0f}", flush=True)
        failures += [first[1], *successes].count(False)
        medians.append(statistics.median(times))
    print(f"The median page takes {statistics.median(medians):.0f} ms.")
    return failures


def crowd(title: str, client: httpx.Client, paths: list[str], clients: int, meanwhile: Callable[[], object]) -> int:
    """Each client asks for one page after another, without a pause, until `meanwhile` returns."""
    is_over = False

    def browse(first: int) -> list[tuple[float, bool]]:
        visits = itertools.islice(itertools.cycle(paths), first, None)
        return [timed(client, path) for path in itertools.takewhile(lambda _: not is_over, visits)]

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        visitors = [pool.submit(browse, first) for first in range(clients)]
        try:
            meanwhile()
        finally:
            is_over = True
    times, successes = zip(*(visit for visitor in visitors for visit in visitor.result()), strict=True)
    print(
        f"{clients} clients{title}: {len(times)} requests in {time.perf_counter() - start:.0f} s, "
        f"{successes.count(False)} failed; median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms",
        flush=True,
    )
    return successes.count(False)


def while_counting(client: httpx.Client, paths: list[str], clients: int, documents: int) -> int:
    """Half of the requests are for the slice, whose rankings show its progress until it is counted."""
    condition = urlencode({"where": f"doc_id <= {documents // 10} OR hash(doc_id, {time.time_ns()}) % 1000 = 0"})
    sliced = [f"/?{condition}", f"/terms?{condition}", f"/map?{condition}"]

    def count() -> None:
        while "data-waiting" in client.get(sliced[1]).text:
            time.sleep(1)

    mixed = [path for pair in zip(paths, itertools.cycle(sliced)) for path in pair]
    return crowd(", while a slice is counted", client, mixed, clients, count)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store")
    parser.add_argument("--repeats", type=int, default=5, help="timings of each page, after its first")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=10, help="how long the clients keep asking")
    parser.add_argument("--publish", nargs=argparse.REMAINDER, help="the inputs and flags of a run")
    flags = parser.parse_args()

    def publish() -> None:
        command = [*TERMCHURN, "run", *flags.publish, "--store", flags.store, "--no-prefect"]
        subprocess.run(command, check=True, timeout=LONGEST_RUN_SECONDS)
        time.sleep(flags.seconds)

    with dashboard(flags.store) as (client, server):
        before = client.get("/api/info").json()
        if "run_id" not in before:
            sys.exit(before["detail"])
        paths = pages(client)
        failures = alone(client, server, paths, flags.repeats)
        failures += crowd("", client, list(paths.values()), flags.clients, lambda: time.sleep(flags.seconds))
        failures += while_counting(client, list(paths.values()), flags.clients, before["documents"])
        if flags.publish:
            failures += crowd(", while a run is published", client, list(paths.values()), flags.clients, publish)
            is_new = client.get("/api/info").json()["run_id"] != before["run_id"]
            print("The new run appeared." if is_new else "No new run appeared.")
            failures += not is_new
        memory = sum(process.memory_full_info().pss for process in [server, *server.children()])
        print(f"The server and its sandboxes now hold {memory / 1e6:.0f} MB.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
