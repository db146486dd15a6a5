import os
import socket
import subprocess

import pytest
from dashboard.serving import dashboard
from running import cli

from termchurn.dashboard.access.peers import is_owner_or_root

QUERY = {"query": "SELECT 1 AS one"}


@pytest.mark.parametrize("host", ["example.test", "localhost.example.test", "127.0.0.1.example.test:80", "a@localhost"])
def test_another_host_name_is_refused(client, host):
    for path in ("/", "/api/info", "/static/page.js"):
        answer = client.get(path, headers={"Host": host})
        assert answer.status_code == 400
        assert "--token" in answer.json()["detail"]


@pytest.mark.skipif(os.geteuid() != 0, reason="Only root can ask as another user.")
@pytest.mark.parametrize("host", ["127.0.0.1", "[::ffff:127.0.0.1]"])
@pytest.mark.parametrize(("user", "status"), [(0, "200"), (65534, "403")])
def test_without_a_token_only_the_owner_gets_in(client, host, user, status):
    command = ["curl", "-qs", "--noproxy", "*", "-w", "%{http_code}", "-H", "Host: localhost"]
    address = f"http://{host}:{client.base_url.port}/api/info"
    assert subprocess.run([*command, address], user=user, capture_output=True, text=True).stdout[-3:] == status


def test_a_socket_that_was_closed_is_not_taken_for_roots():
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(server.getsockname()) as client:
            ends = client.getsockname(), server.getsockname()
            assert is_owner_or_root(*ends)
        assert not is_owner_or_root(*ends)


@pytest.mark.parametrize("header", ["X-Forwarded-For", "X-Forwarded-Proto", "Forwarded", "Via"])
def test_a_proxy_needs_a_token(client, header):
    refusal = client.get("/api/info", headers={header: "127.0.0.1"})
    assert (refusal.status_code, "proxy" in refusal.text) == (403, True)


def test_a_tunnel_may_change_the_port(client):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.post("/api/sql", json=QUERY, headers=headers).json()["rows"] == [{"one": 1}]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
)
def test_another_origin_is_refused(client, headers):
    answers = [
        client.post("/api/sql", json=QUERY, headers=headers),
        client.post("/sql", data=QUERY, headers=headers),
        client.get("/api/top", headers=headers),
    ]
    assert [answer.status_code for answer in answers] == [403] * 3
    assert not any("access-control-allow-origin" in answer.headers for answer in answers)


def test_a_link_from_another_site_opens_but_runs_no_sql(client):
    query = {"query": "SELECT 1111 * 5 AS product"}
    linked = client.get("/sql", params=query, headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert query["query"] in linked.text
    assert ">5555<" not in linked.text
    assert ">5555<" in client.get("/sql", params=query).text


@pytest.mark.parametrize("path", ["/api/sql", "/api/tag", "/sql", "/try"])
def test_a_large_body_is_refused_with_or_without_a_length(client, path):
    for content in (b"x" * 1_000_001, iter([b"x" * 100_000] * 11)):
        assert client.post(path, content=content, headers={"Content-Type": "application/json"}).status_code == 413


@pytest.mark.parametrize("path", ["/", "/docs", "/nowhere", "/api/top", "/api/top?limit=x", "/static/icon.svg"])
def test_every_answer_has_the_policy(client, path):
    headers = client.get(path).headers
    assert headers["content-security-policy"].startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"


def test_a_token_guards_every_route(ticket_store):
    with dashboard(ticket_store.path, env=os.environ | {"TERMCHURN_TOKEN": "open-sesame"}) as client:
        for path in ("/", "/api/info", "/api/openapi.json", "/nowhere"):
            assert client.get(path).status_code == 401
        for offer in (b"Bearer open", b"Bearer", b"open-sesame", b"Basic !!", b"Basic \xe9", b"Bearer \xe9"):
            assert client.get("/api/info", headers={"Authorization": offer}).status_code == 401
        bearer = {"Authorization": "Bearer open-sesame"}
        assert client.get("/api/info", headers=bearer | {"Host": "corpus.example.test"}).status_code == 200
        assert client.get("/api/info", headers=bearer | {"Origin": "http://example.test"}).status_code == 403
        assert client.get("/", auth=("anyone", "open-sesame")).status_code == 200


@pytest.mark.parametrize("host", ["0.0.0.0", ""])
def test_another_address_needs_a_token(tmp_path, host):
    refused = cli("dashboard", "--store", tmp_path, "--port", 0, "--host", host, "--token", "", status=2)
    assert "TERMCHURN_TOKEN" in refused.stderr


def test_a_taken_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("dashboard", "--store", tmp_path, "--port", taken.getsockname()[1], status=2)
    assert "Give another --port" in refused.stderr
