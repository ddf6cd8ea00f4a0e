"""Whole documents, as they are now, in batches of bounded size.

A scroll's page size is fixed before any document's size is known. So a scroll gives only ids, and the
documents are fetched in requests that shrink and grow with what the last one brought.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from spellout.engine.backoff import PATIENT, TOO_MANY_REQUESTS
from spellout.engine.connection import Engine, Json
from spellout.engine.errors import RequestError, describe
from spellout.engine.scan import PAGE_SIZE, up_to_date

BATCH_BYTES = 2 * 2**20
FIRST_FETCH = 4
# Bounds the one request that meets large documents after small ones.
LARGEST_FETCH = 50
IDS_ONLY: Json = {"_source": False}


class Key(NamedTuple):
    """One id may name several documents, if their routing differs."""

    id: str
    routing: str | None

    @classmethod
    def of(cls, hit: Json) -> "Key":
        return cls(hit["_id"], hit.get("_routing"))

    def metadata(self, index: str) -> Json:
        routing = {} if self.routing is None else {"routing": self.routing}
        return {"_index": index, "_id": self.id, **routing}


def fetch(engine: Engine, hits: Iterable[Json]) -> Iterator[Json]:
    """The documents that the hits name, refreshed or not, less those that are gone."""
    hides_vectors = engine.kind == "elasticsearch" and engine.version >= (9, 2)
    params = {"_source_exclude_vectors": False} if hides_vectors else {}
    waiting, count = iter(hits), FIRST_FETCH
    while asked := list(islice(waiting, count)):
        found = [hit for hit in look_up(engine, asked, params) if hit["found"]]
        largest = max(map(_size, found), default=1)
        count = max(1, min(BATCH_BYTES // largest, count * FIRST_FETCH, LARGEST_FETCH))
        yield from found


def look_up(engine: Engine, hits: Iterable[Json], params: Json) -> list[Json]:
    """One real-time read, with an answer for each hit."""
    body = {"docs": [Key.of(hit).metadata(hit["_index"]) for hit in hits]}
    return PATIENT.call(partial(_whole_answer, engine, body, {"preference": up_to_date(engine), **params}))


def in_batches(hits: Iterable[Json], most: int = PAGE_SIZE) -> Iterator[list[Json]]:
    """Ends a batch at `most` hits, or once their sources reach BATCH_BYTES."""
    batch: list[Json] = []
    size = 0
    for hit in hits:
        batch.append(hit)
        size += _size(hit)
        if len(batch) == most or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _size(hit: Json) -> int:
    return len(hit["_source"].text)


def _whole_answer(engine: Engine, body: Json, params: Json) -> list[Json]:
    found: list[Json] = engine.request("POST", "/_mget", params=params, body=body)["docs"]
    if failed := next((hit for hit in found if "error" in hit), None):
        busy = any(
            sign in failed["error"].get("type", "") for sign in ("rejected_execution", "circuit_breaking")
        )
        raise RequestError(
            f"{failed['_index']} could not be read ({describe(failed['error'])}); run the command again.",
            TOO_MANY_REQUESTS if busy else None,
        )
    return found
