import csv
import io

import pytest
from dashboard.serving import GROUPS, dashboard
from running import cli

import termchurn

ROUTES = [
    ("refine", {"q": "the of attleboro"}, lambda store: store.refine("the of attleboro")),
    ("top", {"length": 2, "by": "df", "offset": 3, "stop": True}, lambda store: store.top(2, "df", 20, 3, stop=True)),
    ("top", {"contains": "card", "whole": True}, lambda store: store.top(contains="card", whole=True)),
    ("phrases", {"limit": 3}, lambda store: store.phrases(limit=3)),
    ("entropy", {"q": "the c# unheard"}, lambda store: store.entropy("the c# unheard")),
    ("entropy", {"generic": True, "limit": 5}, lambda store: store.entropy(generic=True, limit=5)),
    ("neighbors", {"q": "a/b"}, lambda store: store.neighbors("a/b")),
    ("ngram", {"q": "credit card"}, lambda store: store.ngram("credit card")),
    ("extensions", {"q": "credit card"}, lambda store: store.extensions("credit card")),
    ("search", {"q": "the ..", "context": 2}, lambda store: store.search("the ..", context=2)),
    ("keyness", {"group": GROUPS[0], "against": GROUPS[1]}, lambda store: store.keyness(*GROUPS)),
    ("diff", {}, lambda store: store.diff()),
    (
        "diff",
        {"direction": "rising", "offset": 1, "numbers": True, "fragments": True},
        lambda store: store.diff(direction="rising", offset=1, numbers=True, fragments=True),
    ),
    ("expansions", {"q": "the refund"}, lambda store: store.expansions("the refund")),
    ("repeats", {}, lambda store: store.repeats()),
    ("entropy-histogram", {}, lambda store: store.entropy_histogram()),
    ("word-map", {"limit": 9}, lambda store: store.word_map(9)),
    ("tables", {}, lambda store: store.tables()),
]


@pytest.mark.parametrize(("route", "parameters", "method"), ROUTES, ids=[route for route, *_ in ROUTES])
def test_a_route_gives_the_rows_of_the_store(client, ticket_store, route, parameters, method):
    rows = client.get(f"/api/{route}", params=parameters).raise_for_status().json()["rows"]
    assert rows
    assert rows == method(ticket_store).select(*rows[0]).to_dicts()


def test_refine_also_gives_the_refined_query(client):
    assert client.get("/api/refine", params={"q": "a of the attleboro"}).json()["refined"] == "attleboro"


def test_tag_reads_its_text_as_text_even_if_it_names_a_file(client, ticket_store, tmp_path):
    text = "my credit card refund is in the post"
    expected = ticket_store.tag(termchurn.documents([text]), limit=2).select("tag", "score").to_dicts()
    assert expected
    assert client.post("/api/tag", json={"text": text, "limit": 2}).json() == {"rows": expected}
    (tmp_path / "private.txt").write_text("confidential merger plans")
    assert "merger" not in client.post("/api/tag", json={"text": str(tmp_path / "private.txt")}).raise_for_status().text
    assert client.post("/api/tag", json={"text": ""}).json() == {"rows": []}


def test_an_earlier_run_can_be_read(client):
    newest, earlier = client.get("/api/runs").json()["rows"]
    assert (newest["current"], earlier["current"]) == (True, False)
    info = client.get("/api/info", params={"run": earlier["run_id"]}).json()
    assert (info["documents"], info["settings"]["group_by"]) == (200, "team")
    assert info["finished_at"].endswith("Z")


@pytest.mark.parametrize("output", ["csv", "jsonl"])
def test_a_download_is_what_the_command_prints(client, ticket_store, output):
    answer = client.get("/api/top", params={"limit": 5000, "output": output})
    assert answer.headers["content-disposition"] == f'attachment; filename="top.{output}"'
    assert answer.text == cli("top", "--store", ticket_store.path, "--limit", 5000, "--output", output).stdout


def test_a_download_holds_no_formula(client):
    for answer in (
        client.get("/api/entropy", params={"q": "=1+1", "output": "csv"}),
        client.post("/sql", data={"query": "SELECT word FROM words WHERE word = '=1+1'", "output": "csv"}),
    ):
        assert [row["word"] for row in csv.DictReader(io.StringIO(answer.text))] == ["'=1+1"]


def test_sql_gives_json_for_any_type(client):
    query = """SELECT 'nan'::DOUBLE AS nan, 'a'::BLOB AS blob, [1, NULL] AS list, {'a': 1} AS struct, NULL AS nothing,
        DATE '2020-01-02' AS day, 1.5 AS decimal, sum(1) AS huge, INTERVAL 1 HOUR AS span"""
    result = client.post("/api/sql", json={"query": query}).raise_for_status().json()
    [row] = result["rows"]
    assert list(row) == result["columns"]
    assert list(row.values()) == ["nan", "a", [1, None], {"a": 1}, None, "2020-01-02", 1.5, 1, "01:00:00"]
    assert "2020-01-02</td>" in client.get("/sql", params={"query": query}).text


