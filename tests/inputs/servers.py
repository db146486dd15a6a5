"""A web server and an S3 server on loopback, which can cut their replies short."""

import contextlib
import functools
import re
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


@contextlib.contextmanager
def _running(server):
    server.requests, server.cuts, server.replies = [], [], {}
    server.url = f"http://127.0.0.1:{server.server_port}"
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield server
    finally:
        server.shutdown()
        thread.join()
        server.server_close()


class _Files(SimpleHTTPRequestHandler):
    """Each of the server's `cuts` is how many bytes one GET sends, or an error status as a string."""

    def log_message(self, *_):
        pass

    def _set_reply(self):
        """Send the status, headers and body that a test has put in the server's `replies`."""
        status, headers, body = self.server.replies[self.path]
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    def end_headers(self):
        self.send_header("Accept-Ranges", "bytes" if self.server.has_ranges else "none")
        super().end_headers()

    def do_GET(self):
        if self.path in self.server.replies:
            self._set_reply()
            return
        server, path = self.server, Path(self.translate_path(self.path))
        if not path.is_file():
            super().do_GET()
            return
        server.requests.append((self.path, self.headers))
        if isinstance(cut := server.cuts.pop(0) if server.cuts else None, str):
            self.send_response(int(cut))
            self.send_header("Retry-After", str(int(cut == "429")))
            self.end_headers()
            return
        data = path.read_bytes()
        wanted = server.has_ranges and re.match(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start = int(wanted[1]) if wanted else 0
        self.send_response(206 if wanted else 200)
        if wanted:
            self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        if server.has_lengths:
            self.send_header("Content-Length", str(len(data) - start))
        self.send_header("Last-Modified", self.date_time_string(path.stat().st_mtime))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(data[start:][:cut])

    def do_HEAD(self):
        if self.path in self.server.replies:
            self._set_reply()
        elif self.server.has_head:
            super().do_HEAD()
        else:
            self.send_error(405)


def web_server(folder):
    server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Files, directory=folder))
    server.has_ranges = server.has_lengths = server.has_head = True
    return _running(server)


def s3_server():
    """moto, with two keys to a page of a listing."""
    from moto.server import DomainDispatcherApplication, create_backend_app
    from werkzeug.serving import WSGIRequestHandler, make_server

    moto = DomainDispatcherApplication(create_backend_app)

    def application(request, start_response):
        is_listing = "list-type" in request["QUERY_STRING"]
        if is_listing and "max-keys" not in request["QUERY_STRING"]:
            request["QUERY_STRING"] += "&max-keys=2"
        body = b"".join(moto(request, start_response))
        if request["REQUEST_METHOD"] == "GET":
            server.requests.append(request["QUERY_STRING"] if is_listing else request["PATH_INFO"])
            if not is_listing and server.cuts:
                return [body[: server.cuts.pop(0)]]
        return [body]

    class Quiet(WSGIRequestHandler):
        def log(self, *_):
            pass

    server = make_server("127.0.0.1", 0, application, threaded=True, request_handler=Quiet)
    return _running(server)
