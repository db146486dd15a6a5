"""Every question about the sample store, asked from Python, on the command line and over HTTP."""

import json
import re
import shlex
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import polars as pl
from running import TERMCHURN, cli

import termchurn

# Of an answer whose call starts with this, only the columns are promised: its rows are heuristic.
HEURISTIC = "~"

CALLS = [
    "top()",
    "top(2, 'tf', 5, 1, 'kite', True, False)",
    "top(by='ridf', limit=0, stop=True)",
    "top(length=5, by='df', whole=True)",
    "phrases(limit=0).drop('score', 'rank').sort('ngram')",
    "~phrases(5, 'heron', 1, 0)",
    "entropy('kite')",
    "entropy(['Heron', 'the', 'osprey'])",
    "entropy(specific=True, min_tf=2, limit=5, offset=1)",
    "entropy(generic=True)",
    "repeats()",
    "repeats(1, 1)",
    "search('red kite').select('id', 'path', 'line')",
    "search('river, café').select('id', 'path', 'line')",
    "refine('the osprey and the kite').select('word', 'entropy', 'idf')",
    "~refine('the osprey')",
    "~expansions('heron', 3)",
    "extensions('red kite', 3)",
    "~tag(termchurn.documents(['It is an osprey.']), 3, markup='html')",
    "keyness('south', limit=0, numbers=True, fragments=True)",
    "keyness('north', 'south', 'tf', 5, 1, True, True)",
    "~keyness('south')",
    "diff(limit=0, numbers=True, fragments=True)",
    "diff(old_run, new_run, 'tf', 5, 1, 'rising', True, True)",
    "~diff()",
    "runs()",
    "runs(1, 1)",
    "info()",
    "~tables()",
    "ngram('Red kite')",
    "ngram('osprey')",
    "neighbors('heron')",
    "entropy_histogram(1)",
    "word_map()",
    "sql('SELECT tf FROM words WHERE word = ?', ['kite'])",
    "sql('SELECT df FROM ngrams WHERE ngram = $phrase', {'phrase': 'red kite'})",
]

# Format 2 keeps the text, the fields and an index.
CALLS_FROM_FORMAT_2 = [
    "sql('FROM fields ORDER BY doc_id').select('doc_id', 'bank')",
    "search('red kite').select('id')",
    "trend('otters', by='bank').select('bucket', 'documents', 'tokens', 'tf', 'df')",
    "where(\"bank = 'south'\").top(2, 'tf', 5)",
]

COMMANDS = [
    "top --length 2 --by tf --contains kite --stop --limit 3",
    "~phrases --length 5 --contains heron",
    "entropy kite heron",
    "entropy --specific --min-tf 2 --limit 3",
    "repeats",
    "search 'red kite' --context 2 --run {old_run}",
    "~refine 'the osprey'",
    "~tag {text_file} --docs line --limit 2",
    "keyness south --against north --by tf --numbers --fragments --limit 5",
    "~keyness south",
    "diff {old_run} {new_run} --direction rising --numbers --fragments --limit 5",
    "~diff",
    "runs",
    "sql 'SELECT word, tf FROM words ORDER BY ALL LIMIT 3'",
]

REQUESTS = [
    "top",
    "top?length=2&by=tf&contains=kite&stop=true&whole=false&limit=3&offset=1&run={old_run}",
    "top?contains=&limit=2",
    "~phrases",
    "entropy?specific=true",
    "entropy?q=kite",
    "entropy?generic=true&min_tf=2&limit=3&offset=1",
    "neighbors?q=heron",
    "ngram?q=red+kite",
    "extensions?q=red+kite&limit=3",
    "search?q=red+kite&context=2&limit=3&offset=1",
    "keyness?group=south&against=&by=tf&numbers=true&fragments=true&limit=5",
    "~keyness?group=south",
    "diff?old=&new=&direction=rising&numbers=true&fragments=true&limit=5",
    "~diff",
    "repeats",
    "entropy-histogram",
    "word-map",
    "info",
    "runs",
    "~tables",
    "~refine?q=the+osprey",
    "~expansions?q=heron",
    '~tag {{"text": "It is an osprey.", "limit": 2}}',
    'sql {{"query": "SELECT word, tf FROM words ORDER BY ALL LIMIT 3"}}',
]

TABLES = """run run_stages run_ranks sources documents rejects stoplist words entropy_partials neighbors ngrams
top_ngrams phrases groups group_ngrams repeats"""


def python_answers(store):
    names = {"store": store, "termchurn": termchurn, **_run_ids(store)}
    for call in CALLS + CALLS_FROM_FORMAT_2 * (store.info()["format_version"].item() >= 2):
        yield _answer(call, _rows(eval(f"store.{call.lstrip(HEURISTIC)}", names)))
    yield "an earlier run's top()", _rows(termchurn.Store(store.path, names["old_run"]).top())
    answer = store.console("SELECT word, tf FROM words ORDER BY ALL", 60, 2)
    parts = {name: getattr(answer, name) for name in ("columns", "numeric", "rows", "csv", "truncated")}
    yield "console()", json.loads(json.dumps(parts, default=lambda data: data.decode()))
    with tempfile.TemporaryDirectory() as folder:
        yield (
            "export()",
            _rows(pl.read_parquet(store.export("groups", Path(folder, "groups.parquet"))).sort("group_name")),
        )


def table_answers(store):
    for table in TABLES.split():
        yield table, _rows(store.sql(f"FROM {table} ORDER BY ALL"))


def command_answers(store):
    with tempfile.TemporaryDirectory() as folder:
        text_file, exported = Path(folder, "new.txt"), Path(folder, "groups.jsonl")
        text_file.write_text("It is an osprey.")
        for command in COMMANDS:
            arguments = shlex.split(command.lstrip(HEURISTIC).format(text_file=text_file, **_run_ids(store)))
            printed = cli(*arguments, "--store", store.path, "--output", "jsonl").stdout
            yield _answer(command, [json.loads(line) for line in printed.splitlines()])
        cli("export", "groups", exported, "--store", store.path)
        yield "export", [json.loads(line) for line in sorted(exported.read_text().splitlines())]


def http_answers(store, url):
    with httpx.Client(base_url=f"{url}/api/", trust_env=False, timeout=120) as client:
        for request in REQUESTS:
            path, _, body = request.lstrip(HEURISTIC).format(**_run_ids(store)).partition(" ")
            reply = client.post(path, json=json.loads(body)) if body else client.get(path)
            assert reply.status_code == 200, f"{request}: {reply.text}"
            yield _answer(request, reply.json())
        for request in ("top?by=size", "keyness?group=east", "nothing"):
            reply = client.get(request)
            yield request, {"status": reply.status_code, "detail": type(reply.json()["detail"]).__name__}


@contextmanager
def dashboard_of(store):
    command = [*TERMCHURN, "dashboard", "--store", store.path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            yield next(found[0] for line in server.stdout if (found := re.search(r"http://[\d.]+:\d+", line)))
        finally:
            server.terminate()


def _run_ids(store):
    new_run, old_run = store.runs()["run_id"]
    return {"old_run": old_run, "new_run": new_run}


def _rows(frame):
    return json.loads(json.dumps(frame.to_dicts(), default=str))


def _answer(question, value):
    return question, _shape(value) if question.startswith(HEURISTIC) else value


def _shape(value):
    if isinstance(value, list):
        return [_shape(value[0])]
    return {name: _shape(inner) for name, inner in value.items()} if isinstance(value, dict) else "any"
