"""Whatever is declared has a command, a method and a route that agree."""

import inspect
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

import termchurn
from termchurn.cli import termchurn as command_line
from termchurn.dashboard.app import create_app
from termchurn.questions import catalog

QUESTIONS = {name: catalog.find(name) for name in catalog.HEADINGS}
LISTINGS = [name for name, question in QUESTIONS.items() if question.columns is not None]
# The demo store has one run.
ROUTES = [name for name, question in QUESTIONS.items() if question.route and name != "diff"]


@pytest.fixture(scope="module")
def client(demo_store):
    with TestClient(create_app(str(demo_store.path)), base_url="http://localhost") as client:
        yield client


def test_the_catalog_has_the_first_line_of_each_question():
    for name, heading in catalog.HEADINGS.items():
        assert catalog.SUMMARIES[heading][name] == QUESTIONS[name].help.splitlines()[0]


def test_help_names_every_question_and_loads_no_library():
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "termchurn", "-h"], capture_output=True, text=True)
    assert all(f"\n  {name.replace('_', '-')} " in done.stdout for name in QUESTIONS)
    assert not {"duckdb", "numpy", "polars", "pyarrow"} & set(done.stderr.split())


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_question_has_a_method_and_the_shared_flags(name):
    flags = {flag for each in command_line.commands[name.replace("_", "-")].params for flag in each.opts}
    assert flags >= {"--store", "--run", "--where"} | (
        {"--limit", "--offset", "--output"} if name in LISTINGS else set()
    )
    parameters = inspect.signature(getattr(termchurn.Store, name)).parameters
    assert parameters.keys() == {"self", "where", *list(QUESTIONS[name].signature.parameters)[1:]}


@pytest.mark.parametrize("name", ROUTES)
def test_a_routes_example_gives_the_declared_columns_in_each_form(client, name):
    path = f"/api/{name.replace('_', '-')}"
    [(method, route)] = client.get("/api/openapi.json").json()["paths"][path].items()
    query, body = route["x-example"]["query"], route["x-example"].get("body")

    def asked(**more):
        return client.request(method, path, params=query | more, json=body).raise_for_status()

    columns = [column for column in QUESTIONS[name].columns if not (body and column == "id")]
    header = asked(output="csv").text.partition("\n")[0].split(",")
    rows = asked().json()["rows"]
    assert set(columns) <= set(header)
    assert all(list(row) == header for row in rows)
    if not body and name != "word_map":
        assert asked(offset=1, limit=2).json()["rows"] == rows[1:3]


@pytest.mark.parametrize("arguments", [["search", "panama", "canal"], ["repeats"], ["ngram", "civil war"], ["runs"]])
def test_a_table_has_the_columns_of_the_other_forms(demo_store, arguments):
    def first_line(output):
        done = CliRunner().invoke(command_line, [*arguments, "--store", str(demo_store.path), "--output", output])
        return done.stdout.partition("\n")[0]

    assert sorted(first_line("table").split()) == sorted(json.loads(first_line("jsonl")))


def test_no_route_takes_a_file_or_a_reading_flag(client):
    document = client.get("/api/openapi.json").json()
    for name, question in QUESTIONS.items():
        for route in document["paths"].get(f"/api/{name.replace('_', '-')}", {}).values():
            body = document["components"]["schemas"].get(f"{name}_request", {}).get("properties", {})
            taken = {parameter["name"] for parameter in route["parameters"]} | body.keys()
            assert not taken & {*question.settings, *(each.name for each in question.parameters if not each.is_plain)}
    assert "/api/export" not in document["paths"]
