"""Which engine answers at an address. Hosted services do not say it plainly."""

import re
from typing import Any, NamedTuple

from spellout.engine import clients
from spellout.engine.address import Address
from spellout.engine.errors import refusal
from spellout.engine.products import SUPPORTED_VERSIONS, Kind
from spellout.errors import EngineError

# Serverless always reports 8.11.0, and runs ahead of every release.
_SERVERLESS_VERSION = (9, 999)
# What OpenSearch reports in compatibility mode.
_VERSION_AT_THE_FORK = (7, 10, 2)


class Identity(NamedTuple):
    kind: Kind
    version: tuple[int, ...]
    is_serverless: bool = False


def identify(address: Address) -> Identity:
    status, greeting = clients.greet(address, "/")
    if status in (401, 403) or status >= 500:
        raise refusal(address.url, "read the engine's version", status, greeting)
    try:
        # An Elasticsearch without its optional modules has no root page.
        if status == 405 and (version := _node_version(address)):
            return Identity("elasticsearch", version)
        return _read(address, greeting)
    except (KeyError, TypeError, ValueError):
        raise EngineError(
            f"{address.url} is not Elasticsearch or OpenSearch; "
            "give the engine's own URL (usually port 9200), not that of Kibana or an index."
        ) from None


def _read(address: Address, greeting: Any) -> Identity:
    about = greeting["version"]
    version = _numbers(about["number"])
    if about.get("build_flavor") == "serverless":
        return Identity("elasticsearch", _SERVERLESS_VERSION, is_serverless=True)
    is_opensearch = about.get("distribution") == "opensearch" or "OpenSearch" in greeting.get("tagline", "")
    if version == _VERSION_AT_THE_FORK:
        real = _node_version(address) or version
        if real < version:
            return Identity("opensearch", real)
        if is_opensearch:
            return Identity("opensearch", SUPPORTED_VERSIONS["opensearch"][0])
    return Identity("opensearch" if is_opensearch else "elasticsearch", version)


def _node_version(address: Address) -> tuple[int, ...] | None:
    status, answer = clients.greet(address, "/_nodes/_local?filter_path=nodes.*.version")
    nodes = dict(answer).get("nodes", {}).values() if status == 200 else ()
    return min((_numbers(node["version"]) for node in nodes), default=None)


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:3])
