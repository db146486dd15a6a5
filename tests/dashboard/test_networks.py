"""The dashboard as other machines reach it: on an address of its own, and behind a proxy that adds TLS."""

import re
import shutil
import ssl
import subprocess
from contextlib import contextmanager

import httpx
from clusters.hosts import Hosts, require
from dashboard.reading import link, opened, text_of
from dashboard.serving import dashboard
from running import ROOT, TERMCHURN, wait_until

from termchurn.dashboard.links import LONGEST_URL

TOKEN = "open-sesame"
BEARER = {"Authorization": f"Bearer {TOKEN}"}

NGINX = """daemon off; master_process off; pid {folder}/pid; events {{}}
http {{
    access_log off;
    {temporary_folders}
    server {{
        listen unix:{folder}/proxy.sock ssl;
        ssl_certificate {folder}/certificate.pem;
        ssl_certificate_key {folder}/key.pem;
        {location}
    }}
}}"""


@contextmanager
def started(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_another_machine_gets_in_only_with_the_token(ticket_store, tmp_path):
    with Hosts(tmp_path).connected() as hosts:
        serve = [*TERMCHURN, "dashboard", "--store", ticket_store.path, "--host", "10.77.0.2", "--port", 8000]
        command = hosts.command_on(hosts.names[1], serve, TERMCHURN_TOKEN=TOKEN)
        with started(command, stderr=subprocess.PIPE, text=True) as server:
            assert "http://10.77.0.2:8000/" in server.stderr.readline()

            def fetched(path, *flags):
                return hosts.run(["curl", "--silent", "--include", *flags, f"http://10.77.0.2:8000{path}"])

            for path in ("/document?doc=0", "/search?q=credit", "/completions?q=cred", "/api/show?doc_id=0"):
                for flags in ([], ["--user", "me:wrong"]):
                    refusal = fetched(path, *flags)
                    assert refusal.startswith("HTTP/1.1 401")
                    assert "credit" not in refusal
                for flags in (["--oauth2-bearer", TOKEN], ["--user", f"me:{TOKEN}"]):
                    assert "credit" in fetched(path, *flags)
            assert "<h1>This dashboard needs its password" in fetched(
                "/", "--user", "me:wrong", "-H", "Accept: text/html"
            )


def test_the_proxy_of_the_manual_works(ticket_store, tmp_path_factory):
    require(shutil.which("nginx"), "nginx")
    folder = tmp_path_factory.mktemp("proxy")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=corpus.test"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs" / "dashboard.md").read_text("utf-8"), re.DOTALL)[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    trusting = ssl.create_default_context(cafile=folder / "certificate.pem")
    transport = httpx.HTTPTransport(uds=str(folder / "proxy.sock"), verify=trusting)

    with dashboard(ticket_store.path, "--token", TOKEN) as direct:
        (folder / "nginx.conf").write_text(
            NGINX.format(
                folder=folder,
                temporary_folders=" ".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds),
                location=location.replace("127.0.0.1:8000", direct.base_url.netloc.decode()),
            )
        )
        origin = "https://corpus.test:8443"
        with (
            started(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]),
            httpx.Client(base_url=origin, transport=transport, timeout=60, follow_redirects=True) as client,
        ):
            wait_until((folder / "pid").exists, 60)
            assert client.get("/").status_code == 401
            client.headers.update(BEARER | {"Origin": origin})
            assert "card" in client.get("/search?q=card").raise_for_status().text
            assert str(client.get("/terms/").raise_for_status().url) == f"{origin}/terms"
            # The longest address that a form makes must pass, in the redirect too.
            assert "text=" in str(
                client.post("/try", data={"text": "card " * (LONGEST_URL // 5 - 2)}).raise_for_status().url
            )
            assert client.get(link(opened(client, "/terms"), "CSV")).text.startswith("ngram,")
            calls = text_of(opened(client, "/api"))
            assert f"{origin}/api/top" in calls
            assert "Bearer $TERMCHURN_TOKEN" in calls
            assert (
                client.post("/sql", data={"query": "SELECT 1"}, headers={"Origin": "https://a.test"}).status_code == 403
            )
