"""Reads that are whole or fail: a search that every shard answered, and a scroll that skipped nothing."""

from collections.abc import Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from spellout.engine.backoff import PATIENT, TOO_MANY_REQUESTS
from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import NotFoundError, RequestError, describe
from spellout.errors import EngineError, InputError
from spellout.rewriting.clause import OPT_OUT

PAGE_SIZE = 500
KEEP_ALIVE = "10m"


@dataclass(frozen=True, slots=True)
class Slice:
    """Part `number` of `count`, from 1. Documents are dealt out by shard and id, alike on every machine."""

    number: int
    count: int

    @classmethod
    def parse(cls, text: str) -> "Slice":
        number, _, count = text.partition("/")
        if not (number.isdecimal() and count.isdecimal() and 1 <= int(number) <= int(count)):
            raise InputError(f"{text!r} is not a slice; write I/N with I from 1 to N, like --slice 1/4.")
        return cls(int(number), int(count))


WHOLE = Slice(1, 1)


def search(
    engine: Engine, index: str, body: Mapping[str, Any], params: Mapping[str, object] | None = None
) -> Json:
    """One search, repeated while the engine is too busy. Raises if any shard is missing from the answer.

    It opts out of the search filter, unless `body` has `stats` of its own.
    """
    body = {"stats": [OPT_OUT], **body}
    request = partial(engine.request, "POST", path(index, "_search"), params=params, body=body)
    return PATIENT.call(lambda: _whole(request(), index))


def count(
    engine: Engine, index: str, query: Mapping[str, Any] | None = None, *, preference: str | None = None
) -> int:
    body = {"size": 0, "track_total_hits": True, "query": query or {"match_all": {}}}
    return int(search(engine, index, body, {"preference": preference})["hits"]["total"]["value"])


def scan(
    engine: Engine,
    index: str,
    query: Mapping[str, Any] | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    preference: str | None = None,
) -> Generator[Json]:
    """Every hit, as the index stood when the scan began. `options` join the request body (_source)."""
    for page in scan_pages(engine, index, query, options=options, preference=preference):
        yield from page


def scan_pages(
    engine: Engine,
    index: str,
    query: Mapping[str, Any] | None = None,
    *,
    options: Mapping[str, Any] | None = None,
    part: Slice = WHOLE,
    preference: str | None = None,
    page_size: int = PAGE_SIZE,
) -> Generator[list[Json]]:
    """As `scan`, a page at a time. The next page must be asked for within KEEP_ALIVE.

    It scrolls, because slices of a point in time are not the same on two machines.
    Close one that may be cut short: left to the garbage collector, freeing its cursor can deadlock.
    """
    body = {"query": query or {"match_all": {}}, "size": page_size, "sort": ["_doc"], **(options or {})}
    if part != WHOLE:
        body["slice"] = {"id": part.number - 1, "max": part.count}
    answer = search(engine, index, body, {"scroll": KEEP_ALIVE, "preference": preference})
    remaining = answer["hits"]["total"]["value"]
    try:
        while remaining > 0:
            if not (hits := answer["hits"]["hits"]):
                raise EngineError(
                    f"The engine left documents out of a scan of {index}; run the command again."
                )
            yield hits
            if remaining := remaining - len(hits):
                answer = _next_page(engine, index, answer["_scroll_id"])
    finally:
        # A cursor that cannot be freed expires by itself.
        with suppress(RequestError):
            if cursor := answer.get("_scroll_id"):
                engine.request("DELETE", "/_search/scroll", body={"scroll_id": [cursor]})


def up_to_date(engine: Engine, shard: int | None = None) -> str | None:
    """The `preference` of a search that sees every write before the last refresh, on one shard or all.

    Under OpenSearch's segment replication or remote store, a refresh does not wait for the replicas.
    """
    parts = [] if shard is None else [f"_shards:{shard}"]
    if engine.kind == "opensearch":
        parts.append("_primary")
    return "|".join(parts) or None


def _next_page(engine: Engine, index: str, cursor: str) -> Json:
    body = {"scroll": KEEP_ALIVE, "scroll_id": cursor}
    try:
        # Asking again may skip a page that some shards had served; the count in `scan_pages` notices.
        return PATIENT.call(lambda: _whole(engine.request("POST", "/_search/scroll", body=body), index))
    except NotFoundError:
        raise EngineError(f"The engine dropped a scan of {index} midway; run the command again.") from None


def _whole(answer: Json, index: str) -> Json:
    shards = answer["_shards"]
    if shards["successful"] >= shards["total"] and not answer.get("timed_out"):
        return answer
    reasons = [failure["reason"] for failure in shards.get("failures", ())]
    busy = bool(reasons) and all("rejected_execution" in reason.get("type", "") for reason in reasons)
    cause = describe(reasons[0]) if reasons else "missing or too slow"
    raise RequestError(
        f"Not every shard of {index} answered ({cause}); check the cluster's health and try again.",
        TOO_MANY_REQUESTS if busy else None,
    )
