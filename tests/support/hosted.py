"""Proxies that make a real node answer as the documentation of two hosted services says they do."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

REGION = "eu-west-1"
AWS_KEY = Credentials("AKIDFORTESTS", "a-secret-for-tests")


class Hosted(ThreadingHTTPServer):
    """A context manager. `withheld` lists the requests that the service would not serve."""

    def __init__(self, node):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.node, self.url, self.withheld = node, f"http://127.0.0.1:{self.server_port}", []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def relay(self, request, body):
        headers = {
            name: request.headers[name] for name in ("accept", "content-type") if request.headers[name]
        }
        answer = self.node.http.request(request.command, request.path, content=body, headers=headers)
        return answer.status_code, answer.content


class ElasticServerless(Hosted):
    NOT_OFFERED = re.compile(
        r"/(_template|_nodes|_stats|_block|_cluster|_segments|_search_shards|_flush|_close|_snapshot)(/|$)"
        r"|/_cat/(shards|nodes)|/_mapping/field"
    )
    SETTINGS_SHOWN = ("final_pipeline", "default_pipeline", "analysis", "mapping", "mode", "blocks")

    def __init__(self, node):
        self.scripts = {}
        super().__init__(node)

    def answer(self, request, body):
        path = unquote(urlsplit(request.path).path)
        if path == "/":
            return 200, {"version": {"number": "8.11.0", "build_flavor": "serverless"}}
        if self.NOT_OFFERED.search(path):
            self.withheld.append(path)
            reason = f"Request for uri [{path}] exists but is not available when running in serverless mode"
            return 410, {"error": {"type": "api_not_available_exception", "reason": reason}, "status": 410}
        if path.startswith("/_scripts/"):
            return self._script(request.command, path, body)
        status, content = self.relay(request, body)
        if request.command != "GET" or not re.fullmatch(r"/[^_/][^/]*(/_settings.*)?", path) or status != 200:
            return status, content
        indices = json.loads(content)
        for about in indices.values():
            own = about.pop("settings", {}).get("index", {})
            if shown := {name: own[name] for name in self.SETTINGS_SHOWN if name in own}:
                about["settings"] = {"index": shown}
        return status, indices

    def _script(self, method, path, body):
        """The service stores search templates, for which the test build lacks the module."""
        if method == "PUT":
            self.scripts[path] = json.loads(body)
        if path not in self.scripts:
            return 404, {"found": False}
        return 200, self.scripts.pop(path) if method == "DELETE" else self.scripts[path]


class AmazonOpenSearch(Hosted):
    """In compatibility mode, with an access policy that asks for signed requests."""

    def answer(self, request, body):
        if not request.headers["authorization"]:
            return 403, {"Message": "User: anonymous is not authorized to perform: es:ESHttpGet"}
        if not self._is_signed(request, body):
            return 403, {
                "message": "The request signature we calculated does not match the one you provided."
            }
        if request.path == "/":
            return 200, {"version": {"number": "7.10.2"}, "tagline": "The OpenSearch Project"}
        return self.relay(request, body)

    def _is_signed(self, request, body):
        names, signature = re.search(
            r"SignedHeaders=(\S+), Signature=(\w+)", request.headers["authorization"]
        ).groups()
        headers = {name: request.headers[name] for name in names.split(";")}
        sent = urlsplit(request.path)
        again = AWSRequest(request.command, self.url + sent.path, headers, body, dict(parse_qsl(sent.query)))
        again.context["timestamp"] = request.headers["x-amz-date"]
        signer = SigV4Auth(AWS_KEY, "es", REGION)
        return (
            signer.signature(signer.string_to_sign(again, signer.canonical_request(again)), again)
            == signature
        )


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        status, answer = self.server.answer(self, self.rfile.read(int(self.headers["content-length"] or 0)))
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(content)))
        self.send_header("x-elastic-product", "Elasticsearch")
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST = do_DELETE = do_HEAD = respond

    def log_message(self, *arguments):
        pass
