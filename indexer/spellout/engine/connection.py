"""Elasticsearch and OpenSearch behind one seam."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote, urlencode

from spellout.engine import clients
from spellout.engine.address import Address, find_address
from spellout.engine.errors import NOT_THERE, RequestError, refusal
from spellout.errors import EngineError, InputError

Json = dict[str, Any]
Kind = Literal["elasticsearch", "opensearch"]
Version = tuple[int, ...]

PRODUCT_NAMES = {"elasticsearch": "Elasticsearch", "opensearch": "OpenSearch"}
# From the first version up to, and not including, the second.
SUPPORTED_VERSIONS = {"elasticsearch": ((8, 18), (10,)), "opensearch": ((2, 19), (4,))}
# Serverless always reports 8.11.0, and runs ahead of every release.
_SERVERLESS_VERSION = (9, 999)
# What OpenSearch reports in compatibility mode.
_VERSION_AT_THE_FORK = (7, 10, 2)


@dataclass(frozen=True, slots=True)
class Engine:
    """A cluster, safe to share between threads. `url` holds no credentials.

    Requests raise the classes of `engine.errors`, and are never retried here.
    """

    url: str
    kind: Kind
    version: Version
    send: clients.Send = field(repr=False)

    @property
    def is_serverless(self) -> bool:
        return self.version == _SERVERLESS_VERSION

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

    def find(
        self, path: str, *, params: Mapping[str, object] | None = None, absent: Collection[int] = NOT_THERE
    ) -> Json:
        """GET, with an empty answer for what does not exist, or that a hosted service does not offer."""
        try:
            return self.request("GET", path, params=params)
        except RequestError as error:
            if error.status not in absent:
                raise
            return {}

    def change(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> None:
        """A change to the cluster's state. What follows may rely on every node knowing of it."""
        if self.request(method, path, body=body).get("acknowledged") is False:
            raise EngineError(
                f"Not every node confirmed {method} {path} in time; "
                "check the cluster's health and run the command again."
            )

    def bulk(self, lines: Sequence[bytes], *, params: Mapping[str, object] | None = None) -> Json:
        """POST lines of JSON, given without their final newline. Items may fail in a successful answer."""
        return self._exchange("POST", "/_bulk", params, b"\n".join([*lines, b""]), "application/x-ndjson")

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
    kind, version = _identify(address)
    sender = clients.opensearch_sender if kind == "opensearch" else clients.elasticsearch_sender
    engine = Engine(address.url, kind, version, sender(address))
    oldest, too_new = SUPPORTED_VERSIONS[kind]
    if not oldest <= version < too_new:
        raise EngineError(f"{engine} is not supported; use Elasticsearch 8.18 to 9, or OpenSearch 2.19 to 3.")
    return engine


def _identify(address: Address) -> tuple[Kind, Version]:
    """Which engine answers there. Hosted services do not say it plainly."""
    status, greeting = clients.greet(address, "/")
    if status in (401, 403) or status >= 500:
        raise refusal(address.url, "read the engine's version", status, greeting)
    try:
        # An Elasticsearch without its optional modules has no root page.
        if status == 405 and (version := _node_version(address)):
            return "elasticsearch", version
        return _read(address, greeting)
    except (KeyError, TypeError, ValueError):
        raise EngineError(
            f"{address.url} is not Elasticsearch or OpenSearch; "
            "give the engine's own URL (usually port 9200), not that of Kibana or an index."
        ) from None


def _read(address: Address, greeting: Any) -> tuple[Kind, Version]:
    about = greeting["version"]
    version = _numbers(about["number"])
    if about.get("build_flavor") == "serverless":
        return "elasticsearch", _SERVERLESS_VERSION
    is_opensearch = about.get("distribution") == "opensearch" or "OpenSearch" in greeting.get("tagline", "")
    if version == _VERSION_AT_THE_FORK:
        real = _node_version(address) or version
        if real < version:
            return "opensearch", real
        if is_opensearch:
            return "opensearch", SUPPORTED_VERSIONS["opensearch"][0]
    return "opensearch" if is_opensearch else "elasticsearch", version


def _node_version(address: Address) -> Version | None:
    status, answer = clients.greet(address, "/_nodes/_local?filter_path=nodes.*.version")
    nodes = dict(answer).get("nodes", {}).values() if status == 200 else ()
    return min((_numbers(node["version"]) for node in nodes), default=None)


def _numbers(version: str) -> Version:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:3])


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
