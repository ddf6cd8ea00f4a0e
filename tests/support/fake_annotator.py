"""An annotator that records what it is sent, and misbehaves on request."""

import json
import socket
import ssl
import threading
from collections import namedtuple
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from spellout.indexed.digest import digest
from spellout.records import Document

Request = namedtuple("Request", "documents authorization connection")


def result_for(document):
    """Carries the text's beginning as its meaning, so that a test can tell whose result it is."""
    meaning = next(iter(document.values()))[:40]
    mention = {"pair": 0, "field": "body", "confidence": 0.5, "starts": [0]}
    return {
        "meanings": [meaning],
        "acronyms": ["X"],
        "pairs": [f"X: {meaning}"],
        "unresolved": [],
        "mentions": [mention],
        "status": "~spellout_ok",
        "model": "fake",
        "digest": digest(Document("", document)),
    }


def answer_for(documents):
    return {"protocol": 1, "model": "fake", "results": [result_for(document) for document in documents]}


def answer_well(exchange):
    exchange.reply(answer_for(exchange.documents))


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def do_POST(self):
        self.documents = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["documents"]
        self.server.requests.append(
            Request(self.documents, self.headers["Authorization"], self.client_address)
        )
        self.server.behaviour(self)

    def reply(self, body, status=200, headers=()):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class FakeAnnotator(ThreadingHTTPServer):
    """A context manager. Set `behaviour` to a function of the exchange; `released` ends any hanging."""

    request_queue_size = 64

    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.url = f"https://127.0.0.1:{self.server_port}"
        self.requests = []
        self.behaviour = answer_well
        self.released = threading.Event()
        self._connections = []
        self.present(certificate)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def present(self, certificate):
        """Hangs up on everyone, and shows this trustme certificate from now on."""
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        certificate.configure_cert(self._tls)
        while self._connections:
            with suppress(OSError):
                socket.socket.shutdown(self._connections.pop(), socket.SHUT_RDWR)

    def get_request(self):
        connection, address = super().get_request()
        connection = self._tls.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
        self._connections.append(connection)
        return connection, address
