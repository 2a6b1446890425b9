"""A scripted upstream, and the real `airlock proxy` in front of it."""

import contextlib
import gzip
import http.client
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import urlsplit

from tests.proxy.apis import APIS, sse
from tests.support.tools import ROOT

KEY = "sk-test-" + "0123456789abcdef" * 2


class Upstream(ThreadingHTTPServer):
    """Plays `script`: each entry is a turn of the model, or a function that is given the handler."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.play()

    def play(self, *script):
        self.script, self.requests = list(script), []

    def bodies(self):
        return [json.loads(request.body) for request in self.requests if request.body]

    def handle_error(self, request, client_address):
        """Tests hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server, number = self.server, len(self.server.requests)
        server.requests.append(
            SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=body)
        )
        api = next((api for api in APIS if self.path.partition("?")[0] == api.path), None)
        turn = server.script.pop(0) if server.script and (api or callable(server.script[0])) else ["Done."]
        if callable(turn):
            return turn(self)
        if api is None:
            return self.reply(404, b"{}")
        request = json.loads(gzip.decompress(body) if self.headers["Content-Encoding"] else body)
        if not request.get("stream"):
            return self.reply(200, json.dumps(api.whole(turn, request, number)).encode())
        self.begin_stream()
        return self.chunks(*sse(api.events(turn, request, number)), b"")

    do_GET = do_HEAD = do_DELETE = do_POST

    def reply(self, status, body, *headers):
        self.send_response(status)
        for name, value in [("Content-Type", "application/json"), ("Content-Length", len(body)), *headers]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def begin_stream(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()

    def chunks(self, *chunks):
        for chunk in chunks:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def log_message(self, *words):
        pass


@contextlib.contextmanager
def scripted_upstream():
    with Upstream() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextlib.contextmanager
def proxy_process(home, upstream_url, *options):
    """Gives the process, with its `url` and `home`. What it says on stderr goes to `home / "stderr"`."""
    command = [
        sys.executable,
        "-m",
        "guard_core.cli",
        "proxy",
        "--port=0",
        f"--upstream={upstream_url}",
        *options,
    ]
    env = {"HOME": str(home), "PYTHONPATH": str(ROOT), "PATH": os.defpath}
    with (
        open(home / "stderr", "w") as errors,
        subprocess.Popen(
            command, cwd=home, env=env, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):
        try:
            line = process.stdout.readline()
            assert line.startswith("Airlock proxy on "), (home / "stderr").read_text()
            process.url, process.home = line.split()[3].rstrip(","), home
            yield process
        finally:
            process.terminate()


def connect(url):
    return contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=60))


def send(url, path, body=None, method="POST", headers=()):
    """The response, with what it held in `body`."""
    with connect(url) as connection:
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request(method, path, data, {"x-api-key": KEY, **dict(headers)})
        response = connection.getresponse()
        response.body = response.read()
        return response
