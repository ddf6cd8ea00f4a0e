"""Elasticsearch and OpenSearch behind one seam."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from spellout.engine import clients
from spellout.engine.address import find_address
from spellout.engine.errors import NotFoundError, refusal
from spellout.engine.greeting import identify
from spellout.engine.products import PRODUCT_NAMES, SUPPORTED_VERSIONS, Kind
from spellout.errors import EngineError, InputError

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Engine:
    """A cluster, safe to share between threads. `url` holds no credentials.

    Requests raise the classes of `engine.errors`, and are never retried here.
    """

    url: str
    kind: Kind
    version: tuple[int, ...]
    send: clients.Send = field(repr=False)
    is_serverless: bool = False

    def __str__(self) -> str:
        if self.is_serverless:
            return f"Elasticsearch Serverless at {self.url}"
        return f"{PRODUCT_NAMES[self.kind]} {'.'.join(map(str, self.version))} at {self.url}"

    def request(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, object] | None = None,
        body: Mapping[str, Any] | None = None,
    ) -> Json:
        content = None if body is None else json.dumps(body).encode()
        return self._exchange(method, path, params, content, "application/json")

    def find(self, path: str, *, params: Mapping[str, object] | None = None) -> Json:
        """GET, with an empty answer for what does not exist, or that a hosted service does not offer."""
        try:
            return self.request("GET", path, params=params)
        except NotFoundError:
            return {}

    def bulk(
        self, lines: Sequence[bytes], *, path: str = "/_bulk", params: Mapping[str, object] | None = None
    ) -> Json:
        """POST lines of JSON, given without their final newline. Items may fail in a successful answer."""
        return self._exchange("POST", path, params, b"\n".join([*lines, b""]), "application/x-ndjson")

    def _exchange(
        self, method: str, path: str, params: Mapping[str, object] | None, body: bytes | None, media: str
    ) -> Json:
        status, answer = self.send(method, with_query(path, params), body, media)
        if status >= 300:
            raise refusal(self.url, f"{method} {path}", status, answer)
        if not isinstance(answer, dict):
            raise EngineError(f"{self.url} did not answer {method} {path} in JSON; check any proxy between.")
        return answer


def connect(url: str | None = None) -> Engine:
    """Asks the server what it is. Credentials, Cloud ID and CA come from the environment."""
    address = find_address(url)
    kind, version, is_serverless = identify(address)
    sender = clients.opensearch_sender if kind == "opensearch" else clients.elasticsearch_sender
    engine = Engine(address.url, kind, version, sender(address), is_serverless)
    oldest, too_new = SUPPORTED_VERSIONS[kind]
    if not oldest <= version < too_new:
        raise EngineError(f"{engine} is not supported; use Elasticsearch 8.18 to 9, or OpenSearch 2.19 to 3.")
    return engine


def path(*steps: str) -> str:
    """A request path in which no name or id can become another step or a parameter."""
    if any(step in ("", ".", "..") for step in steps):
        raise InputError("An index name or id is empty or only dots; give a real one.")
    return "".join(f"/{quote(step, safe=',*', errors='replace')}" for step in steps)


def with_query(path: str, params: Mapping[str, object] | None) -> str:
    """Parameters that are None are left out."""
    spelled = {
        name: json.dumps(value) if isinstance(value, bool) else value
        for name, value in (params or {}).items()
        if value is not None
    }
    return f"{path}?{urlencode(spelled, safe=',*')}" if spelled else path