@pytest.mark.parametrize(("asked", "given", "truncated"), [(0, 0, False), (1000, 1000, False), (10**9, 1000, True)])
def test_sql_says_when_it_left_rows_out(client, asked, given, truncated):
    result = client.post("/api/sql", json={"query": f"FROM range({asked})"}).json()
    assert (len(result["rows"]), result["truncated"]) == (given, truncated)


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM words",
        "CREATE TABLE extra AS SELECT 1",
        "COPY words TO '{folder}/out.csv'",
        "FROM read_text('{folder}/private.txt')",
        "ATTACH '{folder}/other.duckdb'",
        "SET enable_external_access = true",
        "SELECT 1; SELECT 2",
        "SELEC 1",
        "",
    ],
)
def test_sql_refuses_what_does_more_than_read(client, tmp_path, query):
    (tmp_path / "private.txt").write_text("confidential")
    answer = client.post("/api/sql", json={"query": query.format(folder=tmp_path)})
    assert answer.status_code == 400
    assert answer.json()["detail"]
    assert "confidential" not in answer.text
    assert [path.name for path in tmp_path.iterdir()] == ["private.txt"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/refine", 422, "q"),
        ("/api/top?limit=0", 422, "limit"),
        ("/api/entropy?limit=100001", 422, "limit"),
        ("/api/top?by=size", 422, "tfidf"),
        ("/api/top?is.party=Whig", 422, "'is.party'"),
        ("/api/top?lenght=2", 422, "'lenght'"),
        ("/api/top?length=1&length=2", 422, "'length' takes one value"),
        ("/api/top?length=9", 400, "--ngrams"),
        ("/api/top?run=../x", 400, "no run"),
        ("/api/keyness?group=west", 400, "west"),
        ("/api/nowhere", 404, "Not Found"),
        ("/api/sql", 405, "Not Allowed"),
    ],
)
def test_a_bad_request_names_its_cause(client, path, status, cause):
    answer = client.get(path)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]


@pytest.mark.parametrize("path", ["/api/sql", "/api/tag"])
@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"\xff", b'{"query": 1}', b'{"text": "\\ud800"}', b'{"\\ud800": 1}']
)
def test_a_bad_body_is_refused(client, path, body):
    answer = client.post(path, content=body, headers={"Content-Type": "application/json"})
    assert answer.is_client_error
    assert isinstance(answer.json()["detail"], str)


def test_a_page_or_a_post_refuses_an_unknown_parameter(client):
    for answer in (
        client.get("/terms?lenght=2"),
        client.get("/terms?vs.is.lenght=2"),
        client.post("/try", data={"lenght": 2}),
        client.post("/api/sql?lenght=2", json={"query": "SELECT 1"}),
        client.post("/api/tag", json={"text": "a", "lenght": 2}),
    ):
        assert answer.status_code == 422
        assert "lenght" in answer.text


@pytest.mark.parametrize("asked", ["trend?q=the&by=", "spikes?by=", "search?q=the&show=", "duplicates?prefer="])
def test_no_expression_reads_a_file(client, tmp_path, asked):
    (private := tmp_path / "private.txt").write_text("confidential")
    refusal = client.get(f"/api/{asked}(SELECT content FROM read_text('{private}'))")
    assert (refusal.status_code, "confidential" in refusal.text) == (400, False)


def test_two_conditions_both_hold(client):
    both = {"where": ["doc_id >= 10 -- a comment", "doc_id < 13"]}
    assert len(client.get("/api/fields", params=both | {"field": "id"}).json()["rows"]) == 3
    assert "3 of 260 documents" in client.get("/search", params=both | {"q": "the"}).text


def test_the_patterns_of_ignore_are_for_the_owner_alone(tmp_path):
    texts = termchurn.documents(["the key hunter2 opens it", "the key is lost"])
    store = termchurn.run(texts, store=tmp_path / "store", ignore="hunter[0-9]", workers=1)
    assert "hunter" not in store.sql("SELECT settings FROM run").item()
    [kept] = store.path.glob("runs/*.ignore")
    assert kept.stat().st_mode & 0o077 == 0
    with dashboard(store.path) as client:
        assert "hunter" not in client.get("/api/info").raise_for_status().text
        assert "hunter" not in client.post("/api/tag", json={"text": "key hunter2"}).raise_for_status().text


def test_sql_downloads(client):
    answer = client.post("/api/sql", params={"output": "csv"}, json={"query": "SELECT '=1' AS a, -1 AS b"})
    assert (answer.text, answer.headers["termchurn-truncated"]) == ("a,b\n'=1,-1\n", "false")


def test_notes_come_beside_the_rows_and_csv_can_be_exact(client):
    assert "against run" in client.get("/api/diff").json()["notes"][0]
    assert "\n=1+1," in client.get("/api/entropy", params={"q": "=1+1", "output": "csv", "exact": True}).text
