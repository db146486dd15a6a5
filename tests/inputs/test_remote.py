import gzip
import io
import os
import pickle
import sys
import time
from pathlib import Path

import boto3
import fsspec
import polars as pl
import pytest
import s3fs
from inputs.servers import s3_server, web_server
from readers.reading import read, refusal
from readers.samples import tarred, zipped

import termchurn
from termchurn.errors import TransientError
from termchurn.inputs.gathering import gather
from termchurn.inputs.places import public_name, remote, version_of
from termchurn.inputs.places import web as web_client
from termchurn.readers import cut
from termchurn.settings import Settings

SECRET = "dummy-secret-for-tests"
LINES = "".join(f"line {number}\n" for number in range(40_000))


def parquet(text):
    pl.DataFrame({"text": [text], "n": [1]}).write_parquet(out := io.BytesIO())
    return out.getvalue()


CORPUS = {
    "news/README.md": b"about",
    "news/a b.txt": b"red",
    "news/b.jsonl.gz": gzip.compress(b'{"text": "fox"}'),
    "news/c.parquet": parquet("owl"),
    "news/deep/d.zip": zipped({"d.txt": "hen"}),
    "news/deep/e.tgz": tarred({"e.txt": "elk"}, "gz"),
    "news/empty.txt": b"",
    "news/logo.png": b"\0",
    "newsletter.txt": b"other",
    "lines.txt": LINES.encode(),
}


