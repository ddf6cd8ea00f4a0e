"""Whole documents, as they are now, in batches of bounded size.

A scroll's page size is fixed before any document's size is known. So a scroll gives only ids, and the
documents are fetched in requests that shrink and grow with what the last one brought.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from spellout.engine.backoff import PATIENT, TOO_MANY_REQUESTS
from spellout.engine.connection import Engine, Json
from spellout.engine.errors import RequestError, UnreadableError, describe
from spellout.engine.scan import PAGE_SIZE, up_to_date
from spellout.errors import EngineError

BATCH_BYTES = 2 * 2**20
FIRST_FETCH = 4
# Bounds the one request that meets large documents after small ones.
LARGEST_FETCH = 50
IDS_ONLY: Json = {"_source": False}
NOT_PLAIN_JSON = (
    "its source is not plain JSON (it may have a byte order mark, a comment, bytes that are not UTF-8, "
    "or too many levels); write it again"
)

# Is told the index and id of a document that cannot be read, and the reason.
Skip = Callable[[str, str, str], None]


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


def refuse(index: str, id: str, reason: str) -> None:
    raise EngineError(f"{id!r} in {index} cannot be read: {reason}.")


def fetch(engine: Engine, hits: Iterable[Json], skip: Skip = refuse) -> Iterator[Json]:
    """The documents that the hits name, refreshed or not, less those that are gone or unreadable."""
    hides_vectors = engine.kind == "elasticsearch" and engine.version >= (9, 2)
    params = {"_source_exclude_vectors": False} if hides_vectors else {}
    waiting, count = iter(hits), FIRST_FETCH
    while asked := list(islice(waiting, count)):
        found = [hit for hit in _readable(engine, asked, params, skip) if hit["found"]]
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


def _readable(engine: Engine, hits: list[Json], params: Json, skip: Skip) -> list[Json]:
    """One odd document spoils the whole answer, so it is found by halving."""
    try:
        return look_up(engine, hits, params)
    except UnreadableError:
        if half := len(hits) // 2:
            return _readable(engine, hits[:half], params, skip) + _readable(engine, hits[half:], params, skip)
    # Raises if the fault is not in the source.
    look_up(engine, hits, IDS_ONLY)
    skip(hits[0]["_index"], hits[0]["_id"], NOT_PLAIN_JSON)
    return []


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
