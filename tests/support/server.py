"""A real HTTP server on loopback, scripted route by route."""

import json
import mimetypes
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit


@dataclass
class Seen:
    """A request as the server got it."""

    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def params(self):
        pairs = parse_qs(urlsplit(self.target).query, keep_blank_values=True)
        return {name: values[0] if len(values) == 1 else values for name, values in pairs.items()}

    @property
    def json(self):
        return json.loads(self.body)


class Reply:
    """`body` is text (HTML), bytes, a dict or list (JSON), or an iterator of chunks sent as they come.

    An iterator that raises ConnectionError cuts the connection.
    """

    def __init__(self, body=b"", status=200, headers=None, type=None):
        if isinstance(body, dict | list):
            body, type = json.dumps(body), type or "application/json"
        if isinstance(body, str):
            body, type = body.encode(), type or "text/html; charset=utf-8"
        self.body, self.status = body, status
        self.headers = {**({"Content-Type": type} if type else {}), **(headers or {})}


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def setup(self):
        self.server.connections.append(self.request)
        super().setup()

    def serve(self):
        if self.headers.get("Transfer-Encoding") == "chunked":
            body = b""
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        else:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = Seen(self.command, self.path, self.headers, body)
        self.server.seen.append(seen)
        reply = self.server.answer(seen)
        self.send_response(reply.status)
        whole = isinstance(reply.body, bytes)
        framing = {"Content-Length": len(reply.body)} if whole else {"Transfer-Encoding": "chunked"}
        for name, value in (framing | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        if whole:
            self.wfile.write(reply.body)
            return
        for chunk in filter(None, reply.body):
            data = chunk.encode() if isinstance(chunk, str) else chunk
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """`server["/path"] = reply`, or a function from `Seen` to one; "*" takes all other paths.

    Anything that `Reply` takes as its body serves as a reply. `seen` lists the requests.
    """

    request_queue_size = 512

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.routes, self.seen, self.connections = {}, [], []
        self.closing = threading.Event()
        self.port = self.server_address[1]
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # The base class would look up this machine's name.
        self.server_address = self.socket.getsockname()

    def __setitem__(self, path, reply):
        self.routes[path] = reply

    def add(self, path, reply):
        """Serve `reply` at `path`, and give its URL."""
        self[path] = reply
        return self.url + path

    def add_folder(self, folder):
        def from_disk(seen):
            file = Path(folder, unquote(seen.path).lstrip("/"))
            file = file / "index.html" if file.is_dir() else file
            if not file.is_file():
                return Reply("Not found", 404)
            return Reply(file.read_bytes(), type=mimetypes.guess_type(file)[0])

        self["*"] = from_disk

    def answer(self, seen):
        route = self.routes.get(seen.path, self.routes.get("*", Reply("Not found", 404)))
        reply = route(seen) if callable(route) else route
        return reply if isinstance(reply, Reply) else Reply(reply)

    def hang(self, seen=None):
        """A route that never answers."""
        self.closing.wait()
        raise ConnectionError

    def drip(self, seen=None):
        """A route whose body comes a byte at a time, for ever."""

        def bytes_slowly():
            while not self.closing.wait(0.1):
                yield b"x"

        return Reply(bytes_slowly(), type="text/html")

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
        for connection in self.connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def closed_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
