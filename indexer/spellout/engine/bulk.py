"""Writes through _bulk, as a stream with one outcome for each action."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from spellout.engine.backoff import PATIENT, TOO_MANY_REQUESTS, Backoff
from spellout.engine.connection import Engine, Json
from spellout.engine.errors import DiskFullError, RequestError, describe, is_full_disk
from spellout.engine.verbatim import Verbatim, dumps

MAX_ACTIONS = 500
MAX_BYTES = 5 * 2**20
CONFLICT = 409
_BRIEF = "items.*.status,items.*.error,items.*.failure_store"

# Names one write of one document: its primary term and sequence number.
Revision = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Action:
    """`metadata` is the inside of the action line: _index, _id, routing, if_seq_no and so on.

    With `look_first`, an update that changes nothing goes just before, to show what the action replaces.
    """

    operation: Literal["index", "create", "update", "delete"]
    metadata: Mapping[str, Any]
    body: Mapping[str, Any] | None = None
    look_first: bool = False

    def encode(self) -> bytes:
        lines = [dumps({self.operation: self.metadata})]
        if self.body is not None:
            lines.append(Verbatim.of(self.body).line)
        if self.look_first:
            place = {
                key: value for key, value in self.metadata.items() if key in ("_index", "_id", "routing")
            }
            lines[:0] = dumps({"update": place | {"_source": True}}), dumps({"doc": {}})
        return "\n".join(lines).encode(errors="surrogatepass")


@dataclass(frozen=True, slots=True)
class Outcome:
    """`error` is the engine's reason in one line, or None if the action succeeded.

    If it looked first, `before` is the document that it found, if any, and `after` the one that it left.
    """

    action: Action
    status: int
    error: str | None = None
    error_type: str = ""
    before: Json | None = None
    after: Revision | None = None


@dataclass(frozen=True, slots=True)
class Encoded:
    action: Action
    lines: bytes


def stream_bulk(
    engine: Engine,
    actions: Iterable[Action],
    *,
    params: Mapping[str, object] | None = None,
    never_create: str | None = None,
    backoff: Backoff = PATIENT,
) -> Iterator[Outcome]:
    """Outcomes in the order of the actions. Holds one chunk in memory, and blocks while it backs off.

    Only what the engine rejects with 429 is sent again. An item that fails is an outcome; a request
    that fails as a whole raises, and so does a full disk. If the index `never_create` has been deleted,
    writes to it fail, where the engine would make it anew.
    """
    # An engine creates no index that any one item of the request requires to be an alias. This item fails.
    veto = Action("update", {"_index": never_create, "_id": "spellout", "require_alias": True}, {"doc": {}})
    for chunk in chunks(actions):
        yield from _send_until_accepted(
            engine, [veto.encode()] if never_create else [], chunk, params, backoff
        )


def revision(document: Json | None) -> Revision | None:
    """None for a document that was not found."""
    return (document["_primary_term"], document["_seq_no"]) if document and "_seq_no" in document else None


def chunks(
    actions: Iterable[Action], max_actions: int = MAX_ACTIONS, max_bytes: int = MAX_BYTES
) -> Iterator[list[Encoded]]:
    """An action larger than `max_bytes` goes alone.

    No chunk names a document twice: a retry of the earlier write would undo the later one.
    """
    chunk: list[Encoded] = []
    ids: set[str | None] = set()
    size = 0
    for action in actions:
        lines, id = action.encode(), action.metadata.get("_id")
        repeated = id is not None and id in ids
        if chunk and (repeated or len(chunk) == max_actions or size + len(lines) > max_bytes):
            yield chunk
            chunk, ids, size = [], set(), 0
        chunk.append(Encoded(action, lines))
        ids.add(id)
        size += len(lines) + 1
    if chunk:
        yield chunk


def _send_until_accepted(
    engine: Engine,
    preamble: Sequence[bytes],
    chunk: Sequence[Encoded],
    params: Mapping[str, object] | None,
    backoff: Backoff,
) -> list[Outcome]:
    # A filter on the answer would respell the sources in it.
    brief = None if any(each.action.look_first for each in chunk) else _BRIEF
    outcomes: dict[int, Outcome] = {}
    waiting = list(range(len(chunk)))
    for is_last in backoff.attempts():
        try:
            answer = engine.bulk(
                [*preamble, *(chunk[place].lines for place in waiting)],
                params={"filter_path": brief, **(params or {})},
            )
        except RequestError as error:
            if is_last or error.status != TOO_MANY_REQUESTS:
                raise
            continue
        items = iter(answer["items"][len(preamble) :])
        for place in waiting:
            action = chunk[place].action
            look = next(items)["update"] if action.look_first else None
            outcomes[place] = _outcome(action, next(items)[action.operation], look)
        waiting = [place for place in waiting if outcomes[place].status == TOO_MANY_REQUESTS]
        if not waiting:
            break
    return [outcomes[place] for place in range(len(chunk))]


def _outcome(action: Action, result: Json, look: Json | None) -> Outcome:
    if error := result.get("error"):
        if is_full_disk(error):
            raise DiskFullError(action.metadata.get("_index", "the index"))
        return Outcome(action, result["status"], describe(error), error.get("type", ""))
    if result.get("failure_store") == "used":
        return Outcome(
            action, result["status"], "it was refused, and went to the data stream's failure store"
        )
    if look is None:
        return Outcome(action, result["status"])
    after = None if action.operation == "delete" else revision(result)
    return Outcome(action, result["status"], before=look.get("get"), after=after)