@pytest.fixture(autouse=True)
def on_loopback_only(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "NETRC":
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setattr(web_client.RETRY, "backoff_factor", 0)


@pytest.fixture
def web(save, tmp_path):
    for name, content in CORPUS.items():
        os.utime(save(f"site/{name}", content), (1e9, 1e9))
    with web_server(tmp_path / "site") as server:
        yield server


@pytest.fixture(scope="module")
def moto():
    with s3_server() as server:
        yield server


@pytest.fixture
def s3(moto, monkeypatch, on_loopback_only):
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint := f"http://127.0.0.1:{moto.server_port}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    if not hasattr(moto, "client"):
        moto.client = boto3.client("s3", endpoint_url=endpoint, region_name="us-east-1")
        moto.client.create_bucket(Bucket="corpus")
    for name, content in (CORPUS | {"news/deep/": b""}).items():
        moto.client.put_object(Bucket="corpus", Key=name, Body=content)
    moto.url, moto.requests, moto.cuts = "s3://corpus", [], []
    return moto


@pytest.fixture(params=["web", "s3"])
def place(request):
    return request.getfixturevalue(request.param)


def texts(inputs, **keywords):
    return read(inputs, sizes=[1 << 20], **keywords).texts


def files(url):
    return gather([url], Settings(), Path("unused"))


def test_folders_and_globs(place, caplog):
    assert texts(f"{place.url}/news") == ["red", "fox", "owl", "hen", "elk"]
    assert "'logo.png'" in caplog.text and "'README.md'" in caplog.text
    assert texts([f"{place.url}/news/*.txt", f"{place.url}/**/*.tgz"]) == ["red", "elk"]
    assert texts(f"{place.url}/*/dee*") == ["hen", "elk"]
    assert "no such object" in refusal(f"{place.url}/nwes/")
    assert "*.csv" in refusal([f"{place.url}/news/*.csv", f"{place.url}/newsletter.txt"])


def test_a_listing_of_many_pages(s3):
    assert len(files("s3://corpus/news/")) == 6
    assert sum("continuation-token" in request for request in s3.requests) >= 3


def test_a_cut_reply_is_taken_up_again(place):
    place.cuts = [1000, 0, 70_000]
    assert texts(f"{place.url}/lines.txt", docs="line") == LINES.splitlines()
    assert not place.cuts


@pytest.mark.parametrize("lack", ["has_ranges", "has_lengths", "has_head"])
def test_a_plain_server(web, lack):
    setattr(web, lack, False)
    assert texts(f"{web.url}/news/[abcd]*") == ["red", "fox", "owl", "hen", "elk"]
    web.cuts = ["503", 1000, 70_000]
    assert texts(f"{web.url}/lines.txt", docs="line") == LINES.splitlines()


@pytest.mark.parametrize("name", ["lines.txt", "news/c.parquet", "news/deep/d.zip", "news/deep/e.tgz"])
def test_a_cut_never_passes_for_the_end(web, name):
    web.has_ranges, web.cuts = name != "lines.txt", [9] + [0] * 20
    with pytest.raises(TransientError, match="Cannot fetch"):
        texts(f"{web.url}/{name}", on_error="skip")


def test_a_reply_with_no_known_end_is_refused(web):
    web.has_lengths = web.has_head = False
    assert "where the file ends" in refusal(f"{web.url}/lines.txt")


def test_an_object_is_streamed(s3):
    (file,) = files("s3://corpus/lines.txt")
    assert remote.Download(file).read(4) == b"line"
    assert s3.requests.count("/corpus/lines.txt") == 1
    assert texts(file.path) and s3.requests.count("/corpus/lines.txt") == 3


def test_a_change_is_a_new_version_and_stops_a_read(place, tmp_path):
    (before,) = files(url := f"{place.url}/newsletter.txt")
    assert version_of(before) and files(url) == [before]
    if url.startswith("s3"):
        place.client.put_object(Bucket="corpus", Key="newsletter.txt", Body=b"newer")
    else:
        (tmp_path / "site/newsletter.txt").write_text("newer")
    with pytest.raises(TransientError, match="changed"):
        list(cut(before, Settings(), 99, 99))
    assert version_of(files(url)[0]) != version_of(before)
    assert texts(url) == ["newer"]


def test_logins_are_sent_and_never_shown(web, save, monkeypatch, caplog):
    caplog.set_level("INFO")
    url = web.url.replace("//", f"//ana:{SECRET}@")
    found = gather([f"{url}/lines.txt?key={SECRET}{n}" for n in "12"], Settings(), Path("unused"))
    assert [file.name for file in found] == [f"{web.url}/lines.txt", f"{web.url}/lines.txt#2"]
    assert found[0].version != found[1].version and SECRET.encode() not in pickle.dumps(found)
    web.cuts = ["403"]
    assert SECRET not in refusal(f"{url}/lines.txt?key={SECRET}") + refusal(f"{url}/gone?key={SECRET}") + caplog.text
    monkeypatch.setenv("NETRC", str(save("netrc", f"machine 127.0.0.1 login ana password {SECRET}")))
    assert texts(f"{web.url}/newsletter.txt") == ["other"]
    assert web.requests[0][1]["Authorization"] == web.requests[-1][1]["Authorization"] is not None


def test_missing_credentials_are_named(s3, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    s3fs.S3FileSystem.clear_instance_cache()
    try:
        assert "AWS_PROFILE" in refusal("s3://corpus/news")
    finally:
        s3fs.S3FileSystem.clear_instance_cache()


def test_a_missing_package_is_named(monkeypatch):
    assert "gs" not in fsspec.registry
    monkeypatch.setitem(sys.modules, "gcsfs", None)
    assert "pip install gcsfs" in refusal("gs://corpus/news")
    assert "https://" in refusal("nothing://corpus/news")


def test_a_later_run_fetches_only_what_changed(s3, web, tmp_path):
    def run():
        s3.requests.clear(), web.requests.clear()
        inputs = ["s3://corpus/news/*.*", f"{web.url}/newsletter.txt?key={SECRET}"]
        store = termchurn.run(inputs, store=tmp_path / "store", workers=1)
        return sorted(store.sql("SELECT word FROM words")["word"]), [path for path in s3.requests if path[0] == "/"]

    assert run()[0] == ["fox", "other", "owl", "red"]
    assert run()[1] == web.requests == []
    s3.client.put_object(Bucket="corpus", Key="news/a b.txt", Body=b"tan")
    assert run() == (["fox", "other", "owl", "tan"], ["/corpus/news/a b.txt"])
    kept = [path for path in (tmp_path / "store").rglob("*") if path.is_file()]
    assert not any(SECRET.encode() in path.read_bytes() for path in kept)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://ana:SECRET/x@a.org/b.txt", "https://…"),
        ("https://ana:x?SECRET@a.org/b.txt", "https://…"),
        ("https://ana:x#SECRET@a.org/b.txt", "https://…"),
        ("https://ana:12/SECRET@a.org/b.txt", "https://…"),
        ("https://ana:x@y/SECRET@a.org/b.txt", "https://…"),
        ("https://SECRET/x@a.org/b.txt", "https://…"),
        ("s3://KEY:SECRET/x@bucket/b.txt", "s3://…"),
        ("https://ana:x@SECRET@a.org/b.txt", "https://a.org/b.txt"),
        ("https://a.org?email=a@b&token=SECRET", "https://a.org"),
        ("http://wiki:8080/b.txt?email=a@b&token=SECRET", "http://wiki:8080/b.txt"),
        ("HTTPS://a.org/b.txt;jsessionid=SECRET", "HTTPS://a.org/b.txt"),
        ("https://ana:SECRET@a.org/@scope/b.txt#SECRET", "https://a.org/@scope/b.txt"),
        (" https://ana:SECRET@a.org/b.txt", " https://a.org/b.txt"),
        ("https:/ana:SECRET@a.org/b.txt", "https:/a.org/b.txt"),
        ("s3://bucket/b?.txt?X-Amz-Signature=SECRET", "s3://bucket/b?.txt"),
        ("hf://datasets/ana/news@v1/b.txt", "hf://datasets/ana/news@v1/b.txt"),
    ],
)
def test_no_secret_of_an_address_is_shown(address, shown):
    assert public_name(address) == shown


