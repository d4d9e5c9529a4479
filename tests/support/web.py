"""A web server on loopback that serves files and misbehaves on demand.

with WebServer() as web:
    url = web.put("/a.nt", b"...")                      # with ETag, Last-Modified, 304 and Range
    web.put("/b.nt", b"...", faults=[cut(10), status(503)])  # the first two requests go wrong
    web.route("/api", lambda call: call.reply(200, json.dumps(call.query)))
    web.folder("/corpus/", path)
"""

import hashlib
import io
import os
import re
import socket
import struct
import threading
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

LAST_MODIFIED = "Wed, 01 Jan 2025 00:00:00 GMT"


@dataclass
class File:
    content: bytes
    headers: dict = field(default_factory=dict)
    # Each takes (call, file) and answers one request, in turn, before the file is served properly.
    faults: list = field(default_factory=list)
    ranges: bool = True

    def __call__(self, call):
        if self.faults:
            self.faults.pop(0)(call, self)
        else:
            call.reply(*self.answer(call))

    def answer(self, call):
        """The status, body and headers of a correct reply."""
        etag, modified = self.headers.get("ETag"), self.headers.get("Last-Modified")
        if "If-None-Match" in call.headers:
            unchanged = call.headers["If-None-Match"] == etag
        else:
            unchanged = modified is not None and call.headers["If-Modified-Since"] == modified
        if unchanged:
            return 304, b"", self.headers
        wanted = re.fullmatch(r"bytes=(\d+)-", call.headers["Range"] or "")
        if wanted and self.ranges and call.headers["If-Range"] in (None, etag, modified):
            start, size = int(wanted[1]), len(self.content)
            if start >= size:
                return 416, b"", {"Content-Range": f"bytes */{size}"}
            return (
                206,
                self.content[start:],
                self.headers | {"Content-Range": f"bytes {start}-{size - 1}/{size}"},
            )
        return 200, self.content, self.headers


@dataclass
class Logged:
    method: str
    path: str
    headers: object
    status: int = 0
    body_bytes: int = 0


class Call(BaseHTTPRequestHandler):
    """One request: `route` (the decoded path), `query`, `headers`, `body`, and the means to answer."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        parts = urlsplit(self.path)
        self.route, self.query = unquote(parts.path), dict(parse_qsl(parts.query))
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.logged = Logged(self.command, self.path, self.headers)
        self.server.log.append(self.logged)
        self.server.arrive(self)
        try:
            self.server.find(self.route)(self)
        finally:
            self.server.waiting.discard(self)

    do_HEAD = do_POST = do_PUT = do_CONNECT = do_GET

    def reply(self, status=200, body=b"", headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.start(status, {"Content-Length": len(body)} | (headers or {}))
        self.send(body)

    def start(self, status, headers):
        """A header whose value is None is left out."""
        self.logged.status = status
        self.server.waiting.discard(self)
        self.send_response(status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()

    def send(self, data):
        if self.command != "HEAD":
            self.logged.body_bytes += len(data)
            self.wfile.write(data)

    def pause(self, seconds):
        """True if the server was stopped meanwhile."""
        return self.server.stopping.wait(seconds)

    def log_message(self, *_):
        pass


class WebServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, host="127.0.0.1", port=0, tls=None):
        super().__init__((host, port), Call)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.base = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.log = []
        self.stopping = threading.Event()
        # The requests whose reply has not begun, and the most that there have been.
        self.waiting = set()
        self.most_at_once = 0
        self._routes = {}
        self._folders = {}
        self._connections = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        if self.stopping.is_set():
            return
        self.stopping.set()
        self.shutdown()
        self.server_close()
        for connection in list(self._connections):
            self.shutdown_request(connection)

    def url(self, path=""):
        return self.base + quote(path)

    def route(self, path, handler):
        """`handler(call)` answers requests for `path`, whatever their query."""
        self._routes[path] = handler
        return self.url(path)

    def put(self, path, content, *, headers=None, faults=(), ranges=True):
        content = content.encode() if isinstance(content, str) else content
        validators = {"ETag": f'"{hashlib.sha1(content).hexdigest()}"', "Last-Modified": LAST_MODIFIED}
        return self.route(path, File(content, validators | (headers or {}), list(faults), ranges))

    def remove(self, path):
        del self._routes[path]

    def folder(self, prefix, folder):
        """Serve the files under `folder` at `prefix`, which ends in a slash."""
        self._folders[prefix] = folder.resolve()
        return self.url(prefix)

    def requests(self, path):
        return [logged for logged in self.log if unquote(urlsplit(logged.path).path) == path]

    def arrive(self, call):
        self.waiting.add(call)
        self.most_at_once = max(self.most_at_once, len(self.waiting))

    def find(self, path):
        if path in self._routes:
            return self._routes[path]
        for prefix, folder in self._folders.items():
            file = folder / path.removeprefix(prefix)
            if path.startswith(prefix) and ".." not in file.parts and file.is_file():
                stat = file.stat()
                validators = {
                    "ETag": f'"{stat.st_size}-{stat.st_mtime_ns}"',
                    "Last-Modified": formatdate(stat.st_mtime, usegmt=True),
                }
                return File(file.read_bytes(), validators)
        return lambda call: call.reply(404, "no such file")

    def server_bind(self):
        # The base class looks its own name up, which is slow without DNS.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)
        self.server_address = self.socket.getsockname()
        self.server_port = self.server_address[1]

    def process_request_thread(self, request, client_address):
        self._connections.add(request)
        try:
            self.finish_request(request, client_address)
        except OSError:
            pass  # Clients hang up, and faults do.
        finally:
            self._connections.discard(request)
            self.shutdown_request(request)


def status(code, body="", headers=None):
    return lambda call, file=None: call.reply(code, body, headers)


def redirect(location, code=302):
    return status(code, headers={"Location": location})


def reset(call, file=None):
    """Drop the connection with a TCP reset."""
    call.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    call.rfile.close()
    call.connection.close()
    call.close_connection = True


def silence(call, file=None):
    call.pause(60)
    call.close_connection = True


def cut(after, then=None):
    """Promise the whole body, send `after` bytes of it, do `then` (`reset`, `silence`) and hang up."""

    def fault(call, file):
        code, body, headers = file.answer(call)
        call.start(code, {"Content-Length": len(body), "Connection": "close"} | headers)
        call.send(body[:after])
        if then:
            then(call, file)
        call.close_connection = True

    return fault


def wrong_length(difference):
    def fault(call, file):
        code, body, headers = file.answer(call)
        # In one packet: a client can notice a surplus only if it has come with the rest.
        call.wfile, socket_file = io.BytesIO(), call.wfile
        call.start(code, headers | {"Content-Length": max(0, len(body) + difference), "Connection": "close"})
        call.send(body)
        socket_file.write(call.wfile.getvalue())
        call.close_connection = True

    return fault


def trickle(seconds, step=1):
    """Send the body `step` bytes at a time."""

    def fault(call, file):
        code, body, headers = file.answer(call)
        call.start(code, {"Content-Length": len(body)} | headers)
        for start in range(0, len(body), step):
            call.send(body[start : start + step])
            if call.pause(seconds):
                return

    return fault


def without_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
