"""Connecting, against small servers that greet as each engine does."""

import base64
import json
import socket
import ssl
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from spellout.engine.address import find_address
from spellout.engine.connection import connect, path
from spellout.engine.errors import AccessError, UnreachableError
from spellout.errors import EngineError, InputError

ELASTICSEARCH = {"version": {"number": "9.1.0"}}
OPENSEARCH = {"version": {"number": "3.5.0-SNAPSHOT", "distribution": "opensearch"}}
both_engines = pytest.mark.parametrize("greeting", [ELASTICSEARCH, OPENSEARCH], ids=["elastic", "open"])
FORBIDDEN = {"error": {"type": "security_exception", "reason": "action [x] is\n\x1b[2Junauthorized"}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.path, self.headers, body))
        status, answer = (403, FORBIDDEN) if "forbidden" in self.path else (200, self.server.greeting)
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if isinstance(answer, str) else "application/json")
        self.send_header("X-Elastic-Product", "Elasticsearch")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    for name in ("API_KEY", "USERNAME", "PASSWORD", "CLOUD_ID", "CA_CERTS"):
        monkeypatch.delenv(f"SPELLOUT_{name}", raising=False)


@pytest.fixture
def serve():
    def start(greeting, authority=None):
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.greeting, server.seen = greeting, []
        server.place = f"127.0.0.1:{server.server_port}"
        if authority:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


def basic(pair):
    return f"Basic {base64.b64encode(pair.encode()).decode()}"


@both_engines
def test_a_private_authority_and_an_api_key(serve, greeting, monkeypatch, tmp_path):
    authority = trustme.CA()
    server = serve(greeting, authority)
    with pytest.raises(UnreachableError, match="SPELLOUT_CA_CERTS"):
        connect(f"https://{server.place}")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SPELLOUT_CA_CERTS", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("SPELLOUT_API_KEY", "c2VjcmV0\n")
    engine = connect(f"https://{server.place}")
    engine.request("GET", "/wiki")
    assert engine.kind == greeting["version"].get("distribution", "elasticsearch")
    assert [headers["Authorization"] for _, headers, _ in server.seen] == ["ApiKey c2VjcmV0"] * 2
    assert "c2VjcmV0" not in f"{engine} {engine!r}"


@both_engines
def test_a_password_in_the_url_is_used_and_never_shown(serve, greeting):
    server = serve(greeting)
    engine = connect(f"http://ann:s%40cret@{server.place}/proxy/")
    with pytest.raises(AccessError) as refusal:
        engine.request("GET", "/forbidden")
    assert [(seen, headers["Authorization"]) for seen, headers, _ in server.seen] == [
        ("/proxy/", basic("ann:s@cret")),
        ("/proxy/forbidden", basic("ann:s@cret")),
    ]
    assert (refusal.value.status, refusal.value.error_type) == (403, "security_exception")
    assert str(refusal.value).isprintable()
    assert "cret" not in f"{engine} {engine!r} {refusal.value}"


@both_engines
def test_names_parameters_and_bulk_lines_arrive_as_given(serve, greeting):
    server = serve(greeting)
    lines = [b'{"index":{}}', '{"n":1.10,"s":"é"}'.encode()]
    params = {"timeout": "1m", "refresh": True, "routing": None}
    (engine := connect(f"http://{server.place}")).request("POST", path("a/b?c", "_refresh"))
    engine.bulk(lines, params=params)
    seen, headers, body = server.seen[-1]
    assert (server.seen[-2][0], seen) == ("/a%2Fb%3Fc/_refresh", "/_bulk?timeout=1m&refresh=true")
    assert "ndjson" in headers["Content-Type"]
    assert body == b"\n".join(lines) + b"\n"


def test_mixing_up_http_and_https_is_named(serve):
    with pytest.raises(UnreachableError, match="write http://"):
        connect(f"https://{serve(ELASTICSEARCH).place}")
    with pytest.raises(UnreachableError, match="write https://"):
        connect(f"http://{serve(ELASTICSEARCH, trustme.CA()).place}")


def test_a_dead_engine_is_named_without_its_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(UnreachableError, match=f"^No engine answers at http://{place};"):
            connect(f"http://ann:secret@{place}")


@pytest.mark.parametrize(
    ("greeting", "message"),
    [
        ({"version": {"number": "7.17.3"}}, "Elasticsearch 7.17.3 .* is not supported"),
        (
            {"version": {"number": "2.11.0", "distribution": "opensearch"}},
            "OpenSearch 2.11.0 .* not supported",
        ),
        ("<html>", "is not Elasticsearch or OpenSearch"),
        ({"version": "1"}, "is not Elasticsearch or OpenSearch"),
    ],
)
def test_other_servers_are_refused(serve, greeting, message):
    with pytest.raises(EngineError, match=message):
        connect(f"http://{serve(greeting).place}")


@pytest.mark.parametrize(
    "url",
    ["ann:secret@host", "http://ann:secret/x@host", "http://ann:1/secret@host", "http://ann:1#secret@host"],
)
def test_a_malformed_url_is_not_quoted_back(url):
    with pytest.raises(InputError) as refusal:
        find_address(url)
    assert "secret" not in str(refusal.value)


def test_amazons_serverless_is_refused_by_its_name():
    with pytest.raises(InputError, match="Serverless is not supported"):
        find_address("https://abc123.eu-west-1.aoss.amazonaws.com")


def test_a_cloud_id_names_the_engine_unless_a_url_does(monkeypatch):
    monkeypatch.setenv("SPELLOUT_CLOUD_ID", "wiki:" + base64.b64encode(b"cloud.example:9243$es$kb").decode())
    monkeypatch.setenv("SPELLOUT_API_KEY", "id:key")
    assert find_address(None).url == "https://es.cloud.example:9243"
    assert find_address(None).headers == {"authorization": "ApiKey aWQ6a2V5"}
    assert find_address("https://search.example").url == "https://search.example:443"


@pytest.mark.parametrize(
    ("name", "value"),
    [("CLOUD_ID", "nonsense"), ("API_KEY", "a\nsecret"), ("PASSWORD", "secret"), ("CA_CERTS", "absent.pem")],
)
def test_a_bad_variable_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"SPELLOUT_{name}", value)
    with pytest.raises(InputError, match=f"SPELLOUT_{name}") as refusal:
        find_address(None if name == "CLOUD_ID" else "https://search.example")
    assert "secret" not in str(refusal.value)