def test_an_unclear_login_is_refused_and_a_failure_quotes_no_query(web, caplog):
    caplog.set_level("DEBUG")
    message = refusal(web.url.replace("//", f"//127.0.0.1:x/{SECRET}@"))
    assert "%2F" in message and SECRET not in message
    web.cuts = ["503"] * 9
    with pytest.raises(TransientError, match="HTTP 503") as failure:
        texts(f"{web.url}/lines.txt?email=a@b&token={SECRET}")
    assert SECRET not in str(failure.value) + caplog.text


def test_netrc_gives_only_a_hosts_own_login(web, save, monkeypatch):
    monkeypatch.setenv("NETRC", str(save("netrc", f"default login ana password {SECRET}")))
    web.replies["/moved.txt"] = 302, {"Location": "/newsletter.txt"}, b""
    assert texts([f"{web.url}/newsletter.txt", f"{web.url}/moved.txt"]) == ["other"] * 2
    assert not any("Authorization" in headers for _, headers in web.requests)


@pytest.mark.parametrize("name", ["data.jsonl", "data.html", "export", "news/"])
@pytest.mark.parametrize("login", ["/login", "/login/"])
def test_a_redirect_to_a_login_page_is_refused(web, name, login):
    web.replies[f"/{name}"] = 302, {"Location": login}, b""
    web.replies[login] = 200, {"Content-Type": "text/html"}, b"<html><a href='help.txt'>Sign in</a>"
    assert "login" in refusal(f"{web.url}/{name}", on_error="skip")


def test_a_login_page_in_place_of_a_file_is_refused(web):
    web.replies["/data.txt"] = 200, {"Content-Type": "text/html"}, b"<html>Sign in"
    assert "login" in refusal(f"{web.url}/data.txt", on_error="skip")


@pytest.mark.parametrize("targets", [("/1.txt", "/2.txt"), ("/get?id=1", "/get?id=2")])
def test_a_redirect_to_another_object_is_a_new_version(web, targets):
    versions = set()
    for target in targets:
        web.replies = {"/latest.txt": (302, {"Location": target}, b""), target: (200, {"ETag": '"1"'}, b"red")}
        versions.add(version_of(files(f"{web.url}/latest.txt")[0]))
    assert len(versions - {None}) == 2


def test_a_server_that_asks_for_time_is_waited_for(web):
    web.cuts, started = ["429"], time.monotonic()
    assert texts(f"{web.url}/newsletter.txt") == ["other"]
    assert time.monotonic() - started >= 1


@pytest.mark.parametrize(
    ("second", "link", "headers"),
    [
        ("?page=2", '<a href="?page=2">go on</a>', {}),
        ("index2.html", '<a href="index2.html">Next »</a>', {}),
        ("page/2/", '<a href="page/2/" rel="next">go on</a>', {}),
        ("p2", "", {"Link": '<p2>; rel="next"'}),
    ],
)
def test_an_index_of_several_pages(web, second, link, headers):
    page = {"Content-Type": "text/html"}
    web.replies["/news/"] = 200, page | headers, f'<a href="a%20b.txt">a</a>{link}'.encode()
    web.replies[f"/news/{second}"] = 200, page, b'<a href="/news/b.jsonl.gz?download=1">b</a><a href="/news/">1</a>'
    assert texts(f"{web.url}/news/") == ["red", "fox"]


def test_an_empty_object_with_a_folders_name(s3):
    s3.client.put_object(Bucket="corpus", Key="news", Body=b"")
    try:
        for name in "news", "news/", "new?":
            assert texts(f"s3://corpus/{name}") == ["red", "fox", "owl", "hen", "elk"]
    finally:
        s3.client.delete_object(Bucket="corpus", Key="news")


def test_a_member_that_equals_a_loose_object_counts_once(web, save):
    save("site/news/deep/d.txt", "hen")
    assert texts(f"{web.url}/news/deep/") == ["hen", "elk"]
