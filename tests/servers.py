"""Servers on loopback that misbehave on request."""

import http.client
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from support import free_port, is_listening, wait_for


class Handler(BaseHTTPRequestHandler):
    """Answers as `server.answer` says, unless `server.fault` gives a status, "drop", or how many bytes to send."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        self.body = self.read_body()
        self.server.requests.append(f"{self.command} {self.path}")
        time.sleep(self.server.delay)
        fault = self.server.fault(self)
        if fault == "drop":
            self.close_connection = True
            return
        if isinstance(fault, http.HTTPStatus):
            code = {403: "AccessDenied", 503: "SlowDown"}.get(fault, fault.phrase)
            status, headers, body, fault = fault, {}, f"<Error><Code>{code}</Code></Error>".encode(), None
        else:
            status, headers, body = self.server.answer(self)
        self.send_response_only(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = fault is not None
        if self.command != "HEAD":
            self.wfile.write(body[:fault])

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = respond

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def handle(self):
        with suppress(ConnectionError):
            super().handle()


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, answer):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.fault, self.delay, self.requests = answer, lambda request: None, 0, []
        self.address = f"127.0.0.1:{self.server_port}"


@contextmanager
def serving(answer):
    with Server(answer) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def from_files(files, ranges=True):
    """Answers with the bytes that `files` has for each path."""

    def answer(request):
        data = files.get(unquote(request.path.partition("?")[0]))
        if data is None:
            return 404, {}, b""
        if not (asked := ranges and re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", ""))):
            return 200, {}, data
        start, stop = int(asked[1]), min(int(asked[2] or len(data)) + 1, len(data))
        if start >= len(data):
            return 416, {}, b""
        return 206, {"Content-Range": f"bytes {start}-{stop - 1}/{len(data)}"}, data[start:stop]

    return answer


def passing_to(port):
    """Answers as another server does."""

    def answer(request):
        headers = {name: value for name, value in request.headers.items() if name.lower() not in HOP_HEADERS}
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request(request.command, request.path, request.body, headers)
        with connection.getresponse() as response:
            kept = {name.title(): value for name, value in response.getheaders() if name.lower() not in HOP_HEADERS}
            return response.status, kept, response.read()

    return answer


HOP_HEADERS = ("connection", "expect", "transfer-encoding")


@contextmanager
def running(command, port):
    with subprocess.Popen(map(str, command), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: is_listening(port))
            yield port
        finally:
            process.terminate()


def moto():
    """A real S3 server, as its port."""
    port = free_port()
    return running([sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port], port)
